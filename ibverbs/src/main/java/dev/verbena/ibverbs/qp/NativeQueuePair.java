package dev.verbena.ibverbs.qp;

import dev.verbena.ibverbs.cm.RdmaCmId;
import dev.verbena.ibverbs.control.RefCount;
import dev.verbena.ibverbs.device.IbvPort;
import dev.verbena.ibverbs.event.EventHandler;
import dev.verbena.ibverbs.event.EventThread;
import dev.verbena.ibverbs.ffi.ErrnoException;
import dev.verbena.ibverbs.ffi.Libc;
import dev.verbena.ibverbs.ffi.NativeLibrary;
import dev.verbena.ibverbs.ffi.Verbs;
import dev.verbena.ibverbs.ffi.Verbs.QpAttr;
import dev.verbena.ibverbs.ffi.Verbs.QpInitAttr;
import dev.verbena.ibverbs.wq.IbvSharedReceiveQueue;
import dev.verbena.verbs.Capability;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.QueuePairAttributes;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.Retries;
import dev.verbena.verbs.support.InfinibandCodes;
import dev.verbena.verbs.sync.ProgressLock;
import java.lang.foreign.Arena;
import java.util.List;
import java.util.OptionalInt;

/**
 * An {@code ibv_qp}, and the calls of {@code ibv_modify_qp} that take it from state to state. They are commands to the
 * adapter's firmware, so none is made under the group's lock.
 */
final class NativeQueuePair {
    /** Fills in an {@code ibv_qp_attr}, and returns the mask of the attributes that it has set. */
    private interface AttributeWriter<E extends Exception> {
        int fill(Arena arena, long attributes) throws ErrnoException, E;
    }

    private final IbvPort port;
    private final EventThread eventThread;
    private final QueuePairOptions options;

    /** Orders the calls of {@code ibv_modify_qp}, and keeps {@code ibv_destroy_qp} behind them. */
    private final ProgressLock lock = new ProgressLock();

    private List<RefCount> parents = List.of();
    private long token;
    private long qp;
    private int number;
    private boolean stopped;
    private boolean hasBeenReadyToReceive;

    NativeQueuePair(IbvPort port, EventThread eventThread, QueuePairOptions options) {
        this.port = port;
        this.eventThread = eventThread;
        this.options = options;
    }

    /** Creates the {@code ibv_qp} in the state INIT. */
    void create(QueuePairSetup setup, EventHandler asyncEvents) throws RdmaException {
        long sendCq = setup.sendCq().pointer();
        long receiveCq = setup.receiveCq().pointer();
        IbvSharedReceiveQueue shared = setup.srq();
        long srq = shared == null ? 0 : shared.pointer();
        int pkeyIndex = port.pkeyIndex();
        token = eventThread.register(asyncEvents);
        try (Arena arena = Arena.ofConfined()) {
            long attributes = QpInitAttr.STRUCT.allocate(arena);
            QpInitAttr.QP_CONTEXT.set(attributes, token);
            QpInitAttr.SEND_CQ.set(attributes, sendCq);
            QpInitAttr.RECV_CQ.set(attributes, receiveCq);
            QpInitAttr.SRQ.set(attributes, srq);
            QpInitAttr.MAX_SEND_WR.set(attributes, options.sendDepth());
            QpInitAttr.MAX_RECV_WR.set(attributes, srq != 0 ? 0 : Math.max(1, options.receiveDepth()));
            QpInitAttr.MAX_SEND_SGE.set(attributes, options.gatherEntries());
            QpInitAttr.MAX_RECV_SGE.set(attributes, srq != 0 ? 0 : options.scatterEntries());
            QpInitAttr.MAX_INLINE_DATA.set(attributes, options.inlineBytes());
            QpInitAttr.QP_TYPE.set(attributes, options.queueKey().isPresent() ? Verbs.IBV_QPT_UD : Verbs.IBV_QPT_RC);
            qp = NativeLibrary.IBVERBS.callForPointer(
                    "ibv_create_qp", setup.domain().pointer(), attributes);
            number = Verbs.Qp.QP_NUM.getInt(qp);
            initialize(pkeyIndex);
        } catch (ErrnoException e) {
            destroy();
            throw creationFailed(e);
        }
        parents = setup.parents();
        parents.forEach(RefCount::retain);
    }

