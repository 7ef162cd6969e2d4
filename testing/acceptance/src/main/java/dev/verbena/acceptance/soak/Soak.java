package dev.verbena.acceptance.soak;

import dev.verbena.acceptance.gauges.Gauges;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

/**
 * What {@code scripts/soak} runs. This process and a peer each serve, and call the other with, verbs, SRP, SDP and
 * selectors over each software provider. The peer is killed every few seconds, and started again. Meanwhile native
 * programs pass, or are killed, under one {@code verbena run}.
 */
@Command(
        name = "scripts/soak",
        description = "Runs verbs, SRP, SDP, selectors and native programs together on loopback, with peers killed.",
        sortOptions = false)
public final class Soak implements Callable<Integer> {
    private static final String CHANNEL_THREADS = "verbena-srp-(channel|polling-worker).*";

    /** One of each stands for an SRP channel or an SDP connection, and reaches all its memory. */
    private static final List<String> CONNECTION_CLASSES =
            List.of("dev.verbena.srp.server.channel.TargetChannel", "dev.verbena.sdp.protocol.SdpProtocol");

    /** A closed SDP socket keeps its buffers for its close timeout of 60 s and two probes, if its peer is silent. */
    private static final Duration CLOSING = Duration.ofMinutes(2);

    @Option(names = "--seconds", paramLabel = "N", description = "How long to run. Default: 600.")
    private int seconds = 600;

    @Option(names = "--rounds", paramLabel = "N", description = "After each, all stops to be measured. Default: 5.")
    private int rounds = 5;

    @Option(names = "--seed", paramLabel = "N", description = "Chooses data, sizes and when to kill. Default: 1.")
    private long seed = 1;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Shows this.")
    @SuppressWarnings("UnusedVariable") // picocli reads it
    private boolean help;

    private Soak() {}

    public static void main(String[] args) {
        ExitOnError.arm();
        System.exit(new CommandLine(new Soak()).execute(args));
    }

    @Override
    public Integer call() throws Exception {
        if (rounds < 2 || seconds < rounds) {
            System.err.println("soak: --rounds must be at least 2, and --seconds at least as many");
            return ExitCode.USAGE;
        }
        List<String> missing = ProgramPair.missingPrograms();
        if (!missing.isEmpty()) {
            missing.forEach(problem -> System.err.println("soak: " + problem));
            return ExitCode.USAGE;
        }
        Path folder = Files.createTempDirectory("verbena-soak");
        try {
            run(folder);
            IO.println(
                    "clean: no wrong byte, no hang, no file left, and flat memory, threads, descriptors and mappings");
            return ExitCode.OK;
        } catch (SoakFailure e) {
            IO.println("FAILED: " + e.getMessage());
            return ExitCode.SOFTWARE;
        } finally {
            try (Stream<Path> files = Files.list(folder)) {
                for (Path file : files.toList()) {
                    Files.delete(file);
                }
            }
            Files.delete(folder);
        }
    }

    private void run(Path folder) throws Exception {
        SplittableRandom random = new SplittableRandom(seed);
        // Not by the seed, so that two runs can share a machine.
        String network = "127.%d.%d."
                .formatted(
                        1 + ThreadLocalRandom.current().nextInt(254),
                        ThreadLocalRandom.current().nextInt(256));
        InetAddress own = InetAddress.ofLiteral(network + 1);
        InetAddress other = InetAddress.ofLiteral(network + 2);
        try (ShmLeftovers leftovers = new ShmLeftovers(own, other);
                SoakServers side = new SoakServers(own, folder);
                PeerProcess peer = new PeerProcess(other, own, folder);
                RunProcess run = new RunProcess(InetAddress.ofLiteral(network + 3), folder)) {
            Footprint first = Footprint.UNLIMITED;
            Footprint firstOfRun = Footprint.UNLIMITED;
            for (int round = 1; round <= rounds; round++) {
                Map<String, Long> done = runRound(side, peer, run, random);
                IO.println("round %d: %d kills, %s".formatted(round, peer.kills(), done));
                awaitIdle(side);
                leftovers.check(SoakServers.LISTENERS_PER_PROVIDER);
                Footprint now = measure(first);
                Footprint nowOfRun = run.measure(firstOfRun);
                IO.println("  this JVM: " + now + "\n  verbena run: " + nowOfRun);
                if (round == 1) {
                    first = now;
                    firstOfRun = nowOfRun;
                }
                now.checkNoGrowth("This JVM", first);
                nowOfRun.checkNoGrowth("The JVM of verbena run, with the threads " + run.threads() + ",", firstOfRun);
            }
            run.finish();
        }
    }

    private Map<String, Long> runRound(SoakServers side, PeerProcess peer, RunProcess run, SplittableRandom random)
            throws Exception {
        long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(seconds) / rounds;
        peer.start(random.nextLong());
        ClientThreads callers = new ClientThreads(side.workloads(peer.address()), peer::life, random.nextLong());
        ClientThreads programs =
                new ClientThreads(NativeWorkload.all(run), ClientThreads.NEVER_KILLED, random.nextLong());
        try (callers;
                programs) {
            do {
                TimeUnit.NANOSECONDS.sleep(
                        Math.min(end - System.nanoTime(), TimeUnit.MILLISECONDS.toNanos(random.nextInt(8000))));
                // Just before each kill, or that would free whatever hangs.
                callers.awaitProgress();
                peer.awaitProgress();

                peer.kill();
                peer.start(random.nextLong());
                programs.awaitProgress();
            } while (end - System.nanoTime() > 0);
            callers.awaitProgress();
        }
        peer.kill();
        Map<String, Long> done = callers.done();
        done.putAll(programs.done());
        return done;
    }

    /** Waits until the dead peer's connections have been noticed. */
    private static void awaitIdle(SoakServers side) throws InterruptedException, SoakFailure {
        if (Gauges.settled(side::connections, 0) > 0) {
            throw new SoakFailure(side.connections() + " connections to a dead peer never ended");
        }
        // A channel's threads outlast it for a moment. They and its buffers must not count in the first round's
        // figures.
        if (Gauges.settled(() -> threadsNamed(CHANNEL_THREADS), 0) > 0) {
            throw new SoakFailure("The threads of an SRP channel never ended");
        }
        for (String name : CONNECTION_CLASSES) {
            long left = Gauges.settled(() -> ClassHistogram.take().instances(name), 0, CLOSING, Duration.ofSeconds(1));
            if (left > 0) {
                throw new SoakFailure(left + " instances of " + name + " are reachable after every connection ended");
            }
        }
    }

    private static long threadsNamed(String pattern) {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().matches(pattern))
                .count();
    }

    /** Once idle threads have left. */
    private static Footprint measure(Footprint first) throws Exception {
        long threads = Gauges.settled(Soak::threads, first.threads());
        long descriptors = Gauges.settled(Gauges::descriptors, first.descriptors());
        long mappings = Gauges.settled(
                () -> ProcFiles.mappedFiles(ProcessHandle.current()).size(), first.mappings());
        long bounded = BoundedMemory.bytes();
        IO.println("  pools and time-wait, not counted: %,d KiB".formatted(bounded >> 10));
        return new Footprint(Gauges.memoryBytes() - bounded, threads, descriptors, mappings);
    }

    /** But for the pools, which have fixed limits and shrink by themselves: the JDK's, and our own. */
    private static long threads() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> !thread.getName()
                        .matches("ForkJoinPool.*|process reaper.*|verbena-srp-lun-.*|verbena-arena-closer"))
                .count();
    }
}
