package dev.verbena.verbs.spi;

import dev.verbena.verbs.AsyncEvent;
import dev.verbena.verbs.Failure;
import org.jspecify.annotations.Nullable;

/** Takes a device's asynchronous events. It never blocks and runs no user code, so it may be called under a lock. */
@FunctionalInterface
public interface EventSink {
    /** Queues an event about {@code subject}, the API object that was given as a handle's owner. */
    void raise(AsyncEvent.Kind kind, @Nullable Object subject, @Nullable Failure failure);

    /** Whether such an event only repeats a failure that an earlier event has reported. */
    static boolean repeatsFailure(AsyncEvent.Kind kind) {
        return kind == AsyncEvent.Kind.DISCONNECTED || kind == AsyncEvent.Kind.QP_LAST_WQE_REACHED;
    }
}
