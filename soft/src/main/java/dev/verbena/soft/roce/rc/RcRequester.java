package dev.verbena.soft.roce.rc;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.verbena.soft.engine.SendQueue;
import dev.verbena.soft.loop.Counter;
import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.soft.loop.Timer;
import dev.verbena.soft.memory.RegionUnavailable;
import dev.verbena.soft.memory.SgeCursor;
import dev.verbena.soft.roce.port.SharedSendWindow;
import dev.verbena.soft.roce.wire.AethSyndrome;
import dev.verbena.soft.roce.wire.BthOpcode;
import dev.verbena.soft.roce.wire.Psn;
import dev.verbena.soft.roce.wire.RocePacket;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.Retries;
import dev.verbena.verbs.Status;
import dev.verbena.verbs.queue.Fault;
import dev.verbena.verbs.spi.WorkRequest;

/**
 * The requester of an RC queue pair. It handles ACKs, NAKs, responses and timeouts, completes work requests, and
 * retransmits with go-back-N. {@link RcRequestSender} builds its packets.
 */
final class RcRequester {
    private static final long SOCKET_FULL_NANOS = 100_000;

    /** How much longer to wait for an acknowledgement that was not asked for. */
    private static final long UNREQUESTED_ACK_NANOS = 10_000_000;

    private static final long NONE = Long.MIN_VALUE;

    private final RcConnection connection;
    private final SendQueue sends;
    private final ProgressGroup group;
    private final PsnTracker psnTracker;
    private final CongestionWindow window;
    private final RetransmitTimer retransmitTimer;
    private final SharedSendWindow.Share share;
    private final Pacer pacer;
    private final RcRequestSender sender;
    private final SgeCursor sink = new SgeCursor();
    private final Timer ackTimer;
    private final Timer pause;
    private final KeepAlive keepAlive;
    private int rnrNaks;

    /** The PSN of the last out-of-sequence response, until the missing one arrives. */
    private long lastOutOfSequence = NONE;

    RcRequester(RcConnection connection, int firstPsn) {
        this.connection = connection;
        sends = connection.sends();
        group = connection.group();
        psnTracker = new PsnTracker(connection.queuePair(), connection.mtu(), firstPsn);
        share = connection.joinSendWindow();
        window = new CongestionWindow(connection.mtu(), share);
        retransmitTimer = new RetransmitTimer(connection.retries());
        pacer = new Pacer(connection, window, retransmitTimer);
        sender = new RcRequestSender(connection, psnTracker, window, retransmitTimer, share, pacer);
        ackTimer = connection.newTimer(this::onTimeout);
        pause = connection.newTimer(this::resume);
        keepAlive = new KeepAlive(connection, psnTracker);
    }

    void transmit() throws Fault {
        if (psnTracker.sending() == sends.posted() || pause.isArmed()) {
            return;
        }
        boolean wasWaiting = psnTracker.isWaiting();
        if (sender.sendAll() == RcRequestSender.Outcome.SOCKET_FULL) {
            pause.armIn(SOCKET_FULL_NANOS);
        }
        psnTracker.complete();
        if (psnTracker.isWaiting()) {
            if (!wasWaiting) {
                retransmitTimer.restart(group.now());
            }
            armAckTimer();
        }
    }

    private void resume() throws Fault {
        retransmitTimer.onSentAgain(group.now());
        transmit();
        armAckTimer();
    }

    /** The timer is not moved when the deadline gets later. If it fires early, it is armed again. */
    private void armAckTimer() {
        long deadline = Math.min(deadline(), probeDeadline());
        if (!ackTimer.isDueBy(deadline)) {
            ackTimer.armIn(deadline - group.now());
        }
    }

    private long deadline() {
        return retransmitTimer.deadline() + (sender.hasRequestedAck() ? 0 : UNREQUESTED_ACK_NANOS);
    }

    private long probeDeadline() {
        return sender.hasRequestedAck() ? retransmitTimer.probeDeadline() : Long.MAX_VALUE;
    }

