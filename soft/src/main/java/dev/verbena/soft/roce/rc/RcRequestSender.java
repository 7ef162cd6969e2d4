package dev.verbena.soft.roce.rc;

import dev.verbena.soft.engine.SendQueue;
import dev.verbena.soft.loop.Counter;
import dev.verbena.soft.loop.Counters;
import dev.verbena.soft.memory.RegionUnavailable;
import dev.verbena.soft.memory.SgeCursor;
import dev.verbena.soft.roce.port.SharedSendWindow;
import dev.verbena.soft.roce.wire.BthOpcode;
import dev.verbena.soft.roce.wire.RocePacket;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.Status;
import dev.verbena.verbs.queue.Fault;
import dev.verbena.verbs.spi.WorkRequest;

/**
 * Turns a send queue into request packets, as far as the windows allow. A long Read is split into several Read
 * requests, since nothing else limits how fast its responses come.
 */
final class RcRequestSender {
    /** What became of an attempt to send. */
    enum Outcome {
        SENT,
        WAITING,
        SOCKET_FULL
    }

    private final RcConnection connection;
    private final SendQueue sends;
    private final Counters counters;
    private final PsnTracker psnTracker;
    private final CongestionWindow window;
    private final RetransmitTimer retransmitTimer;
    private final SharedSendWindow.Share share;
    private final Pacer pacer;
    private final int mtu;
    private final SgeCursor source = new SgeCursor();

    /** Where each Read part or atomic that is in flight ends, as a ring. */
    private final long[] rdAtomicEnds;

    private long rdAtomicBegun;
    private long rdAtomicSent;
    private long rdAtomicDone;
    private long lastRdAtomic = -1;

    /** The PSN after the last packet that had AckReq set. */
    private long asked;

    private boolean probing;
    private boolean owesAckReq;
    private boolean alwaysRequestsAck;

    RcRequestSender(
            RcConnection connection,
            PsnTracker psnTracker,
            CongestionWindow window,
            RetransmitTimer retransmitTimer,
            SharedSendWindow.Share share,
            Pacer pacer) {
        this.pacer = pacer;
        this.share = share;
        this.connection = connection;
        this.psnTracker = psnTracker;
        this.window = window;
        this.retransmitTimer = retransmitTimer;
        sends = connection.sends();
        counters = connection.counters();
        mtu = connection.mtu();
        rdAtomicEnds = new long[Math.max(1, connection.outboundReadDepth())];
        asked = psnTracker.next();
    }

    /** Sends until something stands in the way, or nothing is left. */
    Outcome sendAll() throws Fault {
        connection.worker().cork();
        try {
            while (psnTracker.sending() < sends.posted()) {
                Outcome outcome = sendNext(sends.get(psnTracker.sending()));
                if (outcome != Outcome.SENT) {
                    return outcome;
                }
            }
        } catch (Fault e) {
            // Earlier requests may still succeed. This one is tried again when they have ended.
            psnTracker.complete();
            if (sends.completed() == psnTracker.sending()) {
                throw e;
            }
        } finally {
            connection.worker().uncork();
        }
        return Outcome.WAITING;
    }

    private Outcome sendNext(WorkRequest request) throws Fault {
        if (psnTracker.sending() == psnTracker.begun()) {
            if (waitsForReads(request) && lastRdAtomic >= sends.completed()) {
                return Outcome.WAITING;
            }
            begin(request);
        }
        long end = psnTracker.end(psnTracker.sending());
        Outcome outcome = Outcome.SENT;
        if (psnTracker.next() < end) {
            long index = psnTracker.next() - psnTracker.first(psnTracker.sending());
            outcome = PsnTracker.isSendOrWrite(request)
                    ? sendData(request, index, psnTracker.next() + 1 == end)
                    : sendReadOrAtomic(request, index, end);
        }
        if (psnTracker.next() >= end) {
            psnTracker.advanceRequest();
        }
        return outcome;
    }

    /** Linux's rxe fails the connection if a Read is repeated after a Write or Read of no bytes. */
    private static boolean waitsForReads(WorkRequest request) {
        return request.fenced
                || (request.length == 0 && (request.opcode == Opcode.WRITE || request.opcode == Opcode.READ));
    }

