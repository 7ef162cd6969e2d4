package dev.verbena.soft.ib;

import dev.verbena.soft.engine.CompletionSink;
import dev.verbena.soft.engine.QueuePairContext;
import dev.verbena.soft.engine.SendQueue;
import dev.verbena.soft.memory.AccessViolation;
import dev.verbena.soft.roce.wire.Psn;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.Status;
import dev.verbena.verbs.queue.Fault;
import dev.verbena.verbs.queue.WorkQueue;
import dev.verbena.verbs.spi.Completion;
import dev.verbena.verbs.spi.WorkRequest;
import dev.verbena.verbs.support.Failures;
import org.jspecify.annotations.Nullable;

/**
 * Checks a program's send requests, puts them in the engine's queue, and turns their results into work completions. A
 * request that is refused becomes a local one that fails, so the transport completes the earlier ones first.
 */
final class IbSendQueue implements CompletionSink {
    /** The engine's request, and the program's that it was made from. */
    private static final class Slot {
        final IbSendWr posted;
        final WorkRequest request;

        @Nullable
        Fault refusal;

        Slot(IbQpCap cap) {
            posted = new IbSendWr(cap.maxSendSge(), cap.maxInlineData());
            request = new WorkRequest(cap.maxSendSge(), cap.maxInlineData());
        }
    }

    private final IbQp qp;
    private final IbQpInitAttr init;
    private final IbRemoteKeys keys;
    private final SendQueue queue;
    private final @Nullable Slot[] slots;
    private final Completion unused = new Completion();
    private final IbWc completion = new IbWc();

    IbSendQueue(IbQp qp, QueuePairContext context, IbRemoteKeys keys) {
        this.qp = qp;
        this.keys = keys;
        init = qp.initAttr();
        slots = new Slot[Math.max(1, init.cap().maxSendWr())];
        queue = new SendQueue(context, this, slots.length);
    }

    /** About how much of the heap a queue of this size takes, once each slot has been used. */
    static long heapBytes(IbQpCap cap) {
        return cap.maxSendWr() * (400L + 40L * cap.maxSendSge() + 2L * cap.maxInlineData());
    }

    SendQueue queue() {
        return queue;
    }

    IbSendWr postedAs(long number) {
        return slotOf(number).posted;
    }

    private Slot slotOf(long number) {
        int index = (int) (number % slots.length);
        Slot slot = slots[index];
        if (slot == null) {
            slot = new Slot(init.cap());
            slots[index] = slot;
        }
        return slot;
    }

    /** Takes the requests that wait in the ring. */
    void takeAll() {
        while (queue.posted() - queue.completed() < slots.length) {
            long number = queue.posted();
            Slot slot = slotOf(number);
            slot.posted.clear();
            if (!init.sendRing().take(slot.posted)) {
                return;
            }
            queue.post(slot.request);
            Status injected = qp.pd().device().monitor().onSend(qp, slot.posted);
            try {
                translate(number, slot.posted, slot.request);
                slot.refusal = injected == null
                        ? null
                        : queue.requestFault(number, injected, injected.cause(), "This fault was injected.");
            } catch (Fault e) {
                slot.refusal = e;
            }
            if (slot.refusal != null) {
                slot.request.reset(Opcode.GRANT, slot.posted.wrId);
            }
        }
    }

    private void translate(long number, IbSendWr posted, WorkRequest request) throws Fault {
        Opcode opcode = opcodeOf(posted.opcode);
        request.reset(opcode == null ? Opcode.SEND : opcode, posted.wrId);
        if (posted.malformed != null) {
            throw malformed(number, posted.malformed);
        }
        if (opcode == null || !isCarried(posted.opcode)) {
            throw malformed(
                    number, "A queue pair of type %s has no opcode %d.".formatted(init.qpType(), posted.opcode));
        }
        request.signalled = init.sqSigAll() || (posted.sendFlags & IbSendWr.SIGNALED) != 0;
        request.fenced = (posted.sendFlags & IbSendWr.FENCE) != 0;
        request.hasImmediate = posted.opcode == IbSendWr.SEND_WITH_IMM || posted.opcode == IbSendWr.RDMA_WRITE_WITH_IMM;
        request.solicited =
                (posted.sendFlags & IbSendWr.SOLICITED) != 0 && (opcode == Opcode.SEND || request.hasImmediate);
        request.immediate = posted.immData;
        request.invalidates = posted.opcode == IbSendWr.SEND_WITH_INV;
        request.remoteAddress = posted.remoteAddr;
        request.remoteKey = request.invalidates ? posted.invalidateRkey : posted.rkey;
        request.operand = posted.compareAdd;
        request.swap = posted.swap;
        switch (opcode) {
            case SEND, WRITE -> addPayload(number, posted, request);
            case READ -> addEntries(number, posted, request, Long.MAX_VALUE);
            case FETCH_ADD, COMPARE_SWAP -> addEntries(number, posted, request, Long.BYTES);
            default -> {}
        }
        checkLength(number, request);
        if (init.qpType() == IbQpType.UD) {
            address(number, posted, request);
        }
    }

