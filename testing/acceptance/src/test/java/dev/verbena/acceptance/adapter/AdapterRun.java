package dev.verbena.acceptance.adapter;

import dev.verbena.acceptance.adapter.Options.Part;
import dev.verbena.acceptance.suite.Exclusions;
import dev.verbena.cli.args.Sizes;
import dev.verbena.cli.output.Text;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The steps of one run, in order. The report is saved before each, and however the run ends. */
final class AdapterRun {
    enum Outcome {
        PASSED(0, "PASSED"),
        FAILED(1, "FAILED"),
        UNUSABLE(2, "NOT RUN: no adapter was opened"),
        UNFINISHED(1, "UNFINISHED: the run was stopped");

        final int status;
        final String text;

        Outcome(int status, String text) {
            this.status = status;
            this.text = text;
        }
    }

    private static final Duration PROBE_DEADLINE = Duration.ofMinutes(3);
    private static final long LEAST_MEMLOCK = 64 << 20;
    /** An address for documentation (RFC 3849), which no host has. */
    private static final String ABSENT_IPV6 = "2001:db8::";

    private final Options options;
    private final Report report;
    private final Path file;
    private final Children children;
    private final Evidence evidence;

    AdapterRun(Options options, Report report, Path file, Children children) {
        this.options = options;
        this.report = report;
        this.file = file;
        this.children = children;
        evidence = new Evidence(report, children);
    }

    Outcome run() throws IOException {
        Path logFolder = Files.createDirectory(children.folder().resolve("dmesg"));
        KernelLog kernelLog = new KernelLog(new Children(logFolder, List.of()));
        Outcome outcome;
        try {
            outcome = runSteps();
        } catch (StoppedException e) {
            outcome = Outcome.UNFINISHED;
        } catch (IOException | RuntimeException e) {
            report.failure("This command itself failed: " + Text.report(e));
            outcome = Outcome.FAILED;
        }
        kernelLog.addTo(report);
        report.fact("Result", outcome.text);
        report.save(file);
        return outcome;
    }

    private Outcome runSteps() throws IOException, StoppedException {
        Host.describe(report);
        begin("Opening " + options.adapter);
        Optional<Adapter> found = findAdapter();
        if (found.isEmpty()) {
            return Outcome.UNUSABLE;
        }
        Adapter adapter = found.get();
        if (options.includes(Part.SUITE)) {
            begin("Running the contract suite on " + adapter.device().name() + " at " + adapter.addressText());
            runSuite(adapter);
        }
        if (options.includes(Part.BENCH)) {
            Benchmark benchmark = new Benchmark(children, report, evidence, adapter, options);
            begin("Running the benchmark");
            benchmark.runOnThisHost();
            if (options.peer != null) {
                begin("Running the benchmark against " + options.peer);
                benchmark.runAgainst(options.peer);
            }
        }
        return report.hasFailures() ? Outcome.FAILED : Outcome.PASSED;
    }

    private void begin(String step) throws IOException {
        report.save(file);
        say(step);
    }

    private static void say(String line) {
        System.err.println(Texts.printable(line));
    }

    private Optional<Adapter> findAdapter() throws IOException, StoppedException {
        Path answer = children.folder().resolve("adapter");
        try (Child probe = children.startJava(AdapterProbe.class, List.of(), answer.toString(), options.adapter)) {
            boolean ended = probe.await(PROBE_DEADLINE);
            evidence.collect(probe, "opening the adapter");
            report.section("Devices", probe.output() + probe.errors());
            if (!ended) {
                report.failure("Opening the adapter did not end in time.");
            } else if (probe.status() == 0) {
                List<String> lines = Files.readAllLines(answer);
                return accepted(Adapter.of(lines.get(0), InetAddress.ofLiteral(lines.get(1))));
            } else if (probe.status() == AdapterProbe.UNUSABLE) {
                report.failure(Texts.read(answer).strip());
            } else {
                report.failure("The JVM that was to open the adapter ended with status " + probe.status()
                        + ". The report's section on devices has what it printed.");
            }
            return Optional.empty();
        }
    }

    private Optional<Adapter> accepted(Adapter adapter) {
        adapter.describe(report);
        if (adapter.device().isOfVerbenaRun() && !options.allowVerbenaRun) {
            report.failure("This is the device of 'verbena run', which hides the host's own. Run this command outside"
                    + " it, or add --allow-verbena-run.");
            return Optional.empty();
        }
        return Optional.of(adapter);
    }

    private void runSuite(Adapter adapter) throws IOException, StoppedException {
        warnOfLowMemlock(adapter);
        Path scratch = scratchFolder();
        List<String> flags = new ArrayList<>();
        Stream.of(
                        "provider=" + AdapterProbe.PROVIDER,
                        "client=" + adapter.addressText(),
                        "server=" + adapter.addressText(),
                        "ipv6="
                                + adapter.ipv6()
                                        .map(InetAddress::getHostAddress)
                                        .orElse(ABSENT_IPV6),
                        // The driver decides about CRCs, so a second setting would only repeat the tests.
                        "crc=true",
                        "effort=" + options.effort,
                        "kernelFaults=" + adapter.hasKernelFaults())
                .forEach(property -> flags.add("-Dverbena.contract." + property));
        flags.add(
                options.regionGib == null
                        ? LargeRegion.onThisHost(scratch).flag()
                        : LargeRegion.flagFor(options.regionGib));
        if (adapter.ipv6().isEmpty()) {
            report.note(adapter.interfaceName() + " has no global IPv6 address, so the tests of IPv6 are given "
                    + ABSENT_IPV6 + " and skip.");
        }
        if (adapter.address() instanceof Inet6Address) {
            flags.add(Exclusions.skipFlag(
                    "ConnectTest.aCallToTheOtherIpVersionFailsAtOnceAndSaysSo", "It needs an IPv4 address"));
        }
        report.section("The suite's settings", String.join("\n", flags));
        new SuiteSupervisor(children, report, evidence, line -> say("  " + line), options.timeout)
                .run(flags, options.tests.pattern(), scratch);
    }

    /** The tests still run, since most need little. They are not excused, since a leak of pinned memory looks the same. */
    private void warnOfLowMemlock(Adapter adapter) {
        long limit = Host.memlockLimit().orElse(Long.MAX_VALUE);
        if (limit < LEAST_MEMLOCK && !adapter.device().isOfVerbenaRun()) {
            String warning =
                    "Locked memory is limited to %s. Under %s, expect tests to fail or time out for that alone."
                            .formatted(Sizes.format(limit), Sizes.format(LEAST_MEMLOCK));
            report.note(warning);
            say("  " + warning + " The report says how to raise the limit.");
        }
    }

    /** Linux lets a device write to a mapped file only on tmpfs. */
    private Path scratchFolder() {
        Path tmpfs = Path.of("/dev/shm");
        if (Files.isWritable(tmpfs)) {
            return tmpfs;
        }
        report.note("/dev/shm is not writable, so the tests of mapped files may fail.");
        return children.folder();
    }
}
