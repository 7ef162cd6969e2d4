package dev.verbena.verbs.support;

import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/** Tells JDK Flight Recorder of faults and counters. Until the recorder is started, that costs nothing. */
public final class FlightRecording {
    /** A source of counters, which is recorded from {@link #watch} until it is closed. */
    public static final class Counted implements AutoCloseable {
        final String source;
        final Supplier<Map<String, Long>> counters;

        private Counted(String source, Supplier<Map<String, Long>> counters) {
            this.source = source;
            this.counters = counters;
        }

        /** Records the last values, which the next period would miss. */
        @Override
        public void close() {
            if (WATCHED.remove(this) && RECORDER_IS_UP.get()) {
                FlightEvents.counters(this);
            }
        }
    }

    private static final Set<Counted> WATCHED = ConcurrentHashMap.newKeySet();
    private static final AtomicBoolean RECORDER_IS_UP = new AtomicBoolean();

    static {
        // On the class path, the runtime may have been linked without it.
        if (ModuleLayer.boot().findModule("jdk.jfr").isPresent()) {
            FlightEvents.awaitRecorder(WATCHED, RECORDER_IS_UP);
        }
    }

    private FlightRecording() {}

    public static Counted watch(String source, Supplier<Map<String, Long>> counters) {
        Counted counted = new Counted(source, counters);
        WATCHED.add(counted);
        return counted;
    }

    /**
     * Records a fault, but not an orderly disconnect or a close. It runs no user code and waits for nothing, so it may
     * be called under a lock.
     */
    public static void fault(String source, String kind, Failure failure) {
        if (RECORDER_IS_UP.get() && failure.cause() != Cause.DISCONNECTED && failure.cause() != Cause.CLOSED) {
            FlightEvents.fault(source, kind, failure);
        }
    }
}