    private static @Nullable Opcode opcodeOf(int opcode) {
        return switch (opcode) {
            case IbSendWr.SEND, IbSendWr.SEND_WITH_IMM, IbSendWr.SEND_WITH_INV -> Opcode.SEND;
            case IbSendWr.RDMA_WRITE, IbSendWr.RDMA_WRITE_WITH_IMM, IbSendWr.ATOMIC_WRITE -> Opcode.WRITE;
            case IbSendWr.RDMA_READ -> Opcode.READ;
            case IbSendWr.ATOMIC_CMP_AND_SWP -> Opcode.COMPARE_SWAP;
            case IbSendWr.ATOMIC_FETCH_AND_ADD -> Opcode.FETCH_ADD;
            case IbSendWr.BIND_MW -> Opcode.GRANT;
            case IbSendWr.LOCAL_INV -> Opcode.REVOKE;
            default -> null;
        };
    }

    private boolean isCarried(int opcode) {
        return switch (opcode) {
            case IbSendWr.SEND, IbSendWr.SEND_WITH_IMM -> true;
            case IbSendWr.RDMA_WRITE, IbSendWr.RDMA_WRITE_WITH_IMM, IbSendWr.BIND_MW, IbSendWr.LOCAL_INV ->
                init.qpType() != IbQpType.UD;
            default -> init.qpType() == IbQpType.RC;
        };
    }

    private void addPayload(long number, IbSendWr posted, WorkRequest request) throws Fault {
        if (posted.opcode == IbSendWr.ATOMIC_WRITE) {
            request.atomicWrite = true;
            request.length = Long.BYTES;
            request.swap = 0;
            for (int index = 0; index < Long.BYTES; index++) {
                request.swap = request.swap << Byte.SIZE | Byte.toUnsignedLong(posted.inlineData[index]);
            }
        } else if ((posted.sendFlags & IbSendWr.INLINE) == 0) {
            addEntries(number, posted, request, Long.MAX_VALUE);
        } else if (posted.inlineLength < 0 || posted.inlineLength > request.inlineData.length) {
            throw malformed(
                    number, "It has more inline data than the queue pair's " + request.inlineData.length + " bytes.");
        } else {
            request.inline = true;
            request.length = posted.inlineLength;
            System.arraycopy(posted.inlineData, 0, request.inlineData, 0, posted.inlineLength);
        }
    }

    private void addEntries(long number, IbSendWr posted, WorkRequest request, long mostBytes) throws Fault {
        boolean writes = request.opcode != Opcode.SEND && request.opcode != Opcode.WRITE;
        if (writes && posted.inlineLength > 0) {
            throw malformed(number, "It has IBV_SEND_INLINE, which is only for Sends and Writes.");
        }
        for (int sge = 0; sge < posted.numSge(); sge++) {
            long bytes = Math.min(posted.length(sge), mostBytes - request.length);
            String problem = bytes == 0 ? null : qp.pd().resolve(posted, sge, bytes, writes, request);
            if (problem != null) {
                throw queue.requestFault(number, Status.LOC_PROT_ERR, Cause.BAD_LOCAL_BUFFER, problem);
            }
        }
    }

