package dev.verbena.cli.args;

import static java.util.Objects.requireNonNull;

import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.RdmaException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.Spec;
import picocli.CommandLine.TypeConversionException;

/** The options that every command takes, before or after its name. */
public final class CommonOptions {
    /** The options that say how a device is opened. */
    public static final List<String> DEVICE_OPTIONS =
            List.of("--provider", "--bind", "--no-crc", "--mtu", "--traffic-class", "--service-level", "--pcap");

    private static final String DEFAULT_PROVIDER = "iwarp";
    private static final List<String> PROVIDERS = List.of(DEFAULT_PROVIDER, "roce", "shm", "ibverbs");

    @Spec(Spec.Target.MIXEE)
    private @Nullable CommandSpec command;

    @Option(
            names = "--provider",
            paramLabel = "NAME",
            converter = ProviderName.class,
            scope = ScopeType.INHERIT,
            description = "iwarp, roce, shm or ibverbs. Default: iwarp.")
    private @Nullable String provider;

    @Option(
            names = "--bind",
            paramLabel = "ADDRESS",
            converter = Address.HostConverter.class,
            scope = ScopeType.INHERIT,
            description = "A client's local address, or that of run's device.")
    private @Nullable Address bind;

    @Option(
            names = "--no-crc",
            scope = ScopeType.INHERIT,
            description = "Asks for no iWARP CRCs. They are still used if the other end asks.")
    private boolean noCrc;

    @Option(
            names = "--mtu",
            paramLabel = "N",
            converter = PathMtu.class,
            scope = ScopeType.INHERIT,
            description =
                    "Software RoCE's largest path MTU: 256, 512, 1024, 2048 or 4096. Default: what the route carries.")
    private @Nullable Integer mtu;

    @Option(
            names = "--traffic-class",
            paramLabel = "N",
            converter = TrafficClass.class,
            scope = ScopeType.INHERIT,
            description = "The IP traffic class, 0 to 255, which is 4 times the DSCP. Default: the host decides.")
    private @Nullable Integer trafficClass;

    @Option(
            names = "--service-level",
            paramLabel = "N",
            converter = ServiceLevel.class,
            scope = ScopeType.INHERIT,
            description = "An adapter's InfiniBand service level, 0 to 15. Default: that of the path.")
    private @Nullable Integer serviceLevel;

    @Option(
            names = "--pcap",
            paramLabel = "FILE",
            converter = CaptureFile.class,
            scope = ScopeType.INHERIT,
            description = "Records a software provider's traffic for Wireshark, up to 1 GiB.")
    private @Nullable Path pcap;

    @Option(names = "--json", scope = ScopeType.INHERIT, description = "Prints results as JSON.")
    private boolean json;

    @Option(names = "--verbose", scope = ScopeType.INHERIT, description = "Prints the stack trace of a failure.")
    private boolean verbose;

    public Optional<String> namedProvider() {
        return Optional.ofNullable(provider);
    }

    public String provider() {
        return namedProvider().orElse(DEFAULT_PROVIDER);
    }

    public boolean binds() {
        return bind != null;
    }

    public Optional<InetAddress> boundAddress() throws RdmaException {
        return bind == null ? Optional.empty() : Optional.of(bind.resolve(0).getAddress());
    }

    public boolean crc() {
        return !noCrc;
    }

    public boolean captures() {
        return pcap != null;
    }

    public Optional<Integer> mtu() {
        return Optional.ofNullable(mtu);
    }

    public Optional<Integer> trafficClass() {
        return Optional.ofNullable(trafficClass);
    }

    public Optional<Integer> serviceLevel() {
        return Optional.ofNullable(serviceLevel);
    }

    public Optional<Path> pcap() {
        return Optional.ofNullable(pcap);
    }

    public boolean json() {
        return json;
    }

    public boolean verbose() {
        return verbose;
    }

    public DeviceOptions deviceOptions() {
        return deviceOptions(provider());
    }

    public DeviceOptions deviceOptions(String chosen) {
        DeviceOptions options = DeviceOptions.defaults().withProvider(chosen).withCrc(crc());
        if (mtu != null) {
            if (!chosen.equals("roce")) {
                String reason = chosen.equals("shm")
                        ? "shared memory has no MTU"
                        : "with " + chosen + ", set the MTU of the network interface";
                throw new ParameterException(
                        requireNonNull(command).commandLine(), "--mtu is for --provider roce: " + reason);
            }
            options = options.withMtu(mtu);
        }
        options = trafficClass == null ? options : options.withTrafficClass(trafficClass);
        options = serviceLevel == null ? options : options.withServiceLevel(serviceLevel);
        return pcap == null ? options : options.withCapture(pcap);
    }

    /** Opens a client's device. */
    public Device openToward(InetSocketAddress peer) throws RdmaException {
        return bind == null
                ? Device.toward(peer, deviceOptions())
                : Device.at(bind.resolve(0).getAddress(), deviceOptions());
    }

    public static final class PathMtu implements ITypeConverter<Integer> {
        private static final List<String> SIZES = List.of("256", "512", "1024", "2048", "4096");

        @Override
        public Integer convert(String size) {
            if (!SIZES.contains(size)) {
                throw new TypeConversionException("'" + size + "' is none of " + String.join(", ", SIZES)
                        + ". A path MTU counts only the payload: an interface with an MTU of 1500 carries 1024");
            }
            return Integer.valueOf(size);
        }
    }

    public static final class TrafficClass implements ITypeConverter<Integer> {
        @Override
        public Integer convert(String number) {
            return upTo(255, number);
        }
    }

    public static final class ServiceLevel implements ITypeConverter<Integer> {
        @Override
        public Integer convert(String number) {
            return upTo(15, number);
        }
    }

    private static int upTo(int most, String number) {
        if (!number.matches("[0-9]{1,9}") || Integer.parseInt(number) > most) {
            throw new TypeConversionException("'" + number + "' is not a number from 0 to " + most);
        }
        return Integer.parseInt(number);
    }

    public static final class ProviderName implements ITypeConverter<String> {
        @Override
        public String convert(String name) {
            if (!PROVIDERS.contains(name)) {
                throw new TypeConversionException("'" + name + "' is none of " + String.join(", ", PROVIDERS));
            }
            return name;
        }
    }
}
