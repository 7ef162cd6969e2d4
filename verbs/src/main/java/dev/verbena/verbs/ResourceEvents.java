package dev.verbena.verbs;

import dev.verbena.verbs.progress.Notifier;
import dev.verbena.verbs.sync.ProgressLock;
import java.util.ArrayDeque;
import java.util.Optional;

/** The events about one resource that have not been taken from it. The device's own queue has them too. */
final class ResourceEvents {
    static final int CAPACITY = 64;

    final Notifier notifier = new Notifier();
    private final ProgressLock lock = new ProgressLock();
    private final ArrayDeque<AsyncEvent> events = new ArrayDeque<>(0);

    void add(AsyncEvent event) {
        try (var _ = lock.hold()) {
            if (events.size() == CAPACITY) {
                events.removeFirst();
            }
            events.addLast(event);
        }
        notifier.run();
    }

    Optional<AsyncEvent> poll() {
        try (var _ = lock.hold()) {
            return Optional.ofNullable(events.pollFirst());
        }
    }

    boolean isEmpty() {
        try (var _ = lock.hold()) {
            return events.isEmpty();
        }
    }

    /** Drops the events, and lets the channels see that the resource is closed. */
    void close() {
        try (var _ = lock.hold()) {
            events.clear();
        }
        notifier.run();
    }
}
