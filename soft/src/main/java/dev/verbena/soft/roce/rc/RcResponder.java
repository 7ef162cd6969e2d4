package dev.verbena.soft.roce.rc;

import dev.verbena.soft.engine.QueuePairContext;
import dev.verbena.soft.engine.TransportFaults;
import dev.verbena.soft.loop.Counter;
import dev.verbena.soft.roce.wire.AethSyndrome;
import dev.verbena.soft.roce.wire.BthOpcode;
import dev.verbena.soft.roce.wire.Psn;
import dev.verbena.soft.roce.wire.RocePacket;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.queue.Fault;
import dev.verbena.verbs.spi.AccessFlags;
import dev.verbena.verbs.support.Failures;
import java.lang.invoke.VarHandle;
import java.util.Arrays;

/**
 * The responder of an RC queue pair. It executes the peer's requests in order and once each, and decides which get an
 * ACK, a NAK or an RNR NAK.
 */
final class RcResponder {
    private static final long NO_GAP = Long.MAX_VALUE;
    private static final long MAX_MESSAGE_BYTES = 1L << 31;
    private static final long SHORT_SEND_BYTES = 16 << 10;

    private final AckNakSender ackSender;
    private final AckRepeatTimer ackRepeat;
    private final RcConnection connection;
    private final QueuePairContext queuePair;
    private final PayloadPlacement placement;
    private final ResponderResources resources;
    private final RethRange range;
    private final TailLossTimer tailLoss;
    private long expectedPsn;
    private int msn;

    /** The PSN of the last out-of-sequence request, until the expected one arrives. */
    private long lastOutOfSequence = NO_GAP;

    private boolean hasSeenGap;
    private boolean awaitsReceive;

    /** The sequence number and the result of each of the last atomics, as a ring that is made for the first. */
    private long[] atomics = {};

    private int nextAtomic;

    /** The keys of the last Reads that needed one, as a ring that is made for the first. */
    private int[] readKeys = {};

    private int nextReadKey;

    RcResponder(RcConnection connection) {
        this.connection = connection;
        queuePair = connection.queuePair();
        expectedPsn = connection.path().receivePsn();
        placement = new PayloadPlacement(queuePair, connection.mtu());
        range = new RethRange(queuePair);
        resources = new ResponderResources(connection, this);
        ackSender = new AckNakSender(connection, this, resources);
        tailLoss = new TailLossTimer(connection, this);
        ackRepeat = new AckRepeatTimer(connection, ackSender);
    }

    long expectedPsn() {
        return expectedPsn;
    }

    /** The message sequence number. */
    int msn() {
        return msn;
    }

    void onRequest(RocePacket packet) throws Fault {
        long psn = Psn.near(expectedPsn, packet.psn());
        if (psn > expectedPsn) {
            onOutOfSequence(psn);
        } else if (psn < expectedPsn) {
            onDuplicate(packet, psn);
        } else {
            try {
                execute(packet);
            } catch (NakException e) {
                throw ackSender.refuse(e, psn);
            }
        }
        resources.sendBurst();
    }

    /** A gap gets one NAK, and another only if the requester has gone back and the gap is still there. */
    private void onOutOfSequence(long psn) throws Fault {
        connection.count(Counter.OUT_OF_SEQUENCE);
        if (psn <= lastOutOfSequence && !awaitsReceive) {
            ackSender.oweNak(AethSyndrome.SEQUENCE_ERROR);
            connection.blackHoles().onGap(expectedPsn);
        }
        lastOutOfSequence = psn;
        hasSeenGap = true;
    }

    private void execute(RocePacket packet) throws NakException {
        lastOutOfSequence = NO_GAP;
        ackRepeat.stop();
        placement.checkOrder(packet);
        if (packet.has(BthOpcode.SEND | BthOpcode.WRITE)) {
            awaitsReceive = !placement.place(packet);
            if (awaitsReceive) {
                ackSender.oweNak(AethSyndrome.RNR_NAK | queuePair.minRnrTimer());
                return;
            }
            msn += packet.has(BthOpcode.LAST) ? 1 : 0;
            expectedPsn++;
            ackSender.oweAck(packet);
            return;
        }
        boolean read = packet.opcode() == BthOpcode.READ_REQUEST;
        if (!resources.makeRoom()) {
            throw NakException.invalid(TransportFaults.tooManyReads(
                    queuePair, read ? "An RDMA read" : "An atomic", connection.inboundReadDepth()));
        }
        expectedPsn += read ? read(packet) : atomic(packet);
        msn++;
        awaitsReceive = false;
        ackSender.oweNothing();
    }

    private long read(RocePacket packet) throws NakException {
        long bytes = packet.dmaLength();
        if (bytes > MAX_MESSAGE_BYTES) {
            throw NakException.protocolError(
                    queuePair, "An RDMA read asked for " + bytes + " bytes, and a message has at most 2 GiB.");
        }
        range.select(AccessFlags.REMOTE_READ, packet.key(), packet.address(), bytes);
        if (bytes > 0) {
            rememberKey(packet.key());
        }
        connection.count(Counter.READS_RECEIVED);
        resources.addRead(expectedPsn, packet, false);
        return Psn.count(bytes, connection.mtu());
    }

    private void rememberKey(int key) {
        if (readKeys.length == 0) {
            readKeys = new int[connection.inboundReadDepth()];
        }
        readKeys[nextReadKey] = key;
        nextReadKey = (nextReadKey + 1) % readKeys.length;
    }