    private void begin(WorkRequest request) throws Fault {
        switch (request.opcode) {
            case GRANT, REVOKE -> connection.queuePair().runLocally(psnTracker.begun());
            case SEND -> counters.increment(Counter.SENDS_SENT);
            case WRITE -> counters.increment(Counter.WRITES_SENT);
            default -> {
                counters.increment(request.opcode == Opcode.READ ? Counter.READS_SENT : Counter.ATOMICS_SENT);
                lastRdAtomic = psnTracker.begun();
            }
        }
        psnTracker.begin(request);
    }

    private Outcome sendData(WorkRequest request, long index, boolean last) throws Fault {
        long room = window.size() - (psnTracker.next() - psnTracker.oldestUnacked());
        if (!(probing || (room > 0 && (hasUnaskedPackets() || fitsSharedWindow(1)) && pacer.admits(1)))) {
            return Outcome.WAITING;
        }
        int bytes = (int) Math.min(mtu, request.length - index * mtu);
        RocePacket packet = connection.begin(BthOpcode.of(request, index == 0, last), psnTracker.next(), bytes);
        if (packet.has(BthOpcode.RETH)) {
            packet.setReth(request.remoteAddress, request.remoteKey, request.length);
        }
        try {
            source.start(request, index * mtu);
            source.gather(packet.memory, packet.payloadAt(), bytes);
        } catch (RegionUnavailable e) {
            throw sends.requestFault(psnTracker.sending(), Status.LOC_PROT_ERR, Cause.BAD_LOCAL_BUFFER, e.fact());
        }
        if (last) {
            packet.setLastPacketFields(request);
            owesAckReq |= request.signalled || alwaysRequestsAck;
        }
        return send(packet, 1, bytes, needsAckReq(room, last));
    }

    /** If so, one more packet may exceed the shared window, to ask for the ACK that gives their room back. */
    private boolean hasUnaskedPackets() {
        return psnTracker.next() > Math.max(asked, psnTracker.oldestUnacked());
    }

    /**
     * AckReq is set a few times in each window, and on any packet after which sending may stop while a completion is awaited.
     */
    private boolean needsAckReq(long room, boolean last) {
        long unasked = psnTracker.next() + 1 - Math.max(asked, psnTracker.oldestUnacked());
        if (probing || unasked >= window.ackInterval() || (room == 1 && !hasRequestedAck()) || (last && endsRun())) {
            return true;
        }
        // A retransmission may stop short, at a request whose memory has gone.
        return psnTracker.next() < psnTracker.firstUnsent()
                ? psnTracker.next() + 1 == psnTracker.firstUnsent() || (last && alwaysRequestsAck)
                : share.room() <= 1 || (last && share.isContended());
    }

    /** A retransmission never waits for the shared window, since its timeout is running. */
    private boolean fitsSharedWindow(long packets) {
        if (psnTracker.next() < psnTracker.firstUnsent() || share.room() >= packets) {
            return true;
        }
        share.awaitTurn();
        return false;
    }

    /** Whether a completion is awaited, and no packet follows at once whose AckReq would cover this one. */
    private boolean endsRun() {
        if (psnTracker.sending() + 1 == sends.posted()) {
            return owesAckReq;
        }
        WorkRequest following = sends.get(psnTracker.sending() + 1);
        return PsnTracker.isLocal(following)
                ? owesAckReq || following.signalled
                : waitsForReads(following) || !PsnTracker.isSendOrWrite(following);
    }

