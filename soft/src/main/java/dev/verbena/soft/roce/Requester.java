package dev.verbena.soft.roce;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.verbena.soft.engine.Counter;
import dev.verbena.soft.engine.Fault;
import dev.verbena.soft.engine.ListCursor;
import dev.verbena.soft.engine.LostMemory;
import dev.verbena.soft.engine.ProgressGroup;
import dev.verbena.soft.engine.SendQueue;
import dev.verbena.soft.engine.Timer;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.Retries;
import dev.verbena.verbs.Status;
import dev.verbena.verbs.spi.WorkRequest;

/** The half of a connection that carries out the send queue: it takes the peer's answers, and goes back for losses. */
final class Requester {
    private static final long SOCKET_FULL_NANOS = 100_000;

    /** How much longer to wait for an acknowledgement that was not asked for. */
    private static final long UNASKED_NANOS = 10_000_000;

    private static final long NONE = Long.MIN_VALUE;

    private final ReliableLink link;
    private final SendQueue sends;
    private final ProgressGroup group;
    private final Flight flight;
    private final CongestionWindow window;
    private final Patience patience;
    private final Lane.Share share;
    private final RequestWriter writer;
    private final ListCursor sink = new ListCursor();
    private final Timer silence;
    private final Timer pause;
    private final KeepAlive keepAlive;
    private int notReadyAnswers;

    /** The last answer that came from beyond a gap, until that is filled. */
    private long lastStray = NONE;

    Requester(ReliableLink link, int firstPsn) {
        this.link = link;
        sends = link.queuePair.sends();
        group = link.station.group;
        flight = new Flight(link.queuePair, link.path.mtu(), firstPsn);
        window = new CongestionWindow(link.path.mtu());
        patience = new Patience(link.queuePair.options().retries());
        share = Lane.join(link, link::sendRequests);
        writer = new RequestWriter(link, flight, window, patience, share);
        silence = link.newTimer(this::onSilence);
        pause = link.newTimer(this::resume);
        keepAlive = new KeepAlive(link, flight);
    }

    void transmit() throws Fault {
        if (flight.sending == sends.posted() || pause.isArmed()) {
            return;
        }
        boolean wasWaiting = flight.isWaiting();
        if (writer.sendAll() == RequestWriter.Outcome.SOCKET_FULL) {
            pause.armIn(SOCKET_FULL_NANOS);
        }
        flight.complete();
        if (flight.isWaiting()) {
            if (!wasWaiting) {
                patience.restart(group.now());
            }
            watch();
        }
    }

    private void resume() throws Fault {
        patience.onSentAgain(group.now());
        transmit();
        watch();
    }

    /** The timer is left to run when the deadline moves away, and set again when it ends early. */
    private void watch() {
        long deadline = deadline();
        if (!silence.isDueBy(deadline)) {
            silence.armIn(deadline - group.now());
        }
    }

    private long deadline() {
        return patience.deadline() + (writer.hasAsked() ? 0 : UNASKED_NANOS);
    }

    private void onSilence() throws Fault {
        long now = group.now();
        if (!flight.isWaiting() || pause.isArmed()) {
            return;
        }
        if (now >= deadline()) {
            if (writer.hasAsked()) {
                link.count(Counter.ACK_TIMEOUTS);
                if (patience.onSilence(now)) {
                    throw retriesExceeded();
                }
                noteLoss();
                window.onSilence();
            } else {
                writer.askAlways();
            }
            goBack();
            transmit();
        }
        watch();
    }

    long lastAcknowledged() {
        return flight.unanswered - 1;
    }

    private void noteLoss() {
        link.blackHoles().onRequestLost(flight.unanswered, flight.payloadBytesOf(flight.unanswered));
    }

    private boolean awaitsReadResponse() {
        return sends.get(flight.requestOf(flight.unanswered)).opcode == Opcode.READ;
    }

    private Fault retriesExceeded() {
        MtuMismatch mismatch =
                link.blackHoles().ofRequest(flight.payloadBytesOf(flight.unanswered), awaitsReadResponse());
        return mismatch == null
                ? Answers.none(link, patience.allowance())
                : Answers.tooLarge(link, Status.RETRY_EXC_ERR, mismatch);
    }

    void onResponse(Packet packet) throws Fault {
        long before = flight.unanswered;
        take(packet);
        if (flight.unanswered == before && packet.opcode() == Op.ACKNOWLEDGE && Syndrome.isAck(packet.syndrome())) {
            link.onRepeatedAck();
        }
    }

