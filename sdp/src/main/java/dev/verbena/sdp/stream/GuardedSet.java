package dev.verbena.sdp.stream;

import dev.verbena.verbs.sync.ProgressLock;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * A thread-safe set that may be changed under a socket's lock. A {@code ConcurrentHashMap} may not: it uses monitors, on
 * which a virtual thread can lose its carrier.
 */
public final class GuardedSet<T> {
    private final ProgressLock lock = new ProgressLock();
    private final Set<T> members = new HashSet<>();

    public void add(T member) {
        try (var _ = lock.hold()) {
            members.add(member);
        }
    }

    public void remove(T member) {
        try (var _ = lock.hold()) {
            members.remove(member);
        }
    }

    /** Runs the action on a snapshot of the members, without the set's lock. */
    public void forEach(Consumer<T> action) {
        List<T> snapshot;
        try (var _ = lock.hold()) {
            snapshot = List.copyOf(members);
        }
        snapshot.forEach(action);
    }

    public boolean isEmpty() {
        try (var _ = lock.hold()) {
            return members.isEmpty();
        }
    }
}
