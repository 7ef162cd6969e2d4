package dev.verbena.soft.iwarp;

import dev.verbena.soft.engine.ByteStream;
import dev.verbena.soft.engine.Counter;
import dev.verbena.soft.engine.Fault;
import dev.verbena.soft.engine.Link;
import dev.verbena.soft.engine.LostMemory;
import dev.verbena.soft.engine.SendQueue;
import dev.verbena.soft.engine.SoftQueuePair;
import dev.verbena.soft.engine.Timer;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.Status;
import dev.verbena.verbs.spi.Addresses;
import dev.verbena.verbs.spi.Peer;
import dev.verbena.verbs.spi.Timeouts;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** An established connection: joins a queue pair to a stream, and decides how that ends. */
final class IwarpLink implements Link, ByteStream.Handler {
    /** So that one busy connection cannot keep its group from the others. */
    private static final int MAX_WRITES_A_CALL = 4;

    /**
     * Linux's siw replies before it listens for frames, and leaves one that comes too fast unread until more bytes
     * arrive. A Write of no bytes, which no program sees, follows at these times until the peer has been heard.
     */
    private static final long FIRST_NUDGE_NANOS = 5_000_000;

    private static final int NUDGE_BACK_OFF = 4;
    private static final long LAST_NUDGE_NANOS = 6_000_000_000L;

    private final SoftQueuePair queuePair;
    private final ByteStream stream;
    private final Staging staging;
    private final boolean crc;
    private final Requester requester;
    private final Transmitter transmitter;
    private final Inflow inflow;
    private final StallWatch stalls;
    private final Timer opening;
    private long nudgeDelay = FIRST_NUDGE_NANOS;
    private @Nullable Outgoing outgoing;
    private boolean blocked;
    private long bytesWritten;
    private long framesHeard;

    // How to end: with this Terminate, or none; or without a farewell, since the stream is of no more use.
    private @Nullable Terminate terminate = Terminate.of(TerminateCode.LOCAL_CATASTROPHIC, new byte[0]);
    private boolean streamBroken;

    private IwarpLink(SoftQueuePair queuePair, ByteStream stream, Staging staging, Terms terms, DeviceOptions options) {
        this.queuePair = queuePair;
        this.stream = stream;
        this.staging = staging;
        crc = terms.crc();
        int frameBytes = Math.clamp(options.frameBytes().orElseGet(stream::segmentBytes), 128, Fpdu.MAX_SENT_ULPDU);
        int maxContent = (frameBytes & ~3) - Fpdu.CRC_BYTES;
        Complaints complaints = new Complaints(queuePair);
        requester = new Requester(queuePair, terms, maxContent);
        Responder responder = new Responder(queuePair, complaints, terms, maxContent);
        transmitter = new Transmitter(requester, responder, terms);
        Receiver receiver = new Receiver(queuePair, complaints, requester, responder, terms);
        inflow = new Inflow(stream, new Deframer(receiver, complaints, terms), staging);
        stalls = watchForStalls(Timeouts.nanos(options.stallTimeout()));
        opening = staging.group.newTimer(terms.called() ? this::nudge : this::speakFirst);
    }

    /** Takes over a stream whose start-up is done. */
    static void establish(
            SoftQueuePair queuePair,
            ByteStream stream,
            Staging staging,
            Terms terms,
            DeviceOptions options,
            byte[] peersPrivateData) {
        IwarpLink link = new IwarpLink(queuePair, stream, staging, terms, options);
        stream.setHandler(link);
        queuePair.established(
                new Peer(
                        stream.localAddress(),
                        stream.remoteAddress(),
                        peersPrivateData,
                        terms.outboundReads(),
                        terms.inboundReads()),
                link);
        if (terms.peerMayMissFirstFrame()) {
            link.opening.armIn(FIRST_NUDGE_NANOS);
        } else if (!terms.called()) {
            options.speakFirstAfter().ifPresent(delay -> link.opening.armIn(Timeouts.nanos(delay)));
        }
        link.transmit();
    }

