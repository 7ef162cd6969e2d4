package dev.verbena.acceptance.adapter;

import dev.verbena.cli.args.Seconds;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.regex.Pattern;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command's arguments. */
final class Options {
    enum Part {
        SUITE,
        BENCH
    }

    @Parameters(
            arity = "0..1",
            paramLabel = "ADDRESS|DEVICE",
            description = "An IP address of the adapter, or its name, such as mlx5_0.")
    String adapter;

    @Option(names = "--output", paramLabel = "FILE", description = "Default: verbena-report-DATE-TIME.txt.")
    Path output;

    @Option(names = "--only", paramLabel = "suite|bench", description = "Runs only that part.")
    Part only;

    @Option(
            names = "--tests",
            paramLabel = "REGEX",
            description = "Runs only the tests whose Class.method has a match.")
    Pattern tests = Pattern.compile(".*");

    @Option(
            names = "--timeout",
            paramLabel = "SECONDS",
            converter = Seconds.class,
            description = "The time after which a test counts as hung. Default: 120.")
    Duration timeout = Duration.ofMinutes(2);

    @Option(
            names = "--effort",
            paramLabel = "PERCENT",
            description = "The share of their repeats that the long tests make. Default: 100.")
    int effort = 100;

    @Option(
            names = "--region-gib",
            paramLabel = "N",
            description = "The size of the largest region; 0 skips its test. Default: 4, 2 or 0, as memory allows.")
    Integer regionGib;

    @Option(
            names = "--seconds",
            paramLabel = "N",
            converter = Seconds.class,
            description = "The measured time of each row of the benchmark. Default: 2.")
    Duration measured = Duration.ofSeconds(2);

    @Option(names = "--no-perftest", description = "Leaves out the comparison with perftest.")
    boolean noPerftest;

    @Option(
            names = "--peer",
            paramLabel = "ADDRESS",
            description = "Also runs the benchmark against that host, where this command runs with --serve.")
    String peer;

    @Option(names = "--serve", description = "Only serves another host's --peer at ADDRESS, until Ctrl-C.")
    boolean serve;

    @Option(names = "--allow-verbena-run", description = "Accepts the software device of 'verbena run'.")
    boolean allowVerbenaRun;

    @Option(
            names = "--pack",
            paramLabel = "FOLDER",
            description = "Only makes a new folder from which this command runs with nothing but a JDK.")
    Path pack;

    boolean includes(Part part) {
        return only == null || only == part;
    }

    /** What is wrong with them, if anything. */
    Optional<String> mistake() {
        if ((adapter == null) == (pack == null)) {
            return Optional.of("Give either an adapter's address or name, or --pack");
        }
        if (pack != null && Files.exists(pack)) {
            return Optional.of(pack + " exists already, and --pack makes a new folder");
        }
        if (effort < 1 || effort > 100) {
            return Optional.of("--effort must be from 1 to 100");
        }
        if (regionGib != null && regionGib != 0 && regionGib < 2) {
            return Optional.of("--region-gib must be 0, or at least 2");
        }
        if (timeout.toSeconds() < 1) {
            return Optional.of("--timeout must be at least 1");
        }
        if (measured.isZero() || measured.compareTo(Duration.ofHours(1)) > 0) {
            return Optional.of("--seconds must be over 0, and at most 3600");
        }
        if (peer != null && !includes(Part.BENCH)) {
            return Optional.of("--peer is for the benchmark, which --only leaves out");
        }
        if (output != null && Files.exists(output) && !Files.isRegularFile(output)) {
            return Optional.of("--output must name a regular file");
        }
        return Optional.empty();
    }
}
