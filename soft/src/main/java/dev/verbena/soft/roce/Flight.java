package dev.verbena.soft.roce;

import dev.verbena.soft.engine.SendQueue;
import dev.verbena.soft.engine.SoftQueuePair;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.spi.WorkRequest;

/** Which sequence numbers each request of a send queue has, and how far they have been sent and answered. */
final class Flight {
    private final SendQueue sends;
    private final int mtu;
    private final long[] firsts;
    private final long[] ends;

    /** The oldest sequence number that is not known to have arrived. */
    long unanswered;

    /** The next to send, which going back lowers. */
    long next;

    /** The first that has never been sent. */
    long fresh;

    /** The request that {@link #next} is in, or one before it. */
    long sending;

    /** The first request that has no sequence numbers yet. */
    long begun;

    private long assigned;

    Flight(SoftQueuePair queuePair, int mtu, int firstPsn) {
        sends = queuePair.sends();
        this.mtu = mtu;
        firsts = new long[queuePair.options().sendDepth()];
        ends = new long[firsts.length];
        unanswered = firstPsn;
        next = firstPsn;
        fresh = firstPsn;
        assigned = firstPsn;
    }

    /** A Send or a Write. */
    static boolean pushes(WorkRequest request) {
        return request.opcode == Opcode.SEND || request.opcode == Opcode.WRITE;
    }

    /** A grant or a revocation, which puts nothing on the wire. */
    static boolean isLocal(WorkRequest request) {
        return request.opcode == Opcode.GRANT || request.opcode == Opcode.REVOKE;
    }

    /** A Read or an atomic, which only its own response can answer. */
    static boolean fetches(WorkRequest request) {
        return !pushes(request) && !isLocal(request);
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
        return unanswered < fresh;
    }

    boolean isOutstanding(long psn) {
        return psn >= unanswered && psn < fresh;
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

    /** How far an acknowledgement of all before this number carries: it cannot pass a fetch. */
    long reach(long psn) {
        long reached = unanswered;
        for (long request = sends.completed(); reached < psn && !fetches(sends.get(request)); request++) {
            reached = Math.min(psn, end(request));
        }
        return reached;
    }

    /** Completes the requests that have been answered in full. */
    void complete() {
        long request = sends.completed();
        while (request < begun && end(request) <= unanswered) {
            request++;
        }
        sends.completeBefore(request);
        sending = Math.max(sending, request);
        next = Math.max(next, unanswered);
    }

    void goBack() {
        next = unanswered;
        sending = sends.completed();
    }
}
