package dev.verbena.soft.loop;

import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.support.Failures;
import dev.verbena.verbs.sync.LockCondition;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;
import org.jspecify.annotations.Nullable;

/**
 * A queue that the application takes from with a blocking call, such as a listener's connection requests. {@link #take}
 * and {@link #arm} take the group's lock, and the other methods need it held.
 */
public final class WaitQueue<T> {
    private final ProgressGroup group;
    private final String owner;
    private final LockCondition arrived;
    private final SequencedSet<T> items = new LinkedHashSet<>();
    private @Nullable Runnable waker;
    private boolean closed;

    /** {@code owner} is named in the error when a wait finds the queue closed. */
    public WaitQueue(ProgressGroup group, String owner) {
        this.group = group;
        this.owner = owner;
        arrived = group.newCondition();
    }

    public void add(T item) {
        items.add(item);
        wakeWaiters();
    }

    public void remove(T item) {
        items.remove(item);
    }

    public int size() {
        return items.size();
    }

    public boolean isClosed() {
        return closed;
    }

    /** The oldest item, or null if none came in time. */
    public @Nullable T take(long timeout) throws RdmaException, InterruptedException {
        long deadline = group.now() + timeout;
        group.sendHeldPosts();
        group.lock();
        try {
            while (items.isEmpty() && !closed && group.now() < deadline) {
                group.await(arrived, deadline);
            }
            if (closed) {
                throw Failures.closed(owner);
            }
            return items.isEmpty() ? null : items.removeFirst();
        } finally {
            group.unlock();
        }
    }

    /** Asks for one call of the waker, and returns false if {@link #take} would not wait now. */
    public boolean arm(Runnable waker) {
        group.lock();
        try {
            this.waker = waker;
            return items.isEmpty() && !closed;
        } finally {
            group.unlock();
        }
    }

    private void wakeWaiters() {
        group.signalAll(arrived);
        Runnable armed = waker;
        if (armed != null) {
            waker = null;
            group.wake(armed);
        }
    }

    /** Ends all waits, and returns what was never taken. */
    public List<T> close() {
        closed = true;
        wakeWaiters();
        return List.copyOf(items);
    }
}
