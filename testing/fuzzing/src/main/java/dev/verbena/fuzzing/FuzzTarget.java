package dev.verbena.fuzzing;

import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import java.io.IOException;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Code that is fed a fuzzer's bytes. As a test it replays its {@link KeptInputs}. Besides what a target checks itself, an
 * input fails if any thread dies of an exception or logs an error.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
public abstract class FuzzTarget {
    private static final Logger LOG = Logger.getLogger("dev.verbena");

    private final Set<String> reached = ConcurrentHashMap.newKeySet();

    /** Plays one input, and throws if the code under test goes wrong. */
    protected abstract void run(Input input) throws Exception;

    /** What the kept inputs must {@link #reach} between them. It shows that they still get past the door. */
    protected abstract List<String> goals();

    /** Inputs to start from, besides the kept ones. By default, long scripts that mostly keep to the protocol. */
    protected List<byte[]> seeds() throws IOException {
        SplittableRandom random = new SplittableRandom(1);
        List<byte[]> scripts = Stream.generate(() -> new byte[200]).limit(32).toList();
        for (byte[] script : scripts) {
            int oneIn = 2 << random.nextInt(5);
            for (int at = 0; at < script.length; at++) {
                script[at] = (byte) (random.nextInt(oneIn * 4) == 0 ? 0xFF : random.nextInt(0xC0));
            }
        }
        return scripts;
    }

    protected final void reach(String goal) {
        reached.add(goal);
    }

    /** Reaches the id of the failure's cause, which must not be a bug of ours. */
    protected final void reach(Failure failure) {
        if (failure.cause() == Cause.DRIVER_BUG) {
            throw new AssertionError(failure);
        }
        reach(failure.cause().id());
    }

    /** All that a broken peer may bring about. */
    protected static Cause[] causesButBugs() {
        return EnumSet.complementOf(EnumSet.of(Cause.DRIVER_BUG)).toArray(Cause[]::new);
    }

    final void play(byte[] bytes) throws Exception {
        AtomicReference<@Nullable Throwable> elsewhere = new AtomicReference<>();
        Handler errors = new Handler() {
            @Override
            public void publish(LogRecord entry) {
                if (entry.getLevel().equals(Level.SEVERE)) {
                    elsewhere.compareAndSet(null, new AssertionError(entry.getMessage(), entry.getThrown()));
                }
            }

            @Override
            public void flush() {}

            @Override
            public void close() {}
        };
        Thread.UncaughtExceptionHandler usual = Thread.getDefaultUncaughtExceptionHandler();
        Thread.setDefaultUncaughtExceptionHandler((_, thrown) -> elsewhere.compareAndSet(null, thrown));
        LOG.addHandler(errors);
        LOG.setUseParentHandlers(false);
        Throwable here = null;
        try {
            run(new Input(bytes));
        } catch (Exception | AssertionError e) {
            here = e;
        } finally {
            LOG.setUseParentHandlers(true);
            LOG.removeHandler(errors);
            Thread.setDefaultUncaughtExceptionHandler(usual);
        }
        // What went wrong elsewhere is mostly the cause of what went wrong here.
        Throwable first = elsewhere.get() == null ? here : elsewhere.get();
        if (first != null) {
            throw new AssertionError("With the input " + KeptInputs.encode(bytes), first);
        }
    }

    final Stream<Named<byte[]>> faults() throws IOException {
        return KeptInputs.of(getClass()).stream().filter(input -> !KeptInputs.isNameless(input));
    }

    @ParameterizedTest(name = "{0}", allowZeroInvocations = true)
    @MethodSource("faults")
    public final void anInputThatOnceFoundAFaultFindsNone(byte[] input) throws Exception {
        play(input);
    }

    @Test
    public final void theKeptInputsFindNoFaultAndReachEveryGoal() throws Exception {
        reached.clear();
        // A target with timeouts may miss a goal on a busy machine. A fault fails in any round.
        for (int round = 0; round < 3 && !reached.containsAll(goals()); round++) {
            for (Named<byte[]> input : KeptInputs.of(getClass())) {
                if (KeptInputs.isNameless(input)) {
                    play(input.getPayload());
                }
            }
        }
        List<String> missed =
                goals().stream().filter(goal -> !reached.contains(goal)).toList();
        if (!missed.isEmpty()) {
            throw new AssertionError("No kept input reaches " + missed + ", only " + new TreeSet<>(reached)
                    + ". If the target has changed, fuzz it, and then run scripts/fuzz --keep");
        }
    }
}
