package dev.verbena.acceptance.soak;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** A thread for each workload, which runs it again and again. */
final class ClientThreads implements AutoCloseable {
    static final Duration HANG = Duration.ofSeconds(90);

    /** The life of a peer whose death excuses no failure. */
    static final LongSupplier NEVER_KILLED = () -> 1;

    /** A number that is odd while the peer is up, and changes when it is killed or started. */
    private final LongSupplier peerLife;

    private final Map<String, AtomicLong> done = new TreeMap<>();
    private final List<Thread> threads = new ArrayList<>();
    private final AtomicReference<@Nullable SoakFailure> finding = new AtomicReference<>();
    private volatile boolean stopping;

    ClientThreads(Map<String, SoakWorkload> workloads, LongSupplier peerLife, long seed) {
        this.peerLife = peerLife;
        SplittableRandom random = new SplittableRandom(seed);
        new TreeMap<>(workloads).forEach((name, workload) -> start(name, workload, random.split()));
    }

    private void start(String name, SoakWorkload workload, SplittableRandom random) {
        AtomicLong count = new AtomicLong();
        done.put(name, count);
        threads.add(Thread.ofPlatform().name(name).daemon().start(() -> {
            while (!stopping && finding.get() == null) {
                visitOnce(name, workload, random, count);
            }
        }));
    }

    private void visitOnce(String name, SoakWorkload workload, SplittableRandom random, AtomicLong count) {
        long life = peerLife.getAsLong();
        try {
            if (life % 2 == 0) {
                Thread.sleep(10);
                return;
            }
            workload.run(random);
            count.incrementAndGet();
        } catch (IOException e) {
            if (life == peerLife.getAsLong()) {
                finding.compareAndSet(null, new SoakFailure(name + " failed, and nobody was killed: " + traceOf(e)));
            }
        } catch (SoakFailure | InterruptedException | RuntimeException | Error e) {
            finding.compareAndSet(null, new SoakFailure(name + ": " + traceOf(e)));
        }
    }

    private static String traceOf(Throwable thrown) {
        StringWriter trace = new StringWriter();
        thrown.printStackTrace(new PrintWriter(trace));
        return trace.toString();
    }

    /** Waits until each thread has finished one more workload. */
    void awaitProgress() throws SoakFailure, InterruptedException {
        long deadline = System.nanoTime() + HANG.toNanos();
        Map<String, Long> before = done();
        for (Thread thread : threads) {
            while (Objects.equals(done().get(thread.getName()), before.get(thread.getName()))) {
                check(thread, deadline);
                Thread.sleep(10);
            }
        }
    }

    private void check(Thread thread, long deadline) throws SoakFailure {
        SoakFailure found = finding.get();
        if (found != null) {
            // A copy, because close throws it too, and an exception cannot suppress itself.
            throw new SoakFailure(String.valueOf(found.getMessage()));
        }
        if (System.nanoTime() - deadline > 0) {
            throw new SoakFailure(thread.getName() + " hangs at " + Arrays.toString(thread.getStackTrace()));
        }
    }

    /** The workloads that have succeeded. */
    Map<String, Long> done() {
        Map<String, Long> counts = new TreeMap<>();
        done.forEach((name, count) -> counts.put(name, count.get()));
        return counts;
    }

    @Override
    public void close() throws SoakFailure, InterruptedException {
        stopping = true;
        long deadline = System.nanoTime() + HANG.toNanos();
        for (Thread thread : threads) {
            boolean ended;
            do {
                ended = thread.join(Duration.ofMillis(100));
                check(thread, deadline);
            } while (!ended);
        }
    }
}