    private void take(Packet packet) throws Fault {
        long psn = Psn.near(flight.unanswered, packet.psn());
        if (!flight.isOutstanding(psn)) {
            link.count(psn < flight.unanswered ? Counter.DUPLICATES : Counter.OUT_OF_SEQUENCE);
        } else if (packet.opcode() != Op.ACKNOWLEDGE) {
            if (acknowledgeBefore(psn)) {
                place(packet, psn);
                advanceTo(psn + 1);
            } else {
                onStray(psn);
            }
        } else if (!Syndrome.isAck(packet.syndrome())) {
            onRefusal(packet.syndrome(), psn);
        } else if (!acknowledgeBefore(psn + 1)) {
            onStray(psn);
        }
    }

    /** Returns false if the response to an earlier Read or atomic is missing. */
    private boolean acknowledgeBefore(long psn) {
        advanceTo(flight.reach(psn));
        return flight.unanswered == psn;
    }

    private void advanceTo(long psn) {
        if (psn > flight.unanswered) {
            window.onArrived(psn - flight.unanswered);
            patience.onArrivedBefore(psn, group.now());
            notReadyAnswers = 0;
            lastStray = NONE;
            flight.unanswered = psn;
            flight.complete();
            share.hold(flight.next - psn);
        }
    }

    /** Goes back once for a gap, and again if the answers start over with the gap still there. */
    private void onStray(long psn) throws Fault {
        link.count(Counter.OUT_OF_SEQUENCE);
        if (lastStray == NONE || psn < lastStray) {
            noteLoss();
            onLoss();
        }
        lastStray = psn;
    }

    private void onRefusal(int syndrome, long psn) throws Fault {
        boolean isOldest = acknowledgeBefore(psn);
        boolean notReady = Syndrome.isNotReady(syndrome);
        link.count(notReady ? Counter.RNR_NAKS_RECEIVED : Counter.NAKS_RECEIVED);
        if (!notReady && syndrome != Syndrome.SEQUENCE_ERROR) {
            throw Answers.refusal(sends, flight.requestOf(psn), syndrome);
        }
        if (notReady && pause.isArmed()) {
            return;
        }
        if (notReady && isOldest) {
            int allowed = link.queuePair.options().retries().notReady();
            boolean exhausted = allowed != Retries.ENDLESS && notReadyAnswers++ == allowed;
            MtuMismatch mismatch = awaitsReadResponse()
                    ? link.blackHoles().onReadNotReady(psn, flight.payloadBytesOf(psn), exhausted)
                    : null;
            if (mismatch != null) {
                throw Answers.tooLarge(link, Status.RNR_RETRY_EXC_ERR, mismatch);
            }
            if (exhausted) {
                throw Answers.neverReady(sends, allowed);
            }
            patience.restart(group.now() + Syndrome.delayNanos(syndrome));
            pause.armIn(Syndrome.delayNanos(syndrome));
        } else if (!notReady) {
            noteLoss();
        }
        onLoss();
    }

    /** A path that drops only large packets is never silent: the small ones bring word of the same gap for ever. */
    private void onLoss() throws Fault {
        if (patience.onSetback(group.now())) {
            throw retriesExceeded();
        }
        window.onLoss();
        goBack();
    }

    private void goBack() {
        writer.goBack();
        share.hold(0);
        patience.onSentAgain(group.now());
    }

    /** Takes the next response of the oldest request. Linux resumes a Read with any opcode, so only sizes are checked. */
    private void place(Packet packet, long psn) throws Fault {
        long number = sends.completed();
        WorkRequest request = sends.get(number);
        long offset = (psn - flight.first(number)) * link.path.mtu();
        boolean atomic = packet.opcode() == Op.ATOMIC_ACKNOWLEDGE;
        int bytes = atomic ? Long.BYTES : packet.payloadBytes();
        long expected = Math.min(link.path.mtu(), request.length - offset);
        if (!Flight.fetches(request) || atomic == (request.opcode == Opcode.READ) || bytes != expected) {
            throw Answers.senseless(sends, packet);
        }
        int at = packet.payloadAt();
        if (atomic) {
            at = 0;
            packet.memory.set(JAVA_LONG_UNALIGNED, at, packet.original());
        } else {
            link.queuePair.counters().add(Counter.BYTES_RECEIVED, bytes);
        }
        try {
            sink.start(request, offset);
            sink.scatter(packet.memory, at, bytes);
        } catch (LostMemory e) {
            throw sends.requestFault(number, Status.LOC_PROT_ERR, Cause.BAD_LOCAL_BUFFER, e.fact());
        }
    }

    void stop() {
        silence.cancel();
        pause.cancel();
        keepAlive.stop();
        share.leave();
    }
}
