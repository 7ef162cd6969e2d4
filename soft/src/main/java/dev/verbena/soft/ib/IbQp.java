package dev.verbena.soft.ib;

import static java.util.Objects.requireNonNull;

import dev.verbena.soft.loop.Counter;
import dev.verbena.soft.roce.wire.AddressVector;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Status;
import dev.verbena.verbs.queue.Fault;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A queue pair, with Linux's states. */
public final class IbQp {
    /** What Linux lets change in SQD, and a running connection cannot. */
    private static final int FIXED_WHILE_CONNECTED = IbQpAttr.AV
            | IbQpAttr.TIMEOUT
            | IbQpAttr.RETRY_CNT
            | IbQpAttr.RNR_RETRY
            | IbQpAttr.MAX_QP_RD_ATOMIC
            | IbQpAttr.MAX_DEST_RD_ATOMIC;

    private final IbPd pd;
    private final IbDevice device;
    private final IbQpInitAttr init;
    private final int qpNum;
    private final IbQpAttr attr = new IbQpAttr();
    private final List<IbMw> boundWindows = new ArrayList<>(0);

    private IbQpContext context;
    private IbQpState state = IbQpState.RESET;
    private boolean draining;
    private boolean destroyed;

    IbQp(IbPd pd, IbQpInitAttr init, int qpNum) {
        this.pd = pd;
        this.init = init;
        this.qpNum = qpNum;
        device = pd.device();
        context = new IbQpContext(this, attr);
        init.sendCq().attach(this);
        init.recvCq().attach(this);
        if (init.srq() != null) {
            init.srq().addUsers(1);
        }
    }

    public int qpNum() {
        return qpNum;
    }

    public IbPd pd() {
        return pd;
    }

    public IbQpInitAttr initAttr() {
        return init;
    }

    public IbQpState state() {
        return state;
    }

    /** Changes nothing if it fails. */
    public void modify(IbQpAttr wanted, int mask) throws IbException {
        IbQpState from = state;
        IbQpState to = (mask & IbQpAttr.STATE) != 0 ? wanted.qpState : from;
        QpTransitions.check(init.qpType(), from, to, mask);
        QpTransitions.checkValues(wanted, mask);
        if ((mask & IbQpAttr.CUR_STATE) != 0 && wanted.curQpState != from) {
            throw IbException.invalid("The queue pair is in " + from + ", and not in " + wanted.curQpState + ".");
        }
        if (from == IbQpState.SQD && (mask & FIXED_WHILE_CONNECTED) != 0) {
            throw new IbException(
                    IbException.EOPNOTSUPP, "The device cannot change a path, retries or read depths in SQD.");
        }
        AddressVector route = (mask & IbQpAttr.AV) != 0 ? device.routeTo(wanted.ahAttr) : null;
        attr.copyFrom(wanted, mask);
        if (to == IbQpState.RESET) {
            reset();
        } else if (to == IbQpState.ERR) {
            enterError(null);
        } else if (to != from) {
            advance(from, to, route);
        }
    }

    private void advance(IbQpState from, IbQpState to, @Nullable AddressVector route) {
        draining = to == IbQpState.SQD;
        enter(to);
        if (to == IbQpState.INIT) {
            device.monitor().onQpInit(this);
        } else if (to == IbQpState.RTR) {
            context.startReceiving(route);
        } else if (from == IbQpState.RTR) {
            context.startSending();
        } else if (from == IbQpState.SQD) {
            context.transmit();
        }
        checkDrained();
    }

    private void enter(IbQpState next) {
        state = next;
        init.stateHandler().accept(next);
    }

    /** A copy of all the attributes. */
    public IbQpAttr query() {
        IbQpAttr copy = new IbQpAttr();
        copy.copyFrom(attr, -1);
        copy.qpState = state;
        copy.curQpState = state;
        copy.sqDraining = draining;
        return copy;
    }

