package dev.verbena.soft.engine;

import dev.verbena.soft.loop.Counter;
import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.soft.loop.WaitQueue;
import dev.verbena.verbs.AsyncEvent;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.spi.ConnectionRequestHandle;
import dev.verbena.verbs.spi.EventSink;
import dev.verbena.verbs.spi.ListenerHandle;
import org.jspecify.annotations.Nullable;

/**
 * The application's side of a listener, for every software transport. It queues connection requests, and reports those
 * that are dropped.
 */
public abstract class SoftListener<C extends ConnectionRequestHandle> implements ListenerHandle {
    protected final WaitQueue<C> untaken;

    private final Listener owner;
    private final ProgressGroup group;
    private final EventSink events;

    protected SoftListener(Listener owner, ProgressGroup group, EventSink events) {
        this.owner = owner;
        this.group = group;
        this.events = events;
        untaken = new WaitQueue<>(group, "listener");
    }

    public final void onDropped(Failure failure) {
        group.counters().increment(Counter.CALLERS_DROPPED);
        if (!untaken.isClosed()) {
            events.raise(AsyncEvent.Kind.CONNECT_ERROR, owner, failure);
        }
    }

    @Override
    public final @Nullable ConnectionRequestHandle take(long timeout) throws RdmaException, InterruptedException {
        return untaken.take(timeout);
    }

    @Override
    public final boolean arm(Runnable waker) {
        return untaken.arm(waker);
    }
}
