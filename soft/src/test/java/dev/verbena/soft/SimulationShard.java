package dev.verbena.soft;

import dev.verbena.soft.sim.Seeds;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * One JVM's share of {@code scripts/simulate}. It calls the seeded tests themselves, so a long run checks exactly what
 * they do. It prints a line for each: the transport, the runs that passed, and their CPU time in milliseconds.
 */
public final class SimulationShard {
    /** A run takes milliseconds, so one that takes this long is in an endless loop. */
    private static final Duration HANG = Duration.ofMinutes(2);

    record Transport(String name, String testClass, List<String> methods) {
        Class<?> type() throws ClassNotFoundException {
            return Class.forName(SimulationShard.class.getPackageName() + "." + testClass);
        }
    }

    static final List<Transport> TRANSPORTS = List.of(
            new Transport(
                    "iwarp",
                    "iwarp.SimulatedTrafficTest",
                    List.of(
                            "everythingArrivesHoweverTheStreamIsCutUp",
                            "aShortStallOnlyDelays",
                            "aFlippedBitIsNeverPlaced",
                            "aResetAnywhereCompletesEveryRequest")),
            new Transport(
                    "roce",
                    "roce.SimulatedLossTest",
                    List.of("everyRequestCompletesOnceAndDataArrivesIntactOrTheConnectionFails")),
            new Transport(
                    "shm",
                    "io.shm.SimulatedRingsTest",
                    List.of(
                            "everythingArrivesHoweverTheRingsGrowAndShrink",
                            "aReaderThatPausesOnlyDelays",
                            "aResetAnywhereCompletesEveryRequest")));

    /** Consecutive seeds. No two parts share one, so no two runs have the same traffic. */
    record Range(long first, long count) {
        Range part(int index, int parts) {
            long start = count * index / parts;
            return new Range(first + start, count * (index + 1) / parts - start);
        }
    }

    private SimulationShard() {}

    /** Takes the first seed and the number of runs of all the shards, this shard's index, and the number of shards. */
    public static void main(String[] args) throws Exception {
        Range all = new Range(Long.parseLong(args[0]), Long.parseLong(args[1]));
        for (int index = 0; index < TRANSPORTS.size(); index++) {
            Transport transport = TRANSPORTS.get(index);
            List<String> methods = transport.methods();
            for (int method = 0; method < methods.size(); method++) {
                Range seeds = all.part(index, TRANSPORTS.size())
                        .part(method, methods.size())
                        .part(Integer.parseInt(args[2]), Integer.parseInt(args[3]));
                run(transport, methods.get(method), seeds);
            }
        }
    }

    private static void run(Transport transport, String methodName, Range seeds) throws Exception {
        Class<?> type = transport.type();
        Constructor<?> constructor = type.getDeclaredConstructor();
        Method method = type.getDeclaredMethod(methodName);
        constructor.setAccessible(true);
        method.setAccessible(true);
        System.setProperty("firstSeed", Long.toString(seeds.first()));
        System.setProperty("seeds", Long.toString(seeds.count()));

        long passedBefore = Seeds.passed();
        Duration cpuBefore = cpuTime();
        Throwable failure = callWithWatchdog(new FutureTask<>(() -> method.invoke(constructor.newInstance())));
        long passed = Seeds.passed() - passedBefore;
        if (failure != null) {
            fail(type.getSimpleName() + "#" + methodName, seeds, passed, failure);
        }
        IO.println("passed %s %d %d"
                .formatted(transport.name(), passed, cpuTime().minus(cpuBefore).toMillis()));
    }

    /** Returns why the test failed, or null. */
    private static Throwable callWithWatchdog(FutureTask<?> test) throws InterruptedException {
        Thread thread = Thread.ofPlatform().daemon().start(test);
        while (true) {
            long passed = Seeds.passed();
            try {
                var _ = test.get(HANG.toSeconds(), TimeUnit.SECONDS);
                return null;
            } catch (ExecutionException e) {
                // Reflection wraps it once more.
                return e.getCause().getCause();
            } catch (TimeoutException e) {
                if (Seeds.passed() == passed) {
                    Throwable hang = new AssertionError("A run hangs");
                    hang.setStackTrace(thread.getStackTrace());
                    return hang;
                }
            }
        }
    }

    private static void fail(String test, Range seeds, long passed, Throwable failure) {
        failure.printStackTrace();
        long seed = seeds.first() + passed;
        // A test may also check what its runs came to together, such as that each kind of fault occurred.
        boolean together = passed == seeds.count();
        System.err.printf(
                "%nsimulate: %s failed %s. To replay it:%n"
                        + "  mvn -pl soft -am test -Dtest='%s' -Dsurefire.failIfNoSpecifiedTests=false %s%n",
                test,
                together ? "after its last run" : "with seed " + seed,
                test,
                together ? "-DfirstSeed=" + seeds.first() + " -Dseeds=" + seeds.count() : "-Dseed=" + seed);
        System.exit(1);
    }

    private static Duration cpuTime() {
        return ProcessHandle.current().info().totalCpuDuration().orElse(Duration.ZERO);
    }
}
