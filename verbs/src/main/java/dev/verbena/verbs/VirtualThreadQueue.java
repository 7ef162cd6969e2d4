package dev.verbena.verbs;

import dev.verbena.verbs.progress.Poller;
import dev.verbena.verbs.sync.ProgressLock;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Makes the virtual threads that wait for the same thing, such as the next message, wait one at a time and in order. A
 * {@link Poller} wakes all its waiters at each completion, which would cost too much with thousands of them.
 *
 * <p>Platform threads pass straight through, since they must never wait for a virtual thread that has no carrier.
 */
final class VirtualThreadQueue {
    private final ProgressLock lock;
    private final ReentrantLock head = new ReentrantLock(true);

    VirtualThreadQueue(ProgressLock lock) {
        this.lock = lock;
    }

    /**
     * Waits until this thread is at the head of the queue or the time is up, and releases the lock meanwhile.
     * {@link #leave} must follow either way.
     *
     * @return the nanoseconds that are left, or 0 or less if the time is up
     */
    long enter(long timeout) throws InterruptedException {
        if (!Thread.currentThread().isVirtual() || (!head.hasQueuedThreads() && head.tryLock())) {
            return timeout;
        }
        long start = System.nanoTime();
        int holds = lock.unlockFully();
        try {
            return head.tryLock(timeout, TimeUnit.NANOSECONDS) ? timeout - (System.nanoTime() - start) : 0;
        } finally {
            lock.relock(holds);
        }
    }

    void leave() {
        if (head.isHeldByCurrentThread()) {
            head.unlock();
        }
    }
}
