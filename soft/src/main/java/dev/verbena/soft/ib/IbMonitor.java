package dev.verbena.soft.ib;

import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Status;
import org.jspecify.annotations.Nullable;

/** Watches a device's requests and faults, and may make some fail. No method may call a verb that changes anything. */
public interface IbMonitor {
    /**
     * A queue pair has failed, and is about to flush. A step to ERR that the program asked for is not a fault.
     *
     * @param request the send request or receive at fault, if there is one
     */
    default void onFault(IbQp qp, Failure failure, @Nullable IbWr request) {}

    /**
     * A send request has been taken from its ring. The object stays as it is until {@link #onSendDone}.
     *
     * @return null, or the status with which it fails unsent once the earlier requests have completed
     */
    default @Nullable Status onSend(IbQp qp, IbSendWr request) {
        return null;
    }

    /** A request that {@link #onSend} saw has ended, signalled or not. The program cannot know that yet. */
    default void onSendDone(IbQp qp, IbSendWr request, Status status) {}

    /** The peer had no receive for this request, which is the oldest of its queue pair. It will be sent again. */
    default void onRnrNak(IbQp qp, IbSendWr request) {}

    /** The device is about to write to a region. */
    default void beforeWrite(IbMr mr, long offset, int bytes) {}

    /** A valid registration is about to be made, unless this throws. */
    default void beforeRegMr(IbPd pd, long addr, long length) throws IbException {}

    /** The region can still be read. */
    default void beforeDeregMr(IbMr mr) {}

    /** The queue pair has gone from RESET to INIT. */
    default void onQpInit(IbQp qp) {}

    /** The queue pair is about to be reset or destroyed, which drops its requests with no completion. */
    default void onQpDiscarded(IbQp qp) {}
}
