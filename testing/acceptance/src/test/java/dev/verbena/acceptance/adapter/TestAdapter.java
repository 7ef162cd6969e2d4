package dev.verbena.acceptance.adapter;

import dev.verbena.acceptance.adapter.AdapterRun.Outcome;
import dev.verbena.cli.Verbena;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The command line of {@code scripts/test-adapter}. The system property {@code verbena.home} names its checkout or kit. */
@Command(
        name = "test-adapter",
        description = "Runs the contract suite and the benchmark on an adapter, and writes a report. It sends nothing.",
        sortOptions = false)
public final class TestAdapter implements Callable<Integer> {
    private static final String CONTENTS = """
            Nothing has been sent. Please read the file before you send it. It holds this host's name, addresses and
            GUIDs, its hardware and software versions, RDMA's environment variables, file paths, and whatever the kernel
            logged during the run. A JVM's crash log adds the user's name, PATH and some of that JVM's memory.""";
    private static final Duration LONGEST_STOP = Duration.ofSeconds(90);

    @Mixin
    private Options options = new Options();

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Shows this.")
    @SuppressWarnings("UnusedVariable") // picocli reads it
    private boolean help;

    @Spec
    private CommandSpec spec;

    private final Path home = Path.of(System.getProperty("verbena.home", "."));

    private TestAdapter() {}

    public static void main(String[] args) {
        System.exit(new CommandLine(new TestAdapter())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false)
                .setParameterExceptionHandler((mistake, _) -> refuse(mistake.getMessage() + ". See --help."))
                .execute(args));
    }

    private static int refuse(String why) {
        System.err.println("test-adapter: " + Texts.printable(why));
        return ExitCode.USAGE;
    }

    @Override
    public Integer call() {
        if (options.mistake().isPresent()) {
            return refuse(options.mistake().get() + ". See --help.");
        }
        try {
            if (options.pack != null) {
                Kit.pack(home, options.pack);
                IO.println(
                        "Copy " + options.pack + " to the host, and run test-adapter in it there. It needs a JDK 25.");
            } else if (options.serve) {
                Verbena.main(new String[] {"bench", "--provider", AdapterProbe.PROVIDER, "--listen", options.adapter});
            } else {
                return test().status;
            }
            return ExitCode.OK;
        } catch (IOException e) {
            return refuse("A file could not be written: " + e);
        }
    }

    private Outcome test() throws IOException {
        Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);
        String stamp = DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss").format(now.atOffset(ZoneOffset.UTC));
        Path file = (options.output == null ? Path.of("verbena-report-" + stamp + ".txt") : options.output)
                .toAbsolutePath();
        List<String> javaFlags = Stream.of(
                        System.getenv().getOrDefault("VERBENA_JAVA_OPTS", "").split("\\s+"))
                .filter(flag -> !flag.isEmpty())
                .toList();
        Report report = newReport(now, javaFlags);
        report.save(file);
        // Beside the report and not in /tmp, so that the journal is still there after the host has crashed.
        Path work = Files.createTempDirectory(file.getParent(), file.getFileName() + ".work-");
        Children children = new Children(work, javaFlags);
        CompletableFuture<Void> done = new CompletableFuture<>();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            children.stop();
            done.completeOnTimeout(null, LONGEST_STOP.toSeconds(), TimeUnit.SECONDS)
                    .join();
        }));
        try {
            Outcome outcome = new AdapterRun(options, report, file, children).run();
            // Only now, since its files are all that is left of a run whose report could not be saved.
            new TemporaryFolder(work).close();
            IO.println("\n" + report.summary());
            IO.println("The report is " + Texts.printable(file.toString()) + "\n" + CONTENTS);
            return outcome;
        } finally {
            done.complete(null);
        }
    }

    private Report newReport(Instant now, List<String> javaFlags) throws IOException {
        Report report = new Report();
        report.fact("Result", Outcome.UNFINISHED.text);
        List<String> arguments = spec.commandLine().getParseResult().originalArgs();
        report.fact("Command", "test-adapter " + String.join(" ", arguments));
        report.fact("Started", now.toString());
        report.fact("Verbena", Kit.version(home));
        if (!javaFlags.isEmpty()) {
            report.fact("JVM flags", String.join(" ", javaFlags));
        }
        return report;
    }
}