    private void checkLength(long number, WorkRequest request) throws Fault {
        boolean atomic = request.opcode == Opcode.FETCH_ADD || request.opcode == Opcode.COMPARE_SWAP;
        long most = init.qpType() == IbQpType.UD ? qp.pd().device().activeMtu() : IbDevice.MAX_MSG_SIZE;
        if (atomic ? request.length < Long.BYTES : request.length > most) {
            String fact = "It has " + Failures.bytes(request.length)
                    + (atomic ? ", and an atomic needs 8." : ", and a message has at most " + most + ".");
            throw queue.requestFault(
                    number, Status.LOC_LEN_ERR, atomic ? Cause.MALFORMED_WORK_REQUEST : Cause.MESSAGE_TOO_LONG, fact);
        }
    }

    private void address(long number, IbSendWr posted, WorkRequest request) throws Fault {
        if (posted.ah == null || !posted.ah.isUsableIn(qp.pd())) {
            throw malformed(
                    number, "Its address handle was destroyed, or is not in the queue pair's protection domain.");
        }
        request.route = posted.ah.route();
        request.remoteQueuePair = posted.remoteQpn & Psn.MASK;
        request.remoteKey = posted.remoteQkey;
    }

    private Fault malformed(long number, String fact) {
        return queue.requestFault(number, Status.LOC_QP_OP_ERR, Cause.MALFORMED_WORK_REQUEST, fact);
    }

    void runLocally(long number) throws Fault {
        Slot slot = slotOf(number);
        if (slot.refusal == null) {
            slot.refusal = slot.posted.opcode == IbSendWr.BIND_MW
                    ? bind(number, slot.posted)
                    : invalidate(number, slot.posted);
        }
        if (slot.refusal != null) {
            throw slot.refusal;
        }
    }

    private @Nullable Fault bind(long number, IbSendWr posted) {
        IbMw window = qp.pd().device().keys().findWindow(posted.mwRkey);
        String problem = window == null || !window.pd().equals(qp.pd())
                ? "No memory window of the queue pair's protection domain has key " + Failures.key(posted.mwRkey) + "."
                : window.bind(qp, posted);
        return problem == null ? null : localFault(number, "Binding a memory window", Status.MW_BIND_ERR, problem);
    }

    private @Nullable Fault invalidate(long number, IbSendWr posted) {
        try {
            keys.invalidateLocally(posted.invalidateRkey);
            return null;
        } catch (AccessViolation e) {
            return localFault(
                    number, "Invalidating key " + Failures.key(posted.invalidateRkey), Status.LOC_QP_OP_ERR, e.fact());
        }
    }

    private static Fault localFault(long number, String action, Status status, String fact) {
        return Fault.of(Failure.of(Cause.MALFORMED_WORK_REQUEST, action + " failed", fact)
                        .withStatus(status))
                .blameRequest(number);
    }

    @Override
    public Completion add(WorkRequest request, Status status, long length, WorkQueue workQueue, int covered) {
        IbSendWr posted = retire(status);
        completion.wrId = posted.wrId;
        completion.status = status;
        completion.opcode = completionOpcode(posted.opcode);
        completion.byteLen = (int) length;
        completion.qpNum = qp.qpNum();
        completion.solicited = status != Status.SUCCESS;
        init.sendCq().add(completion);
        return unused;
    }

    @Override
    public void skip() {
        retire(Status.SUCCESS);
    }

    /** As on rxe, a slot is free once its request has ended, although the program has not polled for that. */
    private IbSendWr retire(Status status) {
        IbSendWr posted = postedAs(queue.completed() - 1);
        qp.pd().device().monitor().onSendDone(qp, posted, status);
        init.sendRing().retire(1);
        qp.checkDrained();
        return posted;
    }

    private static int completionOpcode(int opcode) {
        return switch (opcode) {
            case IbSendWr.RDMA_WRITE, IbSendWr.RDMA_WRITE_WITH_IMM -> IbWc.RDMA_WRITE;
            case IbSendWr.RDMA_READ -> IbWc.RDMA_READ;
            case IbSendWr.ATOMIC_CMP_AND_SWP -> IbWc.COMP_SWAP;
            case IbSendWr.ATOMIC_FETCH_AND_ADD -> IbWc.FETCH_ADD;
            case IbSendWr.BIND_MW -> IbWc.BIND_MW;
            case IbSendWr.LOCAL_INV -> IbWc.LOCAL_INV;
            case IbSendWr.ATOMIC_WRITE -> IbWc.ATOMIC_WRITE;
            default -> IbWc.SEND;
        };
    }
}
