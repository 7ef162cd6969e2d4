package dev.verbena.cli.serve;

import dev.verbena.cli.output.Text;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/**
 * Logs refused callers at a limited rate. Each kind of refusal has a limit of its own, so a flood of one kind hides no
 * other. Those past the limit are counted, and the count is logged. Safe from any thread.
 */
public final class RefusalLog implements AutoCloseable {
    static final int LINES = 10;
    static final Duration INTERVAL = Duration.ofMinutes(1);

    private static final class Interval {
        final long start;
        long refusals;
        String last = "";

        Interval(long start) {
            this.start = start;
        }
    }

    private final Consumer<String> log;
    private final LongSupplier nanoTime;
    private final Map<Enum<?>, Interval> intervals = new HashMap<>();

    public RefusalLog(Consumer<String> log, LongSupplier nanoTime) {
        this.log = log;
        this.nanoTime = nanoTime;
    }

    public synchronized void add(Enum<?> kind, String text) {
        logCountsThatAreDue();
        Interval interval = intervals.computeIfAbsent(kind, _ -> new Interval(nanoTime.getAsLong()));
        interval.last = text.replaceAll("\\s*\\R\\s*", " ");
        if (++interval.refusals <= LINES) {
            log.accept(interval.last);
        }
    }

    /** Must be called now and then, or the count of a flood that has ended waits for the next refusal. */
    public synchronized void logCountsThatAreDue() {
        long now = nanoTime.getAsLong();
        for (var each = intervals.values().iterator(); each.hasNext(); ) {
            Interval interval = each.next();
            if (now - interval.start >= INTERVAL.toNanos()) {
                each.remove();
                logCount(interval);
            }
        }
    }

    private void logCount(Interval interval) {
        if (interval.refusals > LINES) {
            log.accept(Text.count(interval.refusals - LINES, "more refusal")
                    + " of this kind within a minute. The last: " + interval.last);
        }
    }

    @Override
    public synchronized void close() {
        intervals.values().forEach(this::logCount);
        intervals.clear();
    }
}
