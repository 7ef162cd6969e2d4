package dev.verbena.uverbs.monitor;

import dev.verbena.soft.ib.IbDevice;
import dev.verbena.soft.ib.IbException;
import dev.verbena.soft.ib.IbMonitor;
import dev.verbena.soft.ib.IbMr;
import dev.verbena.soft.ib.IbPacketFilter;
import dev.verbena.soft.ib.IbPd;
import dev.verbena.soft.ib.IbQp;
import dev.verbena.soft.ib.IbQpState;
import dev.verbena.soft.ib.IbSendWr;
import dev.verbena.soft.ib.IbWr;
import dev.verbena.uverbs.fault.InjectedFaults;
import dev.verbena.uverbs.report.RunLog;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Status;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Passes what happens on the device to the injected faults, to strict mode and to those that explain. */
public final class RunMonitor implements IbMonitor {
    private final RunLog log;
    private final InjectedFaults injected;
    private final FaultReporter faults;
    private final RnrWaits rnrWaits;
    private final @Nullable StrictMode strict;

    /** The first request of each queue pair that is to fail. */
    private final Map<IbQp, IbSendWr> failing = new HashMap<>();

    private RunMonitor(IbDevice device, RunLog log, InjectedFaults injected, boolean isStrict) {
        this.log = log;
        this.injected = injected;
        faults = new FaultReporter(device, log, injected);
        rnrWaits = new RnrWaits(device.group(), log);
        strict = isStrict ? new StrictMode(log) : null;
    }

    /** Starts to watch the device, and starts the clock of the injected faults. It needs the group's lock. */
    public static void attach(IbDevice device, RunLog log, InjectedFaults injected, boolean isStrict) {
        RunMonitor monitor = new RunMonitor(device, log, injected, isStrict);
        device.setMonitor(monitor);
        if (isStrict || injected.affectsPackets()) {
            device.setPacketFilter(monitor::onPacket);
        }
        injected.scheduleOutages(device);
    }

    private long onPacket(boolean outgoing) {
        long delay = injected.packetFilter().onPacket(outgoing);
        return strict == null || !outgoing || delay == IbPacketFilter.DROP ? delay : delay + strict.takeDelay();
    }

    @Override
    public void onFault(IbQp qp, Failure failure, @Nullable IbWr request) {
        IbSendWr chosen = failing.remove(qp);
        faults.onFault(qp, failure, request, chosen != null && chosen.equals(request));
    }

    @Override
    public @Nullable Status onSend(IbQp qp, IbSendWr request) {
        if (qp.state() == IbQpState.ERR) {
            return null;
        }
        Status status = injected.nextRequest();
        if (status != null) {
            failing.putIfAbsent(qp, request);
        }
        if (strict != null) {
            strict.onSend(qp, request, !failing.containsKey(qp));
        }
        return status;
    }

    @Override
    public void onSendDone(IbQp qp, IbSendWr request, Status status) {
        rnrWaits.onSendDone(qp);
        if (strict != null && status == Status.SUCCESS) {
            strict.onSendSucceeded(qp, request);
        }
    }

    @Override
    public void onRnrNak(IbQp qp, IbSendWr request) {
        rnrWaits.onRnrNak(qp, request);
    }

    @Override
    public void beforeWrite(IbMr mr, long offset, int bytes) {
        if (strict != null) {
            strict.beforeWrite(mr, offset, bytes);
        }
    }

    @Override
    public void beforeRegMr(IbPd pd, long addr, long length) throws IbException {
        if (injected.nextRegistrationFails()) {
            String summary = "ibv_reg_mr of " + VerbsNames.range(addr, length) + " failed with ENOMEM";
            Failure failure = Failure.of(Cause.MEMLOCK_LIMIT, summary, FaultReporter.INJECTED);
            faults.onInjectedFailure(pd.pid());
            log.addFault(pd.pid(), 0, failure.withAdvice(Advice.FOR_INJECTED), true);
            throw new IbException(IbException.ENOMEM, "");
        }
    }

    @Override
    public void beforeDeregMr(IbMr mr) {
        if (strict != null) {
            strict.beforeDeregMr(mr);
        }
    }

    @Override
    public void onQpInit(IbQp qp) {
        faults.onInit(qp);
        if (strict != null) {
            strict.add(qp);
        }
    }

    @Override
    public void onQpDiscarded(IbQp qp) {
        failing.remove(qp);
        faults.onDiscarded(qp);
        rnrWaits.onDiscarded(qp);
        if (strict != null) {
            strict.remove(qp);
        }
    }
}
