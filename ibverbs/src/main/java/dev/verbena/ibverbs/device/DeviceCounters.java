package dev.verbena.ibverbs.device;

import dev.verbena.verbs.queue.QueuePairStateMachine;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLongArray;

/** The counters that {@code Device.counters} shows. Any thread may add to them. */
public final class DeviceCounters {
    /** Each is shown under its name in lower case. */
    public enum Name {
        FAULTS,
        REQUESTS_FLUSHED,
        QUEUE_OVERRUNS,
        CONNECTIONS_ESTABLISHED,
        CONNECTS_FAILED,
        CALLERS_DROPPED
    }

    private final AtomicLongArray values = new AtomicLongArray(Name.values().length);

    @SuppressWarnings("EnumOrdinal") // The index is never stored.
    public void add(Name counter, long amount) {
        values.addAndGet(counter.ordinal(), amount);
    }

    public void add(QueuePairStateMachine.Counter counter, long amount) {
        add(
                switch (counter) {
                    case REQUESTS_FLUSHED -> Name.REQUESTS_FLUSHED;
                    case FAULTS -> Name.FAULTS;
                    case CONNECTIONS_ESTABLISHED -> Name.CONNECTIONS_ESTABLISHED;
                    case CONNECTS_FAILED -> Name.CONNECTS_FAILED;
                },
                amount);
    }

    public Map<String, Long> read() {
        Map<String, Long> all = new TreeMap<>();
        Name[] names = Name.values();
        for (int index = 0; index < names.length; index++) {
            all.put(names[index].name().toLowerCase(Locale.ROOT), values.get(index));
        }
        return all;
    }
}
