package dev.verbena.cli;

import dev.verbena.cli.args.Address;
import dev.verbena.cli.args.IpPrefix;
import dev.verbena.cli.args.Sizes;
import dev.verbena.cli.args.TargetName;
import dev.verbena.cli.bench.LocalPeer;
import dev.verbena.cli.disk.DiskSource;
import dev.verbena.cli.disk.FileProblems;
import dev.verbena.cli.disk.ServedDisks;
import dev.verbena.cli.lun.BadLunMapException;
import dev.verbena.cli.lun.Lun;
import dev.verbena.cli.lun.LunChanges;
import dev.verbena.cli.lun.LunHistory;
import dev.verbena.cli.lun.LunMapStore;
import dev.verbena.cli.lun.StateFolder;
import dev.verbena.cli.output.Text;
import dev.verbena.cli.serve.TargetServer;
import dev.verbena.srp.block.BlockOptions;
import dev.verbena.verbs.DeviceOptions;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "target",
        description = {
            "Serves raw images and memory as SCSI disks over SRP, until stopped.",
            "Files come first, from LUN 0, unless --lun numbers them. It refuses to give a number to another image.",
            "It prints the line to write to Linux's add_target."
        },
        customSynopsis = "verbena target [FILE...] --listen ADDR [OPTIONS]")
final class TargetCommand extends Subcommand {
    static final int DEFAULT_BLOCK_SIZE = 512;

    private static final int MAX_PROGRESS_GROUPS = 8;

    @Spec
    @SuppressWarnings("NullAway.Init") // picocli sets it
    private CommandSpec command;

    @Parameters(paramLabel = "FILE", description = "A raw image.")
    private List<Path> files = new ArrayList<>();

    @Option(
            names = "--lun",
            paramLabel = "N=FILE",
            description = "Serves the image as LUN N; repeatable, with gaps allowed.")
    private List<String> numberedFiles = new ArrayList<>();

    @Option(
            names = "--listen",
            required = true,
            paramLabel = "ADDR",
            converter = Address.Converter.class,
            description = "Where to take logins; repeatable. :PORT means loopback. The default port is "
                    + TargetName.DEFAULT_PORT + ".")
    private List<Address> addresses = new ArrayList<>();

    @Option(
            names = "--create",
            paramLabel = "SIZE",
            converter = Sizes.Converter.class,
            description = "Makes each FILE that is missing, sparse. One that exists keeps its size and contents.")
    private @Nullable Long sizeIfNew;

    @Option(
            names = "--memory",
            paramLabel = "[N=]SIZE",
            description = "Adds a disk in memory, as LUN N or after the highest LUN; repeatable.")
    private List<String> memorySizes = new ArrayList<>();

    @Option(
            names = "--block-size",
            paramLabel = "512|4096",
            converter = Sizes.Converter.class,
            description = "Default: 512.")
    private long blockSize = DEFAULT_BLOCK_SIZE;

    @Option(names = "--read-only", description = "Refuses every write.")
    private boolean readOnly;

    @Option(
            names = "--serial",
            paramLabel = "TEXT",
            description = "LUN 0's serial number; LUN 1 gets TEXT-1, and so on. Default: one that follows the file.")
    private @Nullable String serial;

    @Option(
            names = "--allow",
            paramLabel = "CIDR",
            split = ",",
            converter = IpPrefix.Converter.class,
            description = "Refuses logins from any other address; repeatable. Default: all may log in.")
    private List<IpPrefix> allowed = new ArrayList<>();

    @Option(
            names = "--state",
            paramLabel = "DIR",
            description = "Where the map of LUNs to images is kept. Default: systemd's STATE_DIRECTORY, or else"
                    + " verbena in the XDG state folder.")
    private @Nullable Path state;

    @Option(
            names = "--renumber",
            description = "Starts although a LUN's image or block size has changed. Log every host out first.")
    private boolean renumber;

    @Option(names = LocalPeer.LIFELINE_OPTION, hidden = true)
    private boolean isLocalPeer;

    @Override
    public Integer call() throws IOException {
        checkOptions();
        SortedMap<Integer, DiskSource> sources = sources();
        if (isLocalPeer) {
            LocalPeer.interruptAtEndOfInput(Thread.currentThread());
        }
        PrintWriter log = isLocalPeer ? new PrintWriter(Writer.nullWriter()) : err();
        try (ServedDisks disks = new ServedDisks(blockOptions(), serial, log)) {
            LunHistory history = new LunHistory(store(), warning -> log.println("Warning: " + warning));
            List<Lun> luns = open(sources, disks, history);
            // An image may have been created since the first check, or replaced before it was locked.
            LunHistory.Target known = check(sources, luns, history);
            logChanges(known, log);
            new TargetServer(addresses, allowed, deviceOptions(), options().json(), out(), err())
                    .serve(disks.devices(), known.guid(), () -> history.record(known, luns, renumber), log);
        } catch (BadLunMapException e) {
            throw misuse(Text.describe(e));
        } catch (InterruptedException stopped) {
            // A signal is how a server is meant to end.
        }
        return ExitCode.OK;
    }

