package dev.verbena.ibverbs.control;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * Destroys a native object once its owner has closed it and nothing else uses it. The last release calls the driver, so
 * release with no lock held.
 */
public final class RefCount {
    private final AtomicInteger count = new AtomicInteger(1);
    private final Runnable destroy;

    /** Starts with the owner's reference. */
    public RefCount(Runnable destroy) {
        this.destroy = destroy;
    }

    /** The caller must know that the count is not zero. */
    public void retain() {
        count.incrementAndGet();
    }

    /** Returns false, and takes no reference, if the object has been destroyed. */
    public boolean tryRetain() {
        return count.getAndUpdate(current -> current == 0 ? 0 : current + 1) > 0;
    }

    public void release() {
        if (count.decrementAndGet() == 0) {
            destroy.run();
        }
    }
}
