package dev.verbena.verbs.spi;

import dev.verbena.verbs.AsyncEvent;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairOptions;
import java.util.ArrayList;
import java.util.List;

/** Decides which counters and events apply when a queue pair enters the error state, so that all providers agree. */
public record Ending(QueuePair.State before, Failure failure) {
    /** Whether an event of this kind only repeats a failure that an earlier event reported. */
    public static boolean isEcho(AsyncEvent.Kind kind) {
        return kind == AsyncEvent.Kind.DISCONNECTED || kind == AsyncEvent.Kind.QP_LAST_WQE_REACHED;
    }

    public boolean isFailedConnect() {
        return before == QueuePair.State.CONNECTING;
    }

    public boolean isFault() {
        return !isFailedConnect() && failure.cause() != Cause.DISCONNECTED;
    }

    /** The events to raise, in order. */
    public List<AsyncEvent.Kind> events(AsyncEvent.Kind ofFault, QueuePairOptions options) {
        List<AsyncEvent.Kind> events = new ArrayList<>();
        if (isFailedConnect()) {
            events.add(AsyncEvent.Kind.CONNECT_ERROR);
        } else if (isFault()) {
            events.add(ofFault);
        }
        if (options.sharedReceiveQueue().isPresent()) {
            events.add(AsyncEvent.Kind.QP_LAST_WQE_REACHED);
        }
        if (before == QueuePair.State.READY_TO_SEND && options.queueKey().isEmpty()) {
            events.add(AsyncEvent.Kind.DISCONNECTED);
        }
        return events;
    }
}