    private void nudge() {
        nudgeDelay *= NUDGE_BACK_OFF;
        if (nudgeDelay < LAST_NUDGE_NANOS) {
            opening.armIn(nudgeDelay);
        }
        requester.nudge();
        transmit();
    }

    private void speakFirst() {
        transmitter.release();
        transmit();
    }

    private StallWatch watchForStalls(long timeout) {
        String time = Timeouts.describe(timeout);
        return new StallWatch(
                staging.group,
                timeout,
                new StallWatch.Wait(
                        () -> blocked, () -> bytesWritten, () -> stalled("The peer took no bytes for " + time + ".")),
                new StallWatch.Wait(
                        inflow::isMidFrame,
                        () -> framesHeard,
                        () -> stalled("The peer left a frame unfinished for " + time + ".")),
                new StallWatch.Wait(
                        () -> !blocked && !requester.reads.isEmpty(),
                        () -> framesHeard,
                        () -> stalled("The peer answered no Read for " + time + ".")),
                new StallWatch.Wait(this::isHeldBack, () -> framesHeard, () -> neverSpoke(time)));
    }

    private boolean isHeldBack() {
        return !transmitter.mayTransmit() && requester.hasWork() && !opening.isArmed();
    }

    private void stalled(String fact) {
        abandon(oldestRequestFault(Status.RETRY_EXC_ERR, Cause.PEER_UNREACHABLE, fact));
    }

    private void neverSpoke(String time) {
        String fact =
                "iWARP lets the end that accepted send only after the caller has, and the caller sent nothing for "
                        + time + ".";
        abandon(oldestRequestFault(Status.RETRY_EXC_ERR, Cause.INCOMPATIBLE_PEER, fact)
                .advise("Check that the caller sends first, or see DeviceOptions.withSpeakFirstAfter."));
    }

    private Fault oldestRequestFault(Status status, Cause cause, String fact) {
        SendQueue sends = queuePair.sends();
        return sends.completed() < sends.posted()
                ? sends.requestFault(sends.completed(), status, cause, fact)
                : Fault.of(cause, Complaints.connectionFailed(queuePair), fact);
    }

    @Override
    public void onReadable() {
        if (receive() > 0) {
            transmit();
        }
    }

    /** Returns the bytes read, or -1 if the connection has ended. */
    private int receive() {
        try {
            int count = inflow.read();
            if (count > 0) {
                noteHeard();
            } else if (count < 0) {
                streamEnded(null);
            }
            return count;
        } catch (Violation e) {
            // It has sent a frame, if not a good one.
            transmitter.release();
            fail(e);
        } catch (Fault e) {
            terminate = null;
            queuePair.fail(e);
        } catch (IOException e) {
            streamEnded(e);
        } catch (RuntimeException | OutOfMemoryError e) {
            abandon(Mishaps.unexpected(Complaints.connectionFailed(queuePair), e));
        }
        return -1;
    }

    private void noteHeard() {
        long frames = queuePair.counters().get(Counter.FRAMES_RECEIVED);
        if (frames > 0 && framesHeard == 0) {
            opening.cancel();
            transmitter.release();
        }
        framesHeard = frames;
        requester.onPeerHeard();
        if (inflow.isMidFrame()) {
            stalls.start();
        }
    }

    private void streamEnded(@Nullable IOException error) {
        String how = error == null
                ? "The peer closed the connection, or its process ended"
                : "The TCP connection broke (" + error.getMessage() + ")";
        String failed = Complaints.connectionFailed(queuePair);
        if (inflow.isMidFrame()) {
            abandon(Fault.of(Cause.TRUNCATED_FRAME, failed, how + ", in the middle of a frame."));
        } else if (error != null) {
            abandon(Fault.of(Cause.PEER_UNREACHABLE, failed, how + ", with no word from the peer."));
        } else {
            terminate = null;
            String summary = "The connection to " + Addresses.format(stream.remoteAddress()) + " ended";
            queuePair.fail(Fault.of(Cause.DISCONNECTED, summary, how + "."));
        }
    }

