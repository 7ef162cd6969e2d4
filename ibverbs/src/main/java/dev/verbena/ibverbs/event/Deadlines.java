package dev.verbena.ibverbs.event;

import dev.verbena.verbs.sync.ProgressLock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** The deadlines that the event thread runs, at most one for each handler. Any thread may set one, under any lock. */
final class Deadlines {
    private final ProgressLock lock = new ProgressLock();
    private final Map<EventHandler, Long> deadlines = new HashMap<>();

    void set(EventHandler handler, long deadline) {
        try (var _ = lock.hold()) {
            deadlines.put(handler, deadline);
        }
    }

    void cancel(EventHandler handler) {
        try (var _ = lock.hold()) {
            deadlines.remove(handler);
        }
    }

    /** The timeout for {@code poll}, which is -1 if there is no deadline. */
    long millisToNext(long now) {
        try (var _ = lock.hold()) {
            return deadlines.values().stream()
                    .mapToLong(deadline -> Math.clamp(Math.ceilDiv(deadline - now, 1_000_000), 0, Integer.MAX_VALUE))
                    .min()
                    .orElse(-1);
        }
    }

    /** Runs the action for each deadline that has passed. It runs without the lock, since handlers take their own. */
    void runDue(long now, Consumer<EventHandler> action) {
        List<EventHandler> due;
        try (var _ = lock.hold()) {
            due = deadlines.keySet().stream()
                    .filter(handler -> isDue(handler, now))
                    .toList();
        }
        for (EventHandler handler : due) {
            if (takeIfDue(handler, now)) {
                action.accept(handler);
            }
        }
    }

    /** An earlier action, or another thread, may have moved or cancelled the deadline. */
    private boolean takeIfDue(EventHandler handler, long now) {
        try (var _ = lock.hold()) {
            return isDue(handler, now) && deadlines.remove(handler) != null;
        }
    }

    private boolean isDue(EventHandler handler, long now) {
        Long deadline = deadlines.get(handler);
        return deadline != null && now - deadline >= 0;
    }
}
