package dev.verbena.uverbs.monitor;

import dev.verbena.soft.ib.IbDevice;
import dev.verbena.soft.ib.IbQp;
import dev.verbena.soft.ib.IbQpAttr;
import dev.verbena.soft.ib.IbQpState;
import dev.verbena.uverbs.report.Processes;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.support.InfinibandCodes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds out what became of a queue pair's peer, when that is on the same device. The wire tells a requester little more
 * than a status, but a run sees both ends.
 */
final class PeerHistory {
    private static final int REMEMBERED = 1024;

    /** What was found at the other end. */
    enum Kind {
        /** It is connected to this queue pair, and nothing is wrong with it. */
        HEALTHY,
        /** It has failed while it was connected to this queue pair. */
        FAILED,
        /** It was destroyed, reset or moved to ERR. */
        STOPPED,
        /** The two ends' attributes or states do not fit. */
        MISMATCHED
    }

    /** The process is 0 if it is not known. The failure is the peer's own, if it has had one. */
    record Peer(
            Kind kind,
            int pid,
            List<String> facts,
            @Nullable Failure failure) {}

    /** How a queue pair's connection ended: with a failure, or as the program wanted. */
    private record Ending(int pid, int peerNumber, @Nullable Failure failure) {}

    private final IbDevice device;
    private final SequencedMap<Integer, Ending> endings = new LinkedHashMap<>();

    PeerHistory(IbDevice device) {
        this.device = device;
    }

    /** The failure is null if the queue pair was destroyed or reset, or if its process has ended. */
    void onEnded(IbQp qp, @Nullable Failure failure) {
        endings.putIfAbsent(qp.qpNum(), new Ending(qp.pd().pid(), qp.query().destQpNum, failure));
        if (endings.size() > REMEMBERED) {
            endings.pollFirstEntry();
        }
    }

    /** The queue pair is about to make a new connection. */
    void forget(IbQp qp) {
        endings.remove(qp.qpNum());
    }

    boolean isOnThisDevice(IbQpAttr attr) {
        return Arrays.equals(attr.ahAttr.dgid(), device.gid());
    }

    Peer peerOf(IbQp qp) {
        IbQpAttr ours = qp.query();
        IbQp peer = device.findQp(ours.destQpNum);
        Ending ending = endings.get(ours.destQpNum);
        if (ending != null && ending.peerNumber == qp.qpNum() && !qp.equals(peer)) {
            return ofEnded(ours.destQpNum, ending, peer);
        }
        if (peer == null) {
            String fact =
                    "Its dest_qp_num is " + VerbsNames.hex(ours.destQpNum) + ", and the device has no such queue pair.";
            return new Peer(Kind.MISMATCHED, 0, List.of(fact), null);
        }
        int pid = peer.pd().pid();
        String intro = describe(peer.qpNum(), pid);
        if (peer.state() == IbQpState.ERR && !qp.equals(peer)) {
            String fact = intro + ", which is in IBV_QPS_ERR, as after rdma_disconnect.";
            return new Peer(Kind.STOPPED, pid, List.of(fact), null);
        }
        List<String> facts = mismatches(qp, peer);
        Kind kind = facts.isEmpty() ? Kind.HEALTHY : Kind.MISMATCHED;
        facts.addFirst(intro + ".");
        return new Peer(kind, pid, facts, null);
    }

    private static Peer ofEnded(int number, Ending ending, @Nullable IbQp peer) {
        String intro = describe(number, ending.pid);
        if (ending.failure == null) {
            String how = Processes.hasEnded(ending.pid)
                    ? ", whose process has ended."
                    : peer == null ? ", which was destroyed." : ", which was reset.";
            return new Peer(Kind.STOPPED, ending.pid, List.of(intro + how), null);
        }
        return new Peer(Kind.FAILED, ending.pid, List.of(intro + ", which failed first."), ending.failure);
    }

    private static String describe(int number, int pid) {
        return "The peer is " + VerbsNames.queuePair(number) + " of " + Processes.describe(pid);
    }

    private List<String> mismatches(IbQp qp, IbQp peer) {
        IbQpAttr ours = qp.query();
        IbQpAttr theirs = peer.query();
        List<String> facts = new ArrayList<>();
        if (peer.initAttr().qpType() != qp.initAttr().qpType()) {
            facts.add("The peer's type is IBV_QPT_%s, and this end's is IBV_QPT_%s."
                    .formatted(peer.initAttr().qpType(), qp.initAttr().qpType()));
        } else if (peer.state() == IbQpState.RESET || peer.state() == IbQpState.INIT) {
            facts.add(
                    "The peer is in IBV_QPS_" + peer.state() + ", and drops every packet until it is in IBV_QPS_RTR.");
        } else if (!isOnThisDevice(theirs)) {
            facts.add(
                    "The peer's dgid is " + VerbsNames.gid(theirs.ahAttr.dgid()) + ", which is not this device's GID.");
        } else if (theirs.destQpNum != qp.qpNum()) {
            facts.add("The peer's dest_qp_num is %s, which is not this queue pair's number."
                    .formatted(VerbsNames.hex(theirs.destQpNum)));
        } else {
            if (ours.sqPsn != theirs.rqPsn) {
                facts.add("This end's sq_psn is 0x%x, but the peer's rq_psn is 0x%x."
                        .formatted(ours.sqPsn, theirs.rqPsn));
            }
            if (ours.pathMtu != theirs.pathMtu) {
                facts.add("This end's path_mtu is IBV_MTU_%d, but the peer's is IBV_MTU_%d."
                        .formatted(InfinibandCodes.mtuBytes(ours.pathMtu), InfinibandCodes.mtuBytes(theirs.pathMtu)));
            }
        }
        return facts;
    }
}
