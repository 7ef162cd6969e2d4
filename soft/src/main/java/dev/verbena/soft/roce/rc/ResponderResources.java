package dev.verbena.soft.roce.rc;

import dev.verbena.soft.loop.Counter;
import dev.verbena.soft.loop.Timer;
import dev.verbena.soft.roce.port.SharedSendWindow;
import dev.verbena.soft.roce.wire.AethSyndrome;
import dev.verbena.soft.roce.wire.BthOpcode;
import dev.verbena.soft.roce.wire.Psn;
import dev.verbena.soft.roce.wire.RocePacket;
import dev.verbena.verbs.queue.Fault;
import dev.verbena.verbs.spi.AccessFlags;
import java.util.ArrayDeque;

/**
 * The responses that are owed for the peer's Reads and atomics, in order. Responses are not acknowledged, so no window
 * limits them. A long one is paced in bursts, and the gap between bursts grows while the peer keeps retransmitting its
 * Read.
 */
final class ResponderResources {
    private static final long LEAST_PACING_NANOS = 50_000;
    private static final long MOST_PACING_NANOS = 8_000_000;

    private static final class Response {
        long firstPsn;
        long packets;
        long sent;
        boolean repeated;
        boolean atomic;
        long original;
        int key;
        long address;
        long length;
    }

    private final RcConnection connection;
    private final RcResponder responder;
    private final ArrayDeque<Response> owed = new ArrayDeque<>(1);
    private final ArrayDeque<Response> spare = new ArrayDeque<>(1);
    private final RethRange range;
    private final Timer pacing;
    private long pacingNanos = LEAST_PACING_NANOS;

    ResponderResources(RcConnection connection, RcResponder responder) {
        this.connection = connection;
        this.responder = responder;
        range = new RethRange(connection.queuePair());
        pacing = connection.newTimer(() -> {
            sendBurst();
            responder.endBatch();
        });
    }

    boolean isEmpty() {
        return owed.isEmpty();
    }

    /**
     * Whether a new request is within the read depth. Responses to duplicates are dropped to make room, as they may be
     * stale.
     */
    boolean makeRoom() {
        if (!hasRoom()) {
            owed.removeIf(response -> response.repeated);
        }
        return hasRoom();
    }

    private boolean hasRoom() {
        return owed.size() < connection.inboundReadDepth();
    }

    /**
     * Drops the responses from this PSN on, which the requester will ask for again. Returns whether there is room for
     * one.
     */
    boolean goBackTo(long psn) {
        while (!owed.isEmpty() && owed.getLast().firstPsn + owed.getLast().packets > psn) {
            spare.addLast(owed.removeLast());
        }
        pacingNanos = Math.min(2 * pacingNanos, MOST_PACING_NANOS);
        return hasRoom();
    }

    void addRead(long psn, RocePacket request, boolean repeated) {
        Response response = add(psn, Psn.count(request.dmaLength(), connection.mtu()), false, repeated);
        response.key = request.key();
        response.address = request.address();
        response.length = request.dmaLength();
    }

    /** An atomic write is answered as a Read of no bytes is. */
    void addAtomicWrite(long psn, boolean repeated) {
        add(psn, 1, false, repeated).length = 0;
    }

    void addAtomic(long psn, long original, boolean repeated) {
        add(psn, 1, true, repeated).original = original;
    }

    private Response add(long psn, long packets, boolean atomic, boolean repeated) {
        Response response = spare.isEmpty() ? new Response() : spare.removeLast();
        response.firstPsn = psn;
        response.packets = packets;
        response.sent = 0;
        response.atomic = atomic;
        response.repeated = repeated;
        owed.addLast(response);
        if (!repeated) {
            pacingNanos = Math.max(LEAST_PACING_NANOS, pacingNanos - pacingNanos / 4);
        }
        return response;
    }

    void sendBurst() throws Fault {
        if (owed.isEmpty() || pacing.isArmed()) {
            return;
        }
        // A Verbena peer's own window and pacing limit what it asks for, so each of its requests is answered at once.
        int burst = connection.isPeerVerbena()
                ? CongestionWindow.mostReadPackets(connection.mtu())
                : SharedSendWindow.basePackets(connection.mtu());
        int sent = 0;
        connection.worker().cork();
        try {
            while (sent < burst && !owed.isEmpty() && sendNext(owed.getFirst())) {
                sent++;
            }
        } finally {
            connection.worker().uncork();
        }
        if (!owed.isEmpty()) {
            pacing.armIn(pacingNanos);
        }
    }

    private boolean sendNext(Response response) throws Fault {
        long psn = response.firstPsn + response.sent;
        try {
            RocePacket packet =
                    response.atomic ? connection.begin(BthOpcode.ATOMIC_ACKNOWLEDGE, psn, 0) : readData(response, psn);
            if (response.atomic) {
                packet.setOriginal(response.original);
            }
            if (packet.has(BthOpcode.AETH)) {
                packet.setAeth(AethSyndrome.ACK, responder.msn());
            }
            if (!connection.send()) {
                return false;
            }
            response.sent++;
            connection.counters().add(Counter.BYTES_SENT, response.repeated ? 0 : packet.payloadBytes());
        } catch (NakException e) {
            // The memory window may have been invalidated since the original request, which is not the peer's fault.
            if (!response.repeated) {
                throw responder.refuse(e, psn);
            }
            response.sent = response.packets;
        }
        if (response.sent == response.packets) {
            spare.addLast(owed.removeFirst());
        }
        return true;
    }

    private RocePacket readData(Response response, long psn) throws NakException {
        long offset = response.sent * connection.mtu();
        int bytes = (int) Math.min(connection.mtu(), response.length - offset);
        RocePacket packet = connection.begin(
                BthOpcode.ofResponse(response.sent == 0, response.sent + 1 == response.packets), psn, bytes);
        if (offset > 0) {
            range.reselect(AccessFlags.REMOTE_READ, response.key, response.address, response.length);
        } else if (bytes > 0) {
            range.select(AccessFlags.REMOTE_READ, response.key, response.address, response.length);
        }
        range.transfer(offset, packet, bytes);
        return packet;
    }

    void stop() {
        pacing.cancel();
    }
}