    private Outcome sendReadOrAtomic(WorkRequest request, long index, long end) {
        long inFlight = psnTracker.next() - psnTracker.oldestUnacked();
        while (rdAtomicDone < rdAtomicBegun
                && rdAtomicEnds[(int) (rdAtomicDone % rdAtomicEnds.length)] <= psnTracker.oldestUnacked()) {
            rdAtomicDone++;
        }
        rdAtomicSent = Math.max(rdAtomicSent, rdAtomicDone);
        // Parts keep their bounds when they are asked for again, since a responder remembers them.
        long packets = rdAtomicSent < rdAtomicBegun
                ? rdAtomicEnds[(int) (rdAtomicSent % rdAtomicEnds.length)] - psnTracker.next()
                : Math.min(window.readPackets(rdAtomicEnds.length), end - psnTracker.next());
        boolean fitsWindow = inFlight == 0 || inFlight + packets <= window.size();
        if (rdAtomicSent - rdAtomicDone == rdAtomicEnds.length
                || !(probing || (fitsWindow && fitsSharedWindow(packets) && pacer.admits(packets)))) {
            return Outcome.WAITING;
        }
        Outcome outcome = send(describe(request, index * mtu, packets * mtu), packets, 0, true);
        if (outcome == Outcome.SENT) {
            rdAtomicEnds[(int) (rdAtomicSent++ % rdAtomicEnds.length)] = psnTracker.next();
            rdAtomicBegun = Math.max(rdAtomicBegun, rdAtomicSent);
        }
        return outcome;
    }

    private RocePacket describe(WorkRequest request, long offset, long most) {
        if (request.opcode == Opcode.READ) {
            RocePacket packet = connection.begin(BthOpcode.READ_REQUEST, psnTracker.next(), 0);
            packet.setReth(request.remoteAddress + offset, request.remoteKey, Math.min(most, request.length - offset));
            return packet;
        }
        if (request.atomicWrite) {
            RocePacket packet = connection.begin(BthOpcode.ATOMIC_WRITE, psnTracker.next(), Long.BYTES);
            packet.setReth(request.remoteAddress, request.remoteKey, Long.BYTES);
            packet.bytes.putLong(packet.payloadAt(), request.swap);
            return packet;
        }
        boolean adds = request.opcode == Opcode.FETCH_ADD;
        RocePacket packet = connection.begin(adds ? BthOpcode.FETCH_ADD : BthOpcode.COMPARE_SWAP, psnTracker.next(), 0);
        packet.setAtomicEth(
                request.remoteAddress,
                request.remoteKey,
                adds ? request.operand : request.swap,
                adds ? 0 : request.operand);
        return packet;
    }

    private Outcome send(RocePacket packet, long psns, int payloadBytes, boolean ackReq) {
        if (ackReq) {
            packet.setAckReq();
        }
        if (!connection.send()) {
            return Outcome.SOCKET_FULL;
        }
        if (psnTracker.next() < psnTracker.firstUnsent()) {
            counters.increment(Counter.RETRANSMISSIONS);
        } else {
            counters.add(Counter.BYTES_SENT, payloadBytes);
            share.hold(psnTracker.next() + psns - psnTracker.oldestUnacked());
            if (ackReq && !retransmitTimer.isTiming()) {
                retransmitTimer.time(psnTracker.next(), connection.now());
            }
        }
        psnTracker.onSent(psns);
        if (ackReq) {
            asked = psnTracker.next();
            owesAckReq = false;
            probing = false;
        }
        return Outcome.SENT;
    }

    /** Whether the peer has been asked to answer anything that is in flight. */
    boolean hasRequestedAck() {
        return asked > psnTracker.oldestUnacked();
    }

    /** For a peer that, like Linux's rxe, acknowledges only when it is asked to. */
    void requestAckAlways() {
        alwaysRequestsAck = true;
    }

    /** Makes the last packet the next to be sent, as a tail loss probe. Of a Read, the last response is asked for. */
    void repeatLastPacket() {
        if (!probing && !probeWouldSkipResponses()) {
            psnTracker.goBackOne();
            rdAtomicSent -= PsnTracker.isReadOrAtomic(sends.get(psnTracker.sending())) ? 1 : 0;
            probing = true;
        }
    }

    /** Once Linux's rxe has been asked for the end of a Read, it ignores every request for an earlier part of it. */
    private boolean probeWouldSkipResponses() {
        long last = psnTracker.next() - 1;
        return !connection.isPeerVerbena()
                && last > psnTracker.oldestUnacked()
                && sends.get(psnTracker.requestOf(last)).opcode == Opcode.READ;
    }

    void goBack() {
        psnTracker.goBack();
        probing = false;
        rdAtomicSent = rdAtomicDone;
        asked = psnTracker.oldestUnacked();
    }
}