    private RdmaException creationFailed(ErrnoException error) {
        String summary = "Making a queue pair for " + options.sendDepth() + " requests of " + options.gatherEntries()
                + " entries or " + options.inlineBytes() + " inline bytes, and " + options.receiveDepth()
                + " receives failed";
        Failure failure = error.failure(summary, Cause.RESOURCE_LIMIT);
        if (error.errno() == Libc.EINVAL) {
            failure = failure.withAdvice(
                    "Check the send depth, the gather entries and the inline bytes: an adapter may not"
                            + " allow the largest of each together.");
        }
        return failure.toException();
    }

    /** Valid under the group's lock, as long as the queue pair is not failing. */
    long pointer() {
        return qp;
    }

    /** It never changes once the queue pair is created, so it needs no lock. */
    int number() {
        return number;
    }

    /** Only for the thread that has called {@link #modifyToError}. */
    boolean hasBeenReadyToReceive() {
        return hasBeenReadyToReceive;
    }

    private void initialize(int pkeyIndex) throws ErrnoException {
        OptionalInt queueKey = options.queueKey();
        modify(Verbs.IBV_QPS_INIT, (_, attributes) -> {
            QpAttr.PORT_NUM.set(attributes, port.number());
            QpAttr.PKEY_INDEX.set(attributes, pkeyIndex);
            QpAttr.QKEY.set(attributes, queueKey.orElse(0));
            return Verbs.IBV_QP_PORT
                    | (port.isIwarp() ? 0 : Verbs.IBV_QP_PKEY_INDEX)
                    | (queueKey.isPresent() ? Verbs.IBV_QP_QKEY : allowRemoteAccess(attributes));
        });
    }

    /** The last step of creating a queue pair for datagrams, which needs no peer. */
    void modifyToRtsForDatagrams() throws RdmaException {
        try {
            modify(Verbs.IBV_QPS_RTR, (_, _) -> 0);
            modify(Verbs.IBV_QPS_RTS, (_, _) -> Verbs.IBV_QP_SQ_PSN);
        } catch (ErrnoException e) {
            throw creationFailed(e);
        }
    }

    /** The queue pair allows every remote access. The rights of regions and grants limit what a peer may do. */
    private int allowRemoteAccess(long attributes) {
        int atomics = port.has(Capability.ATOMICS) ? Verbs.IBV_ACCESS_REMOTE_ATOMIC : 0;
        QpAttr.QP_ACCESS_FLAGS.set(attributes, Verbs.IBV_ACCESS_REMOTE_READ | Verbs.IBV_ACCESS_REMOTE_WRITE | atomics);
        return Verbs.IBV_QP_ACCESS_FLAGS;
    }

    /** Goes to RTS on the path that the RDMA CM has found. On iWARP, the kernel does that itself. */
    void modifyToRts(RdmaCmId id, int outboundReadDepth, int inboundReadDepth) throws ErrnoException {
        if (!port.isIwarp()) {
            modify(
                    Verbs.IBV_QPS_INIT,
                    (arena, attributes) -> id.initQpAttr(arena, attributes) | allowRemoteAccess(attributes));
            modify(Verbs.IBV_QPS_RTR, (arena, attributes) -> {
                int mask = id.initQpAttr(arena, attributes);
                port.writeClassOfService(QpAttr.AH_ATTR.addressIn(attributes));
                return mask | setResponderAttributes(attributes, inboundReadDepth);
            });
            modify(
                    Verbs.IBV_QPS_RTS,
                    (arena, attributes) ->
                            id.initQpAttr(arena, attributes) | setRequesterAttributes(attributes, outboundReadDepth));
        }
    }

