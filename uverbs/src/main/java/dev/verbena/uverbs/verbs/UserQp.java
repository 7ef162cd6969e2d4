package dev.verbena.uverbs.verbs;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.verbena.soft.ib.IbCq;
import dev.verbena.soft.ib.IbException;
import dev.verbena.soft.ib.IbPd;
import dev.verbena.soft.ib.IbQp;
import dev.verbena.soft.ib.IbQpCap;
import dev.verbena.soft.ib.IbQpInitAttr;
import dev.verbena.soft.ib.IbQpState;
import dev.verbena.soft.ib.IbQpType;
import dev.verbena.soft.ib.IbSrq;
import dev.verbena.uverbs.abi.RdmaUserRxe.RxeCreateQpResp;
import dev.verbena.uverbs.abi.RdmaUserRxe.Sge;
import dev.verbena.uverbs.ipc.DeviceFile;
import dev.verbena.uverbs.linux.ErrnoException;
import dev.verbena.uverbs.verbs.event.EventSource;
import dev.verbena.uverbs.verbs.ring.ReceiveRing;
import dev.verbena.uverbs.verbs.ring.SendRing;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/** A program's queue pair, with its rings, the state of its doorbell and its events. */
final class UserQp {
    /** What CREATE_QP asks for. The sizes have been checked. */
    record Settings(
            IbPd pd,
            IbQpType type,
            IbCq sendCq,
            IbCq recvCq,
            @Nullable IbSrq srq,
            IbQpCap cap,
            boolean signalAll,
            long userHandle) {}

    private final MemorySegment doorbell;

    /** Strict mode has to see a request's buffers before the program's post returns. */
    private final boolean postsWait;

    private final EventSource events;
    private final SendRing sendRing;
    private final @Nullable ReceiveRing receiveRing;
    private final IbQp qp;
    private @Nullable DoorbellPoller poller;
    private int eventsRead;

    UserQp(Context context, int handle, Settings settings) throws ErrnoException, IbException {
        IbQpCap asked = settings.cap;
        postsWait = context.reporter != null && context.reporter.strict();
        doorbell = context.rings.memory().asSlice(handle, 1);
        events = context.events.newSource(settings.userHandle);
        int sendSge = Math.max(asked.maxSendSge(), Math.ceilDiv(asked.maxInlineData(), Sge.STRUCT.size()));
        sendRing = new SendRing(
                context.rings, asked.maxSendWr(), sendSge, settings.type == IbQpType.UD ? context::findAh : null);
        ReceiveRing receives = null;
        try {
            if (settings.srq == null) {
                receives = new ReceiveRing(context.rings, asked.maxRecvWr(), asked.maxRecvSge());
            }
            qp = settings.pd.createQp(initAttr(settings, receives));
        } catch (ErrnoException | IbException e) {
            freeRings(receives);
            throw e;
        }
        receiveRing = receives;
        resetDoorbell(IbQpState.RESET);
    }

    private IbQpInitAttr initAttr(Settings settings, @Nullable ReceiveRing receives) {
        IbQpCap cap = new IbQpCap(
                sendRing.capacity(),
                receives == null ? 0 : receives.capacity(),
                sendRing.maxSge(),
                receives == null ? 0 : receives.maxSge(),
                sendRing.maxInline());
        return new IbQpInitAttr(
                settings.type,
                settings.sendCq,
                settings.recvCq,
                settings.srq,
                cap,
                settings.signalAll,
                sendRing,
                receives,
                events::raise,
                this::resetDoorbell);
    }

    IbQp qp() {
        return qp;
    }

    void describeRings(MemorySegment driverResponse) {
        sendRing.describe(RxeCreateQpResp.SQ_MI.slice(driverResponse));
        if (receiveRing != null) {
            receiveRing.describe(RxeCreateQpResp.RQ_MI.slice(driverResponse));
        }
    }

    /** A doorbell that the program does not wait for. It stays rung if the poller takes the queue pair. */
    void onDoorbell(DoorbellPoller poller) {
        this.poller = poller;
        if (qp.state() == IbQpState.RTS && poller.offer(this)) {
            takeRequests();
        } else {
            ringDoorbell();
        }
    }

    /** Returns whether there were any. */
    boolean takeRequests() {
        return qp.state() == IbQpState.RTS && sendRing.hasUntaken() && qp.ringDoorbell();
    }

    /** Returns false if the queue pair is not yet ready to send. */
    boolean ringDoorbell() {
        resetDoorbell(qp.state());
        return qp.ringDoorbell();
    }

    /** Drops the requests of a post that has failed. rxe would keep them, and send them once it could. */
    void dropUnsentRequests() {
        sendRing.reset();
    }

    /** Before RTS a post fails, so the program has to wait for our answer. */
    private void resetDoorbell(IbQpState state) {
        boolean canFail = state == IbQpState.RESET || state == IbQpState.INIT || state == IbQpState.RTR;
        doorbell.set(JAVA_BYTE, 0, canFail || postsWait ? DeviceFile.Uverbs.MUST_CALL : DeviceFile.Uverbs.IDLE);
        // A program that still sees RUNG sends no message, so we must see its requests when we next read the ring.
        VarHandle.fullFence();
    }

    void destroy() {
        if (poller != null) {
            poller.remove(this);
        }
        qp.destroy();
        resetDoorbell(IbQpState.RESET);
        freeRings(receiveRing);
        eventsRead = events.finish();
    }

    private void freeRings(@Nullable ReceiveRing receives) {
        sendRing.free();
        if (receives != null) {
            receives.free();
        }
    }

    /** It is known once the queue pair has been destroyed. */
    int eventsRead() {
        return eventsRead;
    }
}
