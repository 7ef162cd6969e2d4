package dev.verbena.soft.iwarp;

import dev.verbena.soft.engine.ByteStream;
import dev.verbena.soft.engine.Counter;
import dev.verbena.soft.engine.Counters;
import dev.verbena.soft.engine.Fault;
import dev.verbena.soft.engine.Faults;
import dev.verbena.soft.engine.Link;
import dev.verbena.soft.engine.LostMemory;
import dev.verbena.soft.engine.SoftQueuePair;
import dev.verbena.soft.engine.Timer;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.spi.Peer;
import dev.verbena.verbs.support.TerminateCode;
import dev.verbena.verbs.support.Timeouts;
import java.io.IOException;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** An established connection: joins a queue pair to a stream, and decides how that ends. */
final class IwarpLink implements Link, ByteStream.Handler {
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
    private final Outflow outflow;
    private final StallWatch stalls;
    private final Timer opening;
    private long nudgeDelay = FIRST_NUDGE_NANOS;
    private boolean blocked;
    private boolean heard;
    private @Nullable IOException writeError;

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
        outflow = new Outflow(stream, transmitter, requester, staging);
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
                        terms.outboundReadDepth(),
                        terms.inboundReadDepth()),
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
        Counters counters = queuePair.counters();
        // Frames with no payload are no progress, or a peer could keep a Read or a receive for ever.
        LongSupplier data = () ->
                counters.get(Counter.BYTES_RECEIVED) + counters.get(Counter.SENDS_RECEIVED) + requester.delivered();
        Function<String, Runnable> stalled = what -> () -> abandon(Endings.stalled(queuePair, what, timeout));
        return new StallWatch(
                staging.group,
                timeout,
                new StallWatch.Wait(() -> blocked, outflow::bytesWritten, stalled.apply("took no bytes")),
                new StallWatch.Wait(
                        inflow::isMidFrame,
                        () -> counters.get(Counter.FRAMES_RECEIVED),
                        stalled.apply("left a frame unfinished")),
                new StallWatch.Wait(queuePair.receives()::isLanding, data, stalled.apply("left a message unfinished")),
                new StallWatch.Wait(
                        () -> !blocked && !requester.reads.isEmpty(), data, stalled.apply("answered no Read")),
                new StallWatch.Wait(
                        () -> !transmitter.mayTransmit() && requester.hasWork() && !opening.isArmed(),
                        data,
                        () -> abandon(Endings.callerNeverSpoke(queuePair, timeout))));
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
                streamEnded(writeError);
            }
            return count;
        } catch (Violation e) {
            answerEarlierReads();
            fail(e);
        } catch (Fault e) {
            terminate = null;
            queuePair.fail(e);
        } catch (IOException e) {
            streamEnded(e);
        } catch (RuntimeException | Error e) {
            abandon(Faults.unexpected(Faults.connectionFailed(queuePair), e));
        }
        return -1;
    }

    private void noteHeard() {
        if (!heard && queuePair.counters().get(Counter.FRAMES_RECEIVED) > 0) {
            heard = true;
            opening.cancel();
            transmitter.release();
        }
        requester.onPeerHeard();
        if (inflow.isMidFrame() || queuePair.receives().isLanding()) {
            stalls.start();
        }
    }

    /** As far as the stream has room, so that the peer's first failure is the request at fault. */
    private void answerEarlierReads() {
        transmitter.respondOnly();
        try {
            if (!blocked && transmitter.hasWork()) {
                outflow.write();
            }
        } catch (Violation | IOException | LostMemory | OutOfMemoryError e) {
            // The connection is ending anyway, over the fault that was found first.
        }
    }

    private void streamEnded(@Nullable IOException error) {
        terminate = null;
        streamBroken = error != null || inflow.isMidFrame();
        queuePair.fail(Endings.streamEnded(queuePair, error, inflow.isMidFrame()));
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
            setBlocked(!outflow.write());
            if (blocked || !requester.reads.isEmpty() || !transmitter.mayTransmit()) {
                stalls.start();
            }
        } catch (Violation e) {
            fail(e);
        } catch (LostMemory e) {
            abandon(Endings.lostPayload(queuePair, outflow.buffer().ownerOfLostMemory(), e));
        } catch (IOException e) {
            // A peer that hung up may have said why first.
            writeError = e;
            int count;
            do {
                count = receive();
            } while (count > 0);
            streamEnded(e);
        } catch (RuntimeException | Error e) {
            abandon(Faults.unexpected(Faults.connectionFailed(queuePair), e));
        }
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
            outflow.returnLoans();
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
        if (!streamBroken && prepareLastFrames(orderly)) {
            Farewell.begin(stream, staging, outflow.surrender());
        } else {
            outflow.release();
            stream.reset();
        }
    }

    /** Returns false if a frame cannot be finished, so that nothing can follow it. */
    private boolean prepareLastFrames(boolean orderly) {
        try {
            if (!orderly && terminate != null && transmitter.mayTransmit()) {
                outflow.buffer().putTerminate(terminate, crc);
                queuePair.counters().increment(Counter.TERMINATES_SENT);
            }
            outflow.returnLoans();
            return true;
        } catch (LostMemory | OutOfMemoryError e) {
            return false;
        }
    }
}