    void modifyToRtr(QueuePairAttributes given) throws ErrnoException, RdmaException {
        modify(Verbs.IBV_QPS_RTR, (_, attributes) -> {
            port.writeAhAttr(
                    QpAttr.AH_ATTR.addressIn(attributes), given.remotePort().orElseThrow(), false);
            QpAttr.PATH_MTU.set(
                    attributes, InfinibandCodes.mtuCode(given.pathMtu().orElse(port.activeMtu())));
            QpAttr.DEST_QP_NUM.set(attributes, given.remoteQueuePair().orElseThrow());
            QpAttr.RQ_PSN.set(attributes, given.receiveSequence().orElseThrow());
            return Verbs.IBV_QP_AV
                    | Verbs.IBV_QP_PATH_MTU
                    | Verbs.IBV_QP_DEST_QPN
                    | Verbs.IBV_QP_RQ_PSN
                    | setResponderAttributes(attributes, options.inboundReadDepth());
        });
    }

    void modifyToRts(QueuePairAttributes given) throws ErrnoException {
        modify(Verbs.IBV_QPS_RTS, (_, attributes) -> {
            QpAttr.SQ_PSN.set(attributes, given.sendSequence().orElseThrow());
            return Verbs.IBV_QP_SQ_PSN | setRequesterAttributes(attributes, options.outboundReadDepth());
        });
    }

    private int setResponderAttributes(long attributes, int inboundReadDepth) {
        // We must hold at least as many as the peer may send, and send at most as many as it holds.
        boolean roundUp = port.quirks().roundsReadDepthsToPowersOfTwo() && Integer.bitCount(inboundReadDepth) > 1;
        QpAttr.MAX_DEST_RD_ATOMIC.set(
                attributes, roundUp ? 2L * Integer.highestOneBit(inboundReadDepth) : inboundReadDepth);
        QpAttr.MIN_RNR_TIMER.set(
                attributes, InfinibandCodes.notReadyCode(options.retries().notReadyDelay()));
        return Verbs.IBV_QP_MAX_DEST_RD_ATOMIC | Verbs.IBV_QP_MIN_RNR_TIMER;
    }

    private int setRequesterAttributes(long attributes, int outboundReadDepth) {
        Retries retries = options.retries();
        boolean roundDown = port.quirks().roundsReadDepthsToPowersOfTwo();
        QpAttr.MAX_RD_ATOMIC.set(attributes, roundDown ? Integer.highestOneBit(outboundReadDepth) : outboundReadDepth);
        QpAttr.TIMEOUT.set(attributes, InfinibandCodes.timeoutCode(retries.ackTimeout()));
        QpAttr.RETRY_CNT.set(attributes, retries.timeouts());
        QpAttr.RNR_RETRY.set(attributes, retries.notReady());
        return Verbs.IBV_QP_MAX_QP_RD_ATOMIC | Verbs.IBV_QP_TIMEOUT | Verbs.IBV_QP_RETRY_CNT | Verbs.IBV_QP_RNR_RETRY;
    }

    /** Returns false if the driver refuses, because the queue pair is closing by itself or the device has gone. */
    boolean modifyToError() {
        try (var _ = lock.hold()) {
            modify(Verbs.IBV_QPS_ERR, (_, _) -> 0);
            return true;
        } catch (ErrnoException e) {
            return false;
        }
    }

    private <E extends Exception> void modify(int state, AttributeWriter<E> writer) throws ErrnoException, E {
        try (var _ = lock.hold();
                Arena arena = Arena.ofConfined()) {
            if (stopped) {
                throw new ErrnoException("ibv_modify_qp", Libc.EINVAL);
            }
            stopped = state == Verbs.IBV_QPS_ERR;
            hasBeenReadyToReceive |= state == Verbs.IBV_QPS_RTR;
            long attributes = QpAttr.STRUCT.allocate(arena);
            QpAttr.QP_STATE.set(attributes, state);
            NativeLibrary.IBVERBS.callChecked(
                    "ibv_modify_qp", qp, attributes, Verbs.IBV_QP_STATE | writer.fill(arena, attributes));
        }
    }

    void destroy() {
        try (var _ = lock.hold()) {
            stopped = true;
        }
        eventThread.unregister(token);
        if (qp != 0) {
            NativeLibrary.IBVERBS.call("ibv_destroy_qp", qp);
        }
    }

    /** Lets the domain, the queues and the device be destroyed, if they have been closed. */
    void releaseParents() {
        parents.forEach(RefCount::release);
    }
}