    private void checkOptions() {
        checkProviderOptions();
        checkServer(List.of());
        checkRange("--block-size", blockSize, 512, 4096);
        boolean noFiles = files.isEmpty() && numberedFiles.isEmpty();
        if (noFiles && sizeIfNew != null) {
            throw misuse("--create needs a FILE to create");
        }
        if (noFiles && memorySizes.isEmpty()) {
            throw misuse("Give a FILE to serve, or --memory SIZE");
        }
        if (state != null && state.toString().isEmpty()) {
            throw misuse("--state is empty, but must name a folder");
        }
        if (readOnly && sizeIfNew != null) {
            throw misuse("--create cannot go with --read-only");
        }
    }

    private BlockOptions blockOptions() {
        try {
            return BlockOptions.defaults().withBlockSize((int) blockSize).withReadOnly(readOnly);
        } catch (IllegalArgumentException e) {
            throw misuse(Text.describe(e));
        }
    }

    private SortedMap<Integer, DiskSource> sources() {
        try {
            return LunArguments.parse(files, numberedFiles, memorySizes);
        } catch (IllegalArgumentException e) {
            throw misuse(Text.describe(e));
        }
    }

    private @Nullable LunMapStore store() {
        return Optional.ofNullable(state)
                .or(() -> StateFolder.byDefault(System.getenv(), System.getProperty("user.home")))
                .map(LunMapStore::new)
                .orElse(null);
    }

    /** Creates nothing until the numbers have passed their check. Returns the LUNs as they are once open. */
    private List<Lun> open(SortedMap<Integer, DiskSource> sources, ServedDisks disks, LunHistory history)
            throws IOException {
        try {
            check(sources, identify(sources, disks), history);
            for (var source : sources.entrySet()) {
                switch (source.getValue()) {
                    case DiskSource.Image(Path path) -> disks.addFile(source.getKey(), path, sizeIfNew);
                    case DiskSource.Memory(long bytes) -> disks.addMemory(source.getKey(), bytes);
                }
            }
            return identify(sources, disks);
        } catch (IllegalArgumentException e) {
            throw misuse(Text.describe(e));
        } catch (NoSuchFileException e) {
            throw misuse(FileProblems.describe(e) + (sizeIfNew == null ? ". --create SIZE makes a new image" : ""));
        } catch (AccessDeniedException e) {
            throw misuse(FileProblems.describe(e) + (readOnly ? "" : ". --read-only needs no right to write"));
        } catch (FileSystemException e) {
            // If the image itself is in order, the command line is right, and a later start may work. It may be locked.
            if (e.getFile() != null && isUsableImage(Path.of(e.getFile()))) {
                throw e;
            }
            throw misuse(FileProblems.describe(e));
        }
    }

    /** Opens nothing, since closing a file would release this process's lock on it. */
    private boolean isUsableImage(Path image) throws IOException {
        return Files.isRegularFile(image)
                && Files.isReadable(image)
                && (readOnly || Files.isWritable(image))
                && Files.size(image) >= blockSize;
    }

    private List<Lun> identify(SortedMap<Integer, DiskSource> sources, ServedDisks disks) throws IOException {
        List<Lun> luns = new ArrayList<>();
        for (var source : sources.entrySet()) {
            int lun = source.getKey();
            if (source.getValue() instanceof DiskSource.Image(Path path)) {
                if (sizeIfNew == null && Files.notExists(path)) {
                    throw new NoSuchFileException(path.toString());
                }
                luns.add(Lun.ofImage(lun, path, disks.serialOf(lun), (int) blockSize));
            } else {
                luns.add(Lun.ofMemory(lun, disks.serialOf(lun), (int) blockSize));
            }
        }
        return luns;
    }

    private LunHistory.Target check(Map<Integer, DiskSource> sources, List<Lun> luns, LunHistory history)
            throws BadLunMapException {
        LunHistory.Target known = history.find(luns, serial, readOnly);
        if (!renumber && known.changes().isPresent()) {
            LunChanges changes = known.changes().get();
            if (!changes.conflicts().isEmpty()) {
                throw misuse(LunRefusal.message(changes, command, sources, (int) blockSize));
            }
        }
        return known;
    }

    private void logChanges(LunHistory.Target known, PrintWriter log) {
        known.changes().ifPresent(changes -> changes.notes().forEach(log::println));
        if (renumber) {
            log.println("Warning: --renumber turns the check of the LUNs' numbers off. Leave it out from now on.");
        }
    }

    /** On iwarp and shm each channel has a stream of its own, so the channels can spread over the cores. */
    private DeviceOptions deviceOptions() {
        int cores = Math.min(Runtime.getRuntime().availableProcessors(), MAX_PROGRESS_GROUPS);
        return options()
                .deviceOptions()
                .withProgressGroups(
                        switch (options().provider()) {
                            case "iwarp", "shm" -> cores;
                            default -> 1;
                        });
    }
}
