package dev.verbena.ibverbs.event;

import dev.verbena.verbs.Failure;

/**
 * Receives the events of a native object, on the event thread. An event may still arrive after the object is closed.
 */
public interface EventHandler {
    /**
     * Handles an asynchronous event.
     *
     * @param type an {@code ibv_event_type}
     */
    default void onAsyncEvent(int type) {}

    default void onCompletionEvent() {}

    default void onCmEvent(RdmaCmEvent event) {}

    default void onDeadline() {}

    /** An event was lost, or the device has failed. The object must fail, so that nobody waits on it for ever. */
    void onFailure(Failure failure);
}