    /** A duplicate with a wrong key gets no NAK, so it must not be a way to try new ones. */
    private boolean repeatsKey(RocePacket read) {
        for (int key : readKeys) {
            if (key == read.key()) {
                return true;
            }
        }
        return read.dmaLength() == 0;
    }

    private long atomic(RocePacket packet) throws NakException {
        if (packet.address() % Long.BYTES != 0) {
            throw NakException.invalid(TransportFaults.invalid(
                    Cause.MALFORMED_WORK_REQUEST,
                    TransportFaults.refused(queuePair, "An atomic"),
                    "Its address, 0x" + Long.toHexString(packet.address()) + ", is not a multiple of 8."));
        }
        if (packet.opcode() == BthOpcode.ATOMIC_WRITE) {
            return atomicWrite(packet);
        }
        range.select(AccessFlags.REMOTE_ATOMIC, packet.key(), packet.address(), Long.BYTES);
        if (atomics.length == 0) {
            atomics = new long[2 * connection.inboundReadDepth()];
            Arrays.fill(atomics, Long.MIN_VALUE);
        }
        long found = range.runAtomic(packet);
        atomics[nextAtomic] = expectedPsn;
        atomics[nextAtomic + 1] = found;
        nextAtomic = (nextAtomic + 2) % atomics.length;
        connection.count(Counter.ATOMICS_RECEIVED);
        resources.addAtomic(expectedPsn, found, false);
        return 1;
    }

    private long atomicWrite(RocePacket packet) throws NakException {
        if (packet.payloadBytes() != Long.BYTES) {
            throw NakException.protocolError(
                    queuePair, "An atomic write had " + Failures.bytes(packet.payloadBytes()) + ", and not 8.");
        }
        range.select(AccessFlags.REMOTE_WRITE, packet.key(), packet.address(), Long.BYTES);
        range.transfer(0, packet, Long.BYTES);
        VarHandle.releaseFence();
        connection.count(Counter.ATOMICS_RECEIVED);
        resources.addAtomicWrite(expectedPsn, false);
        return 1;
    }

    /** A Send or Write is acknowledged again, a Read runs again, and an atomic gets the result that it had. */
    private void onDuplicate(RocePacket packet, long psn) throws Fault {
        connection.count(Counter.DUPLICATES);
        tailLoss.onDuplicate();
        if (packet.opcode() == BthOpcode.ATOMIC_WRITE) {
            if (resources.goBackTo(psn)) {
                resources.addAtomicWrite(psn, true);
            }
        } else if (packet.has(BthOpcode.PAYLOAD)) {
            if (packet.hasAckReq()) {
                ackSender.oweAckAgain(psn);
            }
            if (!packet.has(BthOpcode.LAST) && !connection.isPeerVerbena() && endsWithWholeSendOrWrite()) {
                ackRepeat.onRetransmission();
            }
        } else if (packet.opcode() == BthOpcode.READ_REQUEST) {
            long end = psn + Psn.count(packet.dmaLength(), connection.mtu());
            if (end <= expectedPsn && repeatsKey(packet) && resources.goBackTo(psn)) {
                resources.addRead(psn, packet, true);
                connection.blackHoles().onReadRepeated(psn, (int) Math.min(connection.mtu(), packet.dmaLength()));
            }
        } else {
            for (int at = 0; at < atomics.length; at += 2) {
                if (atomics[at] == psn && resources.goBackTo(psn)) {
                    resources.addAtomic(psn, atomics[at + 1], true);
                }
            }
        }
    }

    private boolean endsWithWholeSendOrWrite() {
        return !placement.isInMessage() && ackSender.ackPsn() == expectedPsn - 1;
    }

    /** Sends or schedules the acknowledgement that is owed. */
    void endBatch() {
        ackSender.endBatch();
        // A Verbena peer's retransmit timer follows the round-trip time, so it needs no help.
        if (!connection.isPeerVerbena() && isIncomplete()) {
            tailLoss.onIncomplete();
        }
    }

    /**
     * Whether the peer is known to have more packets for us, which may be lost: the rest of a message, or those of a gap.
     * A short Send counts only once the path has lost a packet. Until then its sender has more likely paused, and a NAK
     * can end an SRP session: when rxe goes back, it repeats the memory registrations that it has queued, and fails.
     */
    boolean isIncomplete() {
        boolean mayHaveLostTail =
                placement.isInMessage() && (hasSeenGap || !placement.isInSendOfAtMost(SHORT_SEND_BYTES));
        return !awaitsReceive && (mayHaveLostTail || lastOutOfSequence != NO_GAP);
    }

    void sendSequenceNak() {
        ackSender.oweNak(AethSyndrome.SEQUENCE_ERROR);
        ackSender.endBatch();
    }

    /** The application has posted requests, and they have been sent. */
    void onPosted() {
        ackSender.onPosted();
    }

    /** Sends a fatal NAK, and returns the fault that ends the connection. */
    Fault refuse(NakException nak, long psn) {
        return ackSender.refuse(nak, psn);
    }

    boolean hasRefused() {
        return ackSender.hasRefused();
    }

    void stop() {
        ackSender.stop();
        resources.stop();
        tailLoss.stop();
        ackRepeat.stop();
    }
}
