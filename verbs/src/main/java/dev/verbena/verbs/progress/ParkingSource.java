package dev.verbena.verbs.progress;

import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The source of a thread that waits for nothing but RDMA. It is never ready, and sleeps by parking. */
public final class ParkingSource implements ExternalEventSource {
    private volatile @Nullable Thread sleeper;

    /** The thread's permit is not enough, since any other wait of the thread may use it up. */
    private volatile boolean woken;

    private boolean inBulkTransfer;

    /** Only the waiting thread calls this. */
    public void setInBulkTransfer(boolean bulk) {
        inBulkTransfer = bulk;
    }

    @Override
    public boolean isInBulkTransfer() {
        return inBulkTransfer;
    }

    @Override
    public boolean poll(long now) {
        return false;
    }

    @Override
    public boolean sleep(long nanos) {
        sleeper = Thread.currentThread();
        if (!woken) {
            LockSupport.parkNanos(this, nanos);
        }
        sleeper = null;
        woken = false;
        return false;
    }

    @Override
    public void wakeUp() {
        woken = true;
        LockSupport.unpark(sleeper);
    }
}
