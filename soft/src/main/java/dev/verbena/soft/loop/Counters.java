package dev.verbena.soft.loop;

import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The counters of a group, or of a queue pair, which also adds to its group's. */
@SuppressWarnings("EnumOrdinal") // An array, since the data path counts.
public final class Counters {
    private final long[] values = new long[Counter.values().length];
    private final @Nullable Counters parent;

    public Counters(@Nullable Counters parent) {
        this.parent = parent;
    }

    public void increment(Counter counter) {
        add(counter, 1);
    }

    public void add(Counter counter, long amount) {
        values[counter.ordinal()] += amount;
        if (parent != null) {
            parent.values[counter.ordinal()] += amount;
        }
    }

    public long get(Counter counter) {
        return values[counter.ordinal()];
    }

    public void addTo(Map<String, Long> totals) {
        for (Counter counter : Counter.values()) {
            totals.merge(counter.name().toLowerCase(Locale.ROOT), get(counter), Long::sum);
        }
    }
}
