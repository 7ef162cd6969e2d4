package dev.verbena.soft.engine;

import dev.verbena.soft.memory.SoftMemoryRegion;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.spi.ListenerHandle;
import dev.verbena.verbs.spi.ResourceWatcher;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/**
 * Sees what a device is asked to do, and may have it fail. Only a test's device has one that does anything. Whatever is
 * given a queue pair is called under its group's lock.
 */
public interface Inspector {
    Inspector NONE = new Inspector() {};

    /** What a device can be made to refuse. */
    enum Making {
        DOMAIN,
        COMPLETION_QUEUE,
        QUEUE_PAIR,
        REGION,
        LISTENER
    }

    default @Nullable ResourceWatcher resources() {
        return null;
    }

    default void beforeMaking(Making what) throws RdmaException {}

    default ListenerHandle listening(ListenerHandle listener) {
        return listener;
    }

    default void opened(SoftQueuePair queuePair) {}

    default void closed(SoftQueuePair queuePair) {}

    /** No lock of a group is held. */
    default void closing(SoftMemoryRegion region) {}

    default void beforeCalling(InetSocketAddress peer) throws Fault {}

    /** The passive side has accepted, and the active side has not yet sent its RTU or RTR. */
    default void beforeReady(InetSocketAddress peer) throws Fault {}

    /** The send queue has taken the request with this number, and has not begun it. */
    default void posted(SoftQueuePair queuePair, long number) {}

    /** The send queue has taken a batch, or has had no room for it. */
    default void rung(SoftQueuePair queuePair, boolean taken) {}

    /** Polling has given the request's buffers back to the program. */
    default void returned(SoftQueuePair queuePair, long number) {}

    /** A message has just taken a receive. Returns whether that is to have lost its memory. */
    default boolean spoilsReceive(SoftQueuePair queuePair) {
        return false;
    }
}