    private void onTimeout() throws Fault {
        long now = group.now();
        if (!psnTracker.isWaiting() || pause.isArmed()) {
            return;
        }
        if (now >= deadline()) {
            if (sender.hasRequestedAck()) {
                connection.count(Counter.ACK_TIMEOUTS);
                if (retransmitTimer.onTimeout(now)) {
                    throw retriesExceeded();
                }
                noteLoss();
                window.onTimeout();
            } else {
                sender.requestAckAlways();
            }
            goBack();
            transmit();
        } else if (now >= probeDeadline()) {
            retransmitTimer.onProbed();
            lastOutOfSequence = NONE;
            sender.repeatLastPacket();
            transmit();
        }
        armAckTimer();
    }

    long lastAcknowledged() {
        return psnTracker.oldestUnacked() - 1;
    }

    private void noteLoss() {
        connection
                .blackHoles()
                .onRequestLost(psnTracker.oldestUnacked(), psnTracker.payloadBytesOf(psnTracker.oldestUnacked()));
    }

    /** Unlike a timeout, a gap proves that the path has lost a packet. */
    private void noteGap() {
        noteLoss();
        share.onLoss(group.now());
        retransmitTimer.onLoss(group.now());
    }

    private boolean awaitsReadResponse() {
        return sends.get(psnTracker.requestOf(psnTracker.oldestUnacked())).opcode == Opcode.READ;
    }

    private Fault retriesExceeded() {
        MtuMismatch mismatch = connection
                .blackHoles()
                .ofRequest(psnTracker.payloadBytesOf(psnTracker.oldestUnacked()), awaitsReadResponse());
        return mismatch == null
                ? RequesterFaults.retryExceeded(connection, retransmitTimer.retryBudget())
                : RequesterFaults.tooLarge(connection, Status.RETRY_EXC_ERR, mismatch);
    }

    void onResponse(RocePacket packet) throws Fault {
        long before = psnTracker.oldestUnacked();
        take(packet);
        if (psnTracker.oldestUnacked() == before
                && packet.opcode() == BthOpcode.ACKNOWLEDGE
                && AethSyndrome.isAck(packet.syndrome())) {
            connection.onRepeatedAck();
        }
    }

    private void take(RocePacket packet) throws Fault {
        long psn = Psn.near(psnTracker.oldestUnacked(), packet.psn());
        if (!psnTracker.isOutstanding(psn)) {
            connection.count(psn < psnTracker.oldestUnacked() ? Counter.DUPLICATES : Counter.OUT_OF_SEQUENCE);
        } else if (packet.opcode() != BthOpcode.ACKNOWLEDGE) {
            if (acknowledgeBefore(psn)) {
                place(packet, psn);
                advanceTo(psn + 1);
            } else {
                onOutOfSequence(psn);
            }
        } else if (!AethSyndrome.isAck(packet.syndrome())) {
            onNak(packet.syndrome(), psn);
        } else if (!acknowledgeBefore(psn + 1)) {
            onOutOfSequence(psn);
        }
    }

    /** Returns false if the response to an earlier Read or atomic is missing. */
    private boolean acknowledgeBefore(long psn) {
        advanceTo(psnTracker.reach(psn));
        return psnTracker.oldestUnacked() == psn;
    }

    private void advanceTo(long psn) {
        if (psn > psnTracker.oldestUnacked()) {
            retransmitTimer.onArrivedBefore(psn, group.now(), share);
            window.onArrived(psn - psnTracker.oldestUnacked());
            rnrNaks = 0;
            lastOutOfSequence = NONE;
            psnTracker.onAcknowledged(psn);
            share.hold(psnTracker.next() - psn);
            // Over loopback the ACK comes before the thread sleeps, and a sleep with no timeout is cheaper.
            if (connection.queuePair().isLoopback() && !psnTracker.isWaiting()) {
                ackTimer.cancel();
            }
        }
    }

