package dev.verbena.cli.target.config;

import static java.util.Objects.requireNonNull;

import dev.verbena.cli.args.Address;
import dev.verbena.cli.args.CaptureFile;
import dev.verbena.cli.args.CommonOptions;
import dev.verbena.cli.lun.StateFolder;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Reads a target's configuration from a TOML file. {@code --state} and the device's flags override the file. */
public final class ConfigFile {
    private static final String VERSION = "1";

    private final Path file;
    private final CommonOptions flags;
    private final @Nullable Path stateFlag;

    public ConfigFile(Path file, CommonOptions flags, @Nullable Path stateFlag) {
        this.file = file;
        this.flags = flags;
        this.stateFlag = stateFlag;
    }

    /** Reads the file as it is now. */
    public TargetConfig read() throws ConfigException {
        TomlTable root = TomlTable.rootOf(TomlDocument.read(file));
        checkVersion(root);
        ConfigKeys.checkTarget(root);
        LunTables reader = new LunTables(root, this::resolve);
        SortedMap<Integer, LunConfig> luns = new TreeMap<>();
        Map<Integer, TomlTable> tables = new HashMap<>();
        for (TomlTable table : root.tables("lun")) {
            LunConfig lun = reader.read(table);
            if (luns.putIfAbsent(lun.number(), lun) != null) {
                throw table.mistake("number", "LUN " + lun.number() + " is given twice");
            }
            tables.put(lun.number(), table);
        }
        List<Address> listen = root.list("listen", Address::parse).orElse(List.of());
        if (listen.isEmpty()) {
            throw root.mistake("listen", "The target needs an address, such as listen = [\"192.0.2.7:5555\"]");
        }
        // An editor or a script that has written only part of the file must not take every disk away.
        if (!root.has("lun")) {
            throw root.mistake("lun", "There is no [[lun]]. To serve no disk on purpose, write lun = []");
        }
        Optional<Path> state = root.text("state", this::resolve);
        return new TargetConfig(
                listen,
                LunTables.allowList(root),
                luns,
                reader.targetSerial(),
                stateFolder(state).orElse(null),
                device(root),
                new FileOrigin(identity(), root, tables));
    }

    /** It comes before the check of the keys, since a newer format may have others. */
    private static void checkVersion(TomlTable root) throws ConfigException {
        if (!root.number("version", String::strip).orElse(VERSION).equals(VERSION)) {
            throw root.mistake(
                    "version",
                    "This release reads only version " + VERSION
                            + " of the file. A later version needs a newer Verbena");
        }
    }

    private DeviceConfig device(TomlTable root) throws ConfigException {
        Optional<String> provider = root.text("provider", new CommonOptions.ProviderName()::convert);
        Optional<Integer> mtu = root.number("mtu", new CommonOptions.PathMtu()::convert);
        Optional<Integer> trafficClass = root.number("traffic-class", new CommonOptions.TrafficClass()::convert);
        Optional<Integer> serviceLevel = root.number("service-level", new CommonOptions.ServiceLevel()::convert);
        Optional<Path> pcap = root.text(
                "pcap", name -> new CaptureFile().convert(resolve(name).toString()));
        DeviceConfig device = new DeviceConfig(
                flags.namedProvider().or(() -> provider).orElse(flags.provider()),
                !root.flag("no-crc").orElse(false) && flags.crc(),
                flags.mtu().or(() -> mtu).orElse(null),
                flags.trafficClass().or(() -> trafficClass).orElse(null),
                flags.serviceLevel().or(() -> serviceLevel).orElse(null),
                flags.pcap().or(() -> pcap).orElse(null));
        if (device.mtu() != null && !device.provider().equals("roce")) {
            throw root.mistake("mtu", "mtu is for the provider roce, and not for " + device.provider());
        }
        if (!device.crc() && List.of("roce", "ibverbs").contains(device.provider())) {
            throw root.mistake("no-crc", "no-crc is for software iWARP, and not for " + device.provider());
        }
        if (device.pcap() != null && device.provider().equals("ibverbs")) {
            throw root.mistake("pcap", "pcap is for the software providers, and not for ibverbs");
        }
        return device;
    }

    /** The state folder, even if the file has a mistake, since that is when the result of a reload is wanted. */
    public Optional<Path> stateFolderDespiteMistakes() {
        try {
            return stateFolder(TomlDocument.read(file)
                    .findDespiteMistakes("state")
                    .flatMap(JsonNode::stringValueOpt)
                    .map(this::resolve));
        } catch (ConfigException | IllegalArgumentException _) {
            return stateFolder(Optional.empty());
        }
    }

    private Optional<Path> stateFolder(Optional<Path> inFile) {
        return Optional.ofNullable(stateFlag).or(() -> inFile).or(StateFolder::byDefault);
    }

    /**
     * The absolute name by which a running target and its LUN map are found. If the file itself is a symbolic link, that is
     * not followed, since tools that deploy files point it at each new version.
     */
    public Path identity() {
        Path absolute = file.toAbsolutePath();
        try {
            Path folder = absolute.getParent();
            return folder == null ? absolute : folder.toRealPath().resolve(absolute.getFileName());
        } catch (IOException _) {
            return absolute.normalize();
        }
    }

    private Path resolve(String name) {
        if (name.isEmpty()) {
            throw new IllegalArgumentException("it is empty");
        }
        try {
            return requireNonNull(file.toAbsolutePath().getParent()).resolve(name);
        } catch (InvalidPathException e) {
            throw new IllegalArgumentException("it is not a file name in this locale", e);
        }
    }

    @Override
    public String toString() {
        return file.toString();
    }
}
