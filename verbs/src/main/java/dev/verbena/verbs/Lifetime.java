package dev.verbena.verbs;

import dev.verbena.verbs.spi.ResourceWatcher;
import dev.verbena.verbs.support.ClosedResourceException;
import dev.verbena.verbs.sync.ProgressLock;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A node in a device's tree of resources. Closing a resource first closes the resources that depend on it. */
final class Lifetime {
    /** The kinds of resource, in the order in which a parent closes them. */
    enum Kind {
        LISTENER,
        MANAGEMENT_AGENT,
        CONNECTION,
        GRANT,
        QUEUE_PAIR,
        SHARED_RECEIVE_QUEUE,
        ADDRESS_HANDLE,
        REGION,
        PROTECTION_DOMAIN,
        COMPLETION_QUEUE,
        DEVICE;

        String noun() {
            return name().toLowerCase(Locale.ROOT).replace('_', ' ');
        }
    }

    /** Makes a resource. */
    interface Factory<T> {
        T make() throws RdmaException;
    }

    // One lock for a whole device: no provider ever sees a parent closed while its child is being made.
    private final ProgressLock lock;
    private final Kind kind;
    private final Runnable release;
    private final List<Lifetime> parents;
    private final Set<Lifetime> children = new LinkedHashSet<>();
    private final @Nullable ResourceWatcher watcher;
    private final @Nullable Runnable onClosed;
    private volatile boolean closed;

    /** Creates the root, for a device. */
    Lifetime(Runnable release, @Nullable ResourceWatcher watcher) {
        this(Kind.DEVICE, release, new ProgressLock(), watcher, List.of());
    }

    /** Creates a child. Call it only inside {@link #createChild}. */
    Lifetime(Kind kind, Runnable release, Lifetime... parents) {
        this(kind, release, parents[0].lock, parents[0].watcher, List.of(parents));
    }

    private Lifetime(
            Kind kind, Runnable release, ProgressLock lock, @Nullable ResourceWatcher watcher, List<Lifetime> parents) {
        this.lock = lock;
        this.kind = kind;
        this.release = release;
        this.watcher = watcher;
        this.parents = parents;
        onClosed = watcher == null ? null : watcher.opened(kind.noun(), this::close);
        parents.forEach(parent -> parent.children.add(this));
    }

    /** Runs the factory under the device's lock, so that no resource can close meanwhile. */
    <T> T createChild(Factory<T> factory) throws RdmaException {

        try (var _ = lock.hold()) {
            checkOpen();
            return factory.make();
        }
    }

    boolean isOpen() {
        return !closed;
    }

    void checkOpen() {
        if (closed) {
            throw new ClosedResourceException("The " + kind.noun() + " is closed");
        }
    }

    void close() {

        try (var _ = lock.hold()) {
            if (closed) {
                return;
            }
            closed = true;
            children.stream()
                    .sorted(Comparator.comparing(child -> child.kind))
                    .toList()
                    .forEach(Lifetime::close);
            parents.forEach(parent -> parent.children.remove(this));
            release.run();
            if (onClosed != null) {
                onClosed.run();
            }
        }
    }
}
