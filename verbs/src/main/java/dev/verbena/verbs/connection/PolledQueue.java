package dev.verbena.verbs.connection;

import dev.verbena.verbs.CompletionChannel;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.progress.Poller;
import dev.verbena.verbs.sync.ProgressLock;
import org.jspecify.annotations.Nullable;

/**
 * One completion queue of a connection, and who waits on it. A plain connection has two, so that a thread which waits for a
 * message is not woken by each Send. With flow control it has one, since a Send also waits for credits. Every method needs
 * the lock.
 */
final class PolledQueue {
    final Poller poller;
    final BlockingWaiters waiters;
    private final CompletionQueue queue;
    private CompletionChannel.@Nullable Registration registration;
    private boolean watched;

    /** The calls that the completion thread must see to their end. */
    private int backgroundWork;

    PolledQueue(ProgressLock lock, CompletionQueue queue, int batch, Poller.Handler handler, Runnable flush) {
        this.queue = queue;
        poller = new Poller(lock, batch, handler);
        poller.setQueue(queue);
        waiters = new BlockingWaiters(lock, poller, flush);
    }

    boolean hasBackgroundWork() {
        return backgroundWork > 0;
    }

    boolean isWatched() {
        return watched;
    }

    void onBackgroundWorkBegun(CompletionThread thread, Runnable action) {
        backgroundWork++;
        if (!watched) {
            watched = true;
            if (registration == null) {
                registration = thread.register(queue, action);
            } else {
                registration.resume();
            }
        }
    }

    /** The thread goes on watching, and so spinning, since another future is likely to follow. */
    void onBackgroundWorkEnded() {
        backgroundWork--;
    }

    void stopWatchingIfIdle() {
        if (watched && backgroundWork == 0 && registration != null) {
            watched = false;
            registration.pause();
        }
    }

    /** The queue is closed, and would stay ready. */
    void endWatching() {
        watched = false;
        if (registration != null) {
            registration.close();
            registration = null;
        }
    }
}