    /** Copies one of the receives that wait, the oldest being 0. Returns false if there are not so many. */
    public boolean peekReceive(int index, IbRecvWr into) {
        into.clear();
        return (init.srq() != null ? init.srq().ring() : requireNonNull(init.recvRing())).peek(index, into);
    }

    /** Takes what is in the send ring, or flushes it in ERR. Before RTS it returns false, for which Linux gives EINVAL. */
    public boolean ringDoorbell() {
        if (state == IbQpState.RTS) {
            context.transmit();
        } else if (state == IbQpState.ERR) {
            flushLatePosts();
            device.latePosts().expectMore();
        }
        return state == IbQpState.RTS || state == IbQpState.SQD || state == IbQpState.ERR;
    }

    /** Moves it to ERR for a reason that the monitor is told. In RESET and ERR it does nothing. */
    public void fail(Failure failure) {
        onFault(context, Fault.of(failure));
    }

    void onFault(IbQpContext failed, Fault fault) {
        if (failed.equals(context) && state != IbQpState.RESET && state != IbQpState.ERR) {
            context.counters().increment(Counter.FAULTS);
            enterError(fault);
        }
    }

    private void enterError(@Nullable Fault fault) {
        boolean entering = state != IbQpState.ERR;
        draining = false;
        enter(IbQpState.ERR);
        context.stop();
        if (fault == null) {
            flushLatePosts();
        } else {
            report(fault);
        }
        if (entering && init.srq() != null) {
            init.eventHandler().accept(IbEvent.QP_LAST_WQE_REACHED);
        } else if (init.srq() == null) {
            device.latePosts().add(this);
        }
    }

    /** A fault that a completion reports raises no event. */
    private void report(Fault fault) {
        IbWr blamed = context.blamedBy(fault);
        Failure failure = blamed != null && blamed.malformed != null
                ? fault.failure().withStatus(Status.LOC_QP_OP_ERR)
                : fault.failure();
        device.monitor().onFault(this, failure, blamed);
        context.flush(fault.request(), fault.receive(), failure.status().orElse(Status.WR_FLUSH_ERR));
        if (blamed == null) {
            init.eventHandler()
                    .accept(
                            switch (fault.event()) {
                                case QP_REQ_ERR -> IbEvent.QP_REQ_ERR;
                                case QP_ACCESS_ERR -> IbEvent.QP_ACCESS_ERR;
                                default -> IbEvent.QP_FATAL;
                            });
        }
    }

    /** Returns whether there were any. */
    boolean flushLatePosts() {
        return context.flush(Fault.NO_REQUEST, Fault.NO_REQUEST, Status.WR_FLUSH_ERR) > 0;
    }

    private void reset() {
        discard();
        context.discardReceives();
        init.sendRing().reset();
        context = new IbQpContext(this, attr);
        enter(IbQpState.RESET);
    }

    private void discard() {
        device.monitor().onQpDiscarded(this);
        draining = false;
        context.stop();
        device.latePosts().remove(this);
    }

    /** Drops its requests with no completion, and invalidates the type 2 windows that it has bound. */
    public void destroy() {
        if (destroyed) {
            return;
        }
        destroyed = true;
        discard();
        state = IbQpState.RESET;
        List.copyOf(boundWindows).forEach(IbMw::unbind);
        init.sendCq().detach(this);
        init.recvCq().detach(this);
        if (init.srq() != null) {
            init.srq().addUsers(-1);
        }
        device.removeQp(this);
        pd.release();
    }

    void checkDrained() {
        if (draining && context.sends().completed() == context.sends().posted()) {
            draining = false;
            if (attr.enSqdAsyncNotify) {
                init.eventHandler().accept(IbEvent.SQ_DRAINED);
            }
        }
    }

    void onFirstPacket() {
        if (state == IbQpState.RTR) {
            init.eventHandler().accept(IbEvent.COMM_EST);
        }
    }

    List<IbMw> boundWindows() {
        return boundWindows;
    }
}
