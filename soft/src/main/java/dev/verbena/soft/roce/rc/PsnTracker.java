package dev.verbena.soft.roce.rc;

import dev.verbena.soft.engine.QueuePairContext;
import dev.verbena.soft.engine.SendQueue;
import dev.verbena.soft.roce.wire.Psn;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.spi.WorkRequest;

/** Assigns PSNs to the requests of a send queue, and tracks which have been sent and which are acknowledged. */
final class PsnTracker {
    private final SendQueue sends;
    private final int mtu;
    private final long[] firsts;
    private final long[] ends;

    /** The oldest PSN that is not acknowledged. */
    private long oldestUnacked;

    /** The next PSN to send. A retransmission moves it back. */
    private long next;

    /** The first PSN that has never been sent. */
    private long firstUnsent;

    /** The request that {@link #next} is in, or one before it. */
    private long sending;

    /** The first request that has no sequence numbers yet. */
    private long begun;

    private long assigned;

    PsnTracker(QueuePairContext queuePair, int mtu, int firstPsn) {
        sends = queuePair.sends();
        this.mtu = mtu;
        firsts = new long[sends.depth()];
        ends = new long[firsts.length];
        oldestUnacked = firstPsn;
        next = firstPsn;
        firstUnsent = firstPsn;
        assigned = firstPsn;
    }

    /** A Send or a Write. */
    static boolean isSendOrWrite(WorkRequest request) {
        return request.opcode == Opcode.SEND || (request.opcode == Opcode.WRITE && !request.atomicWrite);
    }

    /** A grant or a revocation, which puts nothing on the wire. */
    static boolean isLocal(WorkRequest request) {
        return request.opcode == Opcode.GRANT || request.opcode == Opcode.REVOKE;
    }

    /** A Read or an atomic, which only its own response can answer. */
    static boolean isReadOrAtomic(WorkRequest request) {
        return !isSendOrWrite(request) && !isLocal(request);
    }

    void begin(WorkRequest request) {
        int slot = (int) (begun++ % firsts.length);
        firsts[slot] = assigned;
        assigned += isLocal(request) ? 0 : Psn.count(request.length, mtu);
        ends[slot] = assigned;
    }

    long first(long request) {
        return firsts[(int) (request % firsts.length)];
    }

    long end(long request) {
        return ends[(int) (request % ends.length)];
    }

    boolean isWaiting() {
        return oldestUnacked < firstUnsent;
    }

    boolean isOutstanding(long psn) {
        return psn >= oldestUnacked && psn < firstUnsent;
    }

    /** The request that has an outstanding sequence number. */
    long requestOf(long psn) {
        long request = sends.completed();
        while (end(request) <= psn) {
            request++;
        }
        return request;
    }

    /** The payload of the packet, or of the Read response, that has an outstanding sequence number. */
    int payloadBytesOf(long psn) {
        long request = requestOf(psn);
        return (int) Math.min(mtu, sends.get(request).length - (psn - first(request)) * mtu);
    }

    /**
     * The PSN that an ACK of all before this one advances to. It stops at a Read or atomic, which needs its own
     * response.
     */
    long reach(long psn) {
        long reached = oldestUnacked;
        for (long request = sends.completed(); reached < psn && !isReadOrAtomic(sends.get(request)); request++) {
            reached = Math.min(psn, end(request));
        }
        return reached;
    }

    /** Completes the requests that have been answered in full. */
    void complete() {
        long request = sends.completed();
        while (request < begun && end(request) <= oldestUnacked) {
            request++;
        }
        sends.completeBefore(request);
        sending = Math.max(sending, request);
        next = Math.max(next, oldestUnacked);
    }

    /** A packet has been sent that takes this many PSNs. */
    void onSent(long count) {
        next += count;
        firstUnsent = Math.max(firstUnsent, next);
    }

    /** Moves on to the next request in the send queue. */
    void advanceRequest() {
        sending++;
    }

    /** The peer has acknowledged every PSN before this one. */
    void onAcknowledged(long psn) {
        oldestUnacked = psn;
        complete();
    }

    /** Go-back-N: sending resumes at the oldest PSN that is not acknowledged. */
    void goBack() {
        next = oldestUnacked;
        sending = sends.completed();
    }

    /** Sending resumes at the last PSN that was sent, which must be outstanding. */
    void goBackOne() {
        sending = requestOf(--next);
    }

    long oldestUnacked() {
        return oldestUnacked;
    }

    long next() {
        return next;
    }

    long firstUnsent() {
        return firstUnsent;
    }

    long sending() {
        return sending;
    }

    long begun() {
        return begun;
    }
}