    @Override
    public void onWritable() {
        send();
    }

    @Override
    public void transmit() {
        if (!blocked && transmitter.hasWork()) {
            send();
        } else if (!transmitter.mayTransmit()) {
            stalls.start();
        }
    }

    private void send() {
        try {
            setBlocked(!sendSome());
            if (blocked || !requester.reads.isEmpty() || !transmitter.mayTransmit()) {
                stalls.start();
            }
        } catch (Violation e) {
            fail(e);
        } catch (LostMemory e) {
            abandon(oldestRequestFault(Status.LOC_PROT_ERR, Cause.BAD_LOCAL_BUFFER, e.fact()));
        } catch (IOException e) {
            // A peer that hung up may have said why first.
            int count;
            do {
                count = receive();
            } while (count > 0);
            streamEnded(e);
        } catch (RuntimeException | OutOfMemoryError e) {
            abandon(Mishaps.unexpected(Complaints.connectionFailed(queuePair), e));
        }
    }

    /** Tells whether all the work is done. If not, the stream will say when to go on. */
    private boolean sendSome() throws Violation, IOException, LostMemory {
        Outgoing out = outgoing != null ? outgoing : staging.outgoing.borrow();
        outgoing = out;
        for (int writes = 0; writes < MAX_WRITES_A_CALL; writes++) {
            if (out.isEmpty()) {
                fill(out);
            }
            if (!flush(out)) {
                return false;
            }
            if (!transmitter.hasWork()) {
                outgoing = null;
                staging.giveBack(out);
                return true;
            }
        }
        return false;
    }

    private void fill(Outgoing out) throws Violation, IOException, LostMemory {
        try {
            transmitter.fill(out);
        } catch (Violation e) {
            // The requests ahead of the one at fault may still succeed.
            flush(out);
            throw e;
        }
    }

    private boolean flush(Outgoing out) throws IOException, LostMemory {
        if (!out.isEmpty()) {
            bytesWritten += out.writeTo(stream);
            if (!out.isEmpty()) {
                return false;
            }
        }
        out.clear();
        requester.onSent();
        return true;
    }

    private void setBlocked(boolean now) {
        if (blocked != now) {
            blocked = now;
            stream.wantWrite(now);
            staging.countBlocked(this, now);
        }
    }

    @Override
    public void returnLentMemory() {
        try {
            if (outgoing != null) {
                outgoing.returnLoans();
            }
        } catch (LostMemory e) {
            // Its arena is closed, so it is beyond anyone's reach, and the next write reports that.
        }
    }

    private void fail(Violation violation) {
        terminate = violation.terminate();
        queuePair.fail(violation.fault);
    }

    private void abandon(Fault fault) {
        streamBroken = true;
        queuePair.fail(fault);
    }

    @Override
    public void end(boolean orderly) {
        stalls.stop();
        opening.cancel();
        inflow.release();
        setBlocked(false);
        Outgoing lastFrames = outgoing;
        outgoing = null;
        try {
            if (!streamBroken) {
                if (!orderly && terminate != null && transmitter.mayTransmit()) {
                    lastFrames = lastFrames != null ? lastFrames : staging.outgoing.borrow();
                    lastFrames.putTerminate(terminate, crc);
                    queuePair.counters().increment(Counter.TERMINATES_SENT);
                }
                if (lastFrames != null) {
                    lastFrames.returnLoans();
                }
                Farewell.begin(stream, staging, lastFrames);
                return;
            }
        } catch (LostMemory | OutOfMemoryError e) {
            // A frame cannot be finished, so nothing can follow it.
        }
        if (lastFrames != null) {
            staging.giveBack(lastFrames);
        }
        stream.reset();
    }
}
