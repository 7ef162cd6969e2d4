package dev.verbena.soft.ib;

import dev.verbena.verbs.Status;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A program's queue pair with its rings and its completion queue. Requests are numbered from 1 in each ring. */
final class Endpoint implements IbSendRing {
    static final int QKEY = 0x1111;
    static final int DEPTH = 16;
    static final int INIT_MASK = IbQpAttr.STATE | IbQpAttr.PKEY_INDEX | IbQpAttr.PORT;

    record Done(
            long wrId, Status status, int opcode, int byteLen, int immData, int invalidateRkey, int srcQp, int flags) {}

    static final class Receives implements IbRecvRing {
        private final ArrayDeque<Consumer<IbRecvWr>> waiting = new ArrayDeque<>();
        private long posted;

        void post(int offset, int length, int lkey) {
            long wrId = ++posted;
            waiting.add(request -> {
                request.wrId = wrId;
                request.addSge(Program.BASE + offset, length, lkey);
            });
        }

        @Override
        public boolean take(IbRecvWr into) {
            if (waiting.isEmpty()) {
                return false;
            }
            waiting.remove().accept(into);
            return true;
        }

        @Override
        public boolean peek(int index, IbRecvWr into) {
            waiting.stream().skip(index).findFirst().ifPresent(receive -> receive.accept(into));
            return index < waiting.size();
        }

        @Override
        public int size() {
            return waiting.size();
        }
    }

    final Program program;
    final IbQpType type;
    final IbCq cq;
    final IbQp qp;
    final IbQpAttr attr = new IbQpAttr();
    final Receives receives = new Receives();
    final List<Done> completions = new ArrayList<>();
    final List<IbEvent> events = new ArrayList<>();
    int cqCapacity = 1000;
    int retired;

    private final ArrayDeque<Consumer<IbSendWr>> sends = new ArrayDeque<>();
    private long posted;
    private long taken;

    Endpoint(Program program, IbQpType type, @Nullable IbSrq srq) throws IbException {
        this.program = program;
        this.type = type;
        cq = program.device.createCq(
                wc -> completions.size() < cqCapacity
                        && completions.add(new Done(
                                wc.wrId,
                                wc.status,
                                wc.opcode,
                                wc.byteLen,
                                wc.immData,
                                wc.invalidateRkey,
                                wc.srcQp,
                                wc.wcFlags)),
                events::add);
        IbQpCap cap = new IbQpCap(DEPTH, DEPTH, 2, 2, 64);
        qp = program.pd.createQp(new IbQpInitAttr(
                type, cq, cq, srq, cap, false, this, srq == null ? receives : null, events::add, _ -> {}));
        attr.portNum = 1;
        attr.qkey = QKEY;
        attr.qpAccessFlags = Program.REMOTE;
        attr.pathMtu = 3;
        attr.timeout = 14;
        attr.retryCnt = 7;
        attr.rnrRetry = 7;
        attr.minRnrTimer = 12;
        attr.maxRdAtomic = 4;
        attr.maxDestRdAtomic = 4;
        // The sequence numbers soon wrap.
        attr.sqPsn = 0xFF_FFF0;
        attr.rqPsn = 0xFF_FFF0;
    }

    void modify(IbQpState state, int mask) throws IbException {
        attr.qpState = state;
        qp.modify(attr, IbQpAttr.STATE | mask);
    }

    void toRtr(Endpoint peer) throws IbException {
        modify(IbQpState.INIT, INIT_MASK | (type == IbQpType.UD ? IbQpAttr.QKEY : IbQpAttr.ACCESS_FLAGS));
        attr.ahAttr = IbAhAttr.to(peer.program.device.address());
        attr.destQpNum = peer.qp.qpNum();
        int path = type == IbQpType.UD ? 0 : IbQpAttr.AV | IbQpAttr.PATH_MTU | IbQpAttr.DEST_QPN | IbQpAttr.RQ_PSN;
        modify(IbQpState.RTR, path | (type == IbQpType.RC ? IbQpAttr.MAX_DEST_RD_ATOMIC | IbQpAttr.MIN_RNR_TIMER : 0));
    }

    void toRts(Endpoint peer) throws IbException {
        toRtr(peer);
        int requester = IbQpAttr.TIMEOUT | IbQpAttr.RETRY_CNT | IbQpAttr.RNR_RETRY | IbQpAttr.MAX_QP_RD_ATOMIC;
        modify(IbQpState.RTS, IbQpAttr.SQ_PSN | (type == IbQpType.RC ? requester : 0));
    }

    void receive(int offset, int length) {
        receives.post(offset, length, program.mr.lkey());
    }

    /** Posts a signalled request, and rings the doorbell. */
    boolean post(int opcode, Consumer<IbSendWr> details) {
        posted++;
        sends.add(request -> {
            request.opcode = opcode;
            request.sendFlags = IbSendWr.SIGNALED;
            details.accept(request);
        });
        return qp.ringDoorbell();
    }

    boolean send(int offset, int length) {
        return post(IbSendWr.SEND, request -> request.addSge(Program.BASE + offset, length, program.mr.lkey()));
    }

    void rdma(int opcode, int offset, int length, long remoteAddr, int rkey) {
        post(opcode, request -> {
            request.addSge(Program.BASE + offset, length, program.mr.lkey());
            request.remoteAddr = remoteAddr;
            request.rkey = rkey;
        });
    }

    List<Status> statuses() {
        return completions.stream().map(Done::status).toList();
    }

    @Override
    public boolean take(IbSendWr into) {
        if (sends.isEmpty()) {
            return false;
        }
        into.wrId = ++taken;
        sends.remove().accept(into);
        return true;
    }

    @Override
    public void retire(int count) {
        retired += count;
    }

    @Override
    public void reset() {
        sends.clear();
        taken = posted;
    }
}
