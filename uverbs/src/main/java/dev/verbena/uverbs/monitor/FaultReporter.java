package dev.verbena.uverbs.monitor;

import dev.verbena.soft.ib.IbDevice;
import dev.verbena.soft.ib.IbQp;
import dev.verbena.soft.ib.IbQpAttr;
import dev.verbena.soft.ib.IbQpType;
import dev.verbena.soft.ib.IbSendWr;
import dev.verbena.soft.ib.IbWr;
import dev.verbena.uverbs.fault.InjectedFaults;
import dev.verbena.uverbs.monitor.PeerHistory.Kind;
import dev.verbena.uverbs.monitor.PeerHistory.Peer;
import dev.verbena.uverbs.report.Processes;
import dev.verbena.uverbs.report.RunLog;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Status;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Rewrites the engine's failures for a C programmer, adds what is known of the peer, and logs them. */
final class FaultReporter {
    static final String INJECTED = "--fault injected this error.";

    /** The statuses that come from a NAK, after which the responder has failed too. */
    private static final Set<Status> REFUSED =
            EnumSet.of(Status.REM_INV_REQ_ERR, Status.REM_ACCESS_ERR, Status.REM_OP_ERR);

    /** What is to be said of one fault. */
    private static final class Explanation {
        final List<String> facts = new ArrayList<>();
        Cause cause;
        String advice;
        boolean injected;

        Explanation(Failure failure) {
            cause = failure.cause();
            advice = Advice.of(failure);
        }

        void blameInjection(String fact) {
            facts.add(fact);
            advice = Advice.FOR_INJECTED;
            injected = true;
        }
    }

    private final RunLog log;
    private final InjectedFaults injected;
    private final PeerHistory history;

    /** The processes that have had an injected error. They may stop because of it, which fails their peers. */
    private final BitSet disturbedPids = new BitSet();

    FaultReporter(IbDevice device, RunLog log, InjectedFaults injected) {
        this.log = log;
        this.injected = injected;
        history = new PeerHistory(device);
    }

    /** {@code chosen} says that {@code --fault send} chose the request to fail. */
    void onFault(IbQp qp, Failure failure, @Nullable IbWr request, boolean chosen) {
        int pid = qp.pd().pid();
        // A process loses its memory a moment before its files close, and a transfer may find that out first.
        if (failure.cause() == Cause.BAD_LOCAL_BUFFER && Processes.hasEnded(pid)) {
            history.onEnded(qp, null);
            return;
        }
        Explanation why = new Explanation(failure);
        if (request != null) {
            why.facts.addAll(VerbsNames.describeBuffers(request));
        }
        if (chosen) {
            why.blameInjection(INJECTED);
        } else if (request instanceof IbSendWr && isDueToPeer(failure)) {
            explainPeer(qp, failure, why);
        } else {
            why.facts.addAll(failure.facts());
        }
        if (why.injected) {
            onInjectedFailure(pid);
        }
        Failure told = Failure.of(why.cause, summarise(qp, failure, request), why.facts.toArray(String[]::new))
                .withAdvice(why.advice);
        told = failure.status().map(told::withStatus).orElse(told);
        history.onEnded(qp, told);
        log.addFault(pid, qp.qpNum(), told, why.injected);
    }

    private static boolean isDueToPeer(Failure failure) {
        return failure.status()
                .filter(status -> REFUSED.contains(status)
                        || status == Status.RETRY_EXC_ERR
                        || status == Status.RNR_RETRY_EXC_ERR)
                .isPresent();
    }

    private static String summarise(IbQp qp, Failure failure, @Nullable IbWr request) {
        if (request != null) {
            return VerbsNames.request(request, qp) + " failed";
        }
        return failure.summary() + " on " + VerbsNames.queuePair(qp.qpNum());
    }

    private void explainPeer(IbQp qp, Failure failure, Explanation why) {
        Status status = failure.status().orElseThrow();
        IbQpAttr attr = qp.query();
        if (qp.initAttr().qpType() != IbQpType.RC || !history.isOnThisDevice(attr)) {
            why.facts.addAll(failure.facts());
            why.facts.add("The peer is " + VerbsNames.queuePair(attr.destQpNum) + " at "
                    + VerbsNames.gid(attr.ahAttr.dgid()) + ", which is not this run's device.");
            blameLostPackets(status, why);
            return;
        }
        Peer peer = history.peerOf(qp);
        // The peer's own account of a refusal says more than the NAK does.
        if (!REFUSED.contains(status) || peer.kind() != Kind.FAILED) {
            why.facts.addAll(failure.facts());
        }
        why.facts.addAll(peer.facts());
        Failure theirs = peer.failure();
        if (REFUSED.contains(status) && theirs != null) {
            theirs.facts().forEach(fact -> why.facts.add("  " + fact));
            // "Invalid request" stands for several causes, and only the responder knows which.
            why.cause = status == Status.REM_INV_REQ_ERR ? theirs.cause() : why.cause;
            why.advice = theirs.advice();
        } else if (peer.kind() == Kind.HEALTHY) {
            blameLostPackets(status, why);
        } else if (peer.kind() == Kind.MISMATCHED) {
            why.advice = status == Status.RETRY_EXC_ERR ? Advice.FOR_MISMATCH : why.advice;
        } else if (disturbedPids.get(peer.pid())) {
            why.blameInjection("--fault had injected an error into the peer's process.");
        } else {
            why.advice = Advice.FOR_LOST_PEER;
        }
    }

    private void blameLostPackets(Status status, Explanation why) {
        if (status == Status.RETRY_EXC_ERR && injected.hasDisturbedPackets()) {
            why.cause = Cause.PEER_UNREACHABLE;
            why.blameInjection("--fault has lost or delayed packets, or taken the port down.");
        }
    }

    void onInjectedFailure(int pid) {
        disturbedPids.set(pid);
    }

    void onInit(IbQp qp) {
        history.forget(qp);
    }

    void onDiscarded(IbQp qp) {
        history.onEnded(qp, null);
    }
}