    /** Retransmits once for a missing response, and again if the responses start over and it is still missing. */
    private void onOutOfSequence(long psn) throws Fault {
        connection.count(Counter.OUT_OF_SEQUENCE);
        if (lastOutOfSequence == NONE || psn < lastOutOfSequence) {
            noteGap();
            onLoss();
        }
        lastOutOfSequence = psn;
    }

    private void onNak(int syndrome, long psn) throws Fault {
        boolean isOldest = acknowledgeBefore(psn);
        boolean rnr = AethSyndrome.isRnrNak(syndrome);
        connection.count(rnr ? Counter.RNR_NAKS_RECEIVED : Counter.NAKS_RECEIVED);
        if (!rnr && syndrome != AethSyndrome.SEQUENCE_ERROR) {
            throw RequesterFaults.ofNak(sends, psnTracker.requestOf(psn), syndrome);
        }
        if (rnr && pause.isArmed()) {
            return;
        }
        if (rnr && isOldest) {
            int allowed = connection.retries().notReady();
            boolean exhausted = allowed != Retries.ENDLESS && rnrNaks++ == allowed;
            MtuMismatch mismatch = awaitsReadResponse()
                    ? connection.blackHoles().onReadRnrNak(psn, psnTracker.payloadBytesOf(psn), exhausted)
                    : null;
            if (mismatch != null) {
                throw RequesterFaults.tooLarge(connection, Status.RNR_RETRY_EXC_ERR, mismatch);
            }
            if (exhausted) {
                throw RequesterFaults.rnrRetryExceeded(sends, allowed);
            }
            retransmitTimer.restart(group.now() + AethSyndrome.delayNanos(syndrome));
            pause.armIn(AethSyndrome.delayNanos(syndrome));
            connection.queuePair().onRnrNak();
        } else if (!rnr) {
            noteGap();
        }
        onLoss();
    }

    /**
     * Counts as a retry. A path that drops only large packets causes no timeout, because the small ones keep drawing
     * NAKs.
     */
    private void onLoss() throws Fault {
        if (retransmitTimer.onRetry(group.now())) {
            throw retriesExceeded();
        }
        window.onLoss();
        goBack();
    }

    private void goBack() {
        sender.goBack();
        share.hold(0);
        retransmitTimer.onSentAgain(group.now());
    }

    /** Takes the next response of the oldest request. Linux resumes a Read with any opcode, so only sizes are checked. */
    private void place(RocePacket packet, long psn) throws Fault {
        long number = sends.completed();
        WorkRequest request = sends.get(number);
        long offset = (psn - psnTracker.first(number)) * connection.mtu();
        boolean atomic = packet.opcode() == BthOpcode.ATOMIC_ACKNOWLEDGE;
        int bytes = atomic ? Long.BYTES : packet.payloadBytes();
        long expected = request.atomicWrite ? 0 : Math.min(connection.mtu(), request.length - offset);
        boolean likeRead = request.opcode == Opcode.READ || request.atomicWrite;
        if (!PsnTracker.isReadOrAtomic(request) || atomic == likeRead || bytes != expected) {
            throw RequesterFaults.badResponse(sends, packet);
        }
        int at = packet.payloadAt();
        if (atomic) {
            at = 0;
            packet.memory.set(JAVA_LONG_UNALIGNED, at, packet.original());
        } else {
            connection.counters().add(Counter.BYTES_RECEIVED, bytes);
        }
        try {
            sink.start(request, offset);
            sink.scatter(packet.memory, at, bytes, offset + bytes < request.length);
        } catch (RegionUnavailable e) {
            throw sends.requestFault(number, Status.LOC_PROT_ERR, Cause.BAD_LOCAL_BUFFER, e.fact());
        }
    }

    void stop() {
        ackTimer.cancel();
        pause.cancel();
        pacer.stop();
        keepAlive.stop();
        share.leave();
    }
}
