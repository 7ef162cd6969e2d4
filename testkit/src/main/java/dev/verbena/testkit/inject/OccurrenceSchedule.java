package dev.verbena.testkit.inject;

import static java.util.Objects.requireNonNull;

import dev.verbena.verbs.sync.ProgressLock;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Counts the occurrences of one kind of operation, and holds the faults that are scheduled for later ones. */
public final class OccurrenceSchedule<T> {
    private final ProgressLock lock = new ProgressLock();
    private final String operation;
    private final Map<Long, T> scheduled = new TreeMap<>();
    private long count;

    public OccurrenceSchedule(String operation) {
        this.operation = operation;
    }

    /** Schedules a fault for the nth occurrence from now. */
    public void schedule(int nth, T fault) {
        if (nth < 1) {
            throw new IllegalArgumentException("nth is " + nth + ", but counts from 1");
        }
        try (var _ = lock.hold()) {
            scheduled.put(count + nth, requireNonNull(fault));
        }
    }

    /** Counts one occurrence, and returns the fault that is scheduled for it. */
    public @Nullable T next() {
        try (var _ = lock.hold()) {
            count++;
            return scheduled.isEmpty() ? null : scheduled.remove(count);
        }
    }

    public long count() {
        try (var _ = lock.hold()) {
            return count;
        }
    }

    public void cancel() {
        try (var _ = lock.hold()) {
            scheduled.clear();
        }
    }

    /** Describes each fault that has not been injected yet. */
    public List<String> pending() {
        try (var _ = lock.hold()) {
            return scheduled.entrySet().stream()
                    .map(entry -> entry.getValue() + " for " + operation + " " + entry.getKey()
                            + ", of which there were " + count + ",")
                    .toList();
        }
    }
}
