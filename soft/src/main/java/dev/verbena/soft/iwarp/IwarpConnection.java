package dev.verbena.soft.iwarp;

import dev.verbena.soft.engine.QueuePairTransport;
import dev.verbena.soft.engine.SoftQueuePair;
import dev.verbena.soft.engine.TransportFaults;
import dev.verbena.soft.iwarp.ddp.Fpdu;
import dev.verbena.soft.iwarp.ddp.FpduDeframer;
import dev.verbena.soft.iwarp.ddp.FrameBufferPools;
import dev.verbena.soft.iwarp.ddp.RxPath;
import dev.verbena.soft.iwarp.ddp.TerminateException;
import dev.verbena.soft.iwarp.ddp.TerminateMessage;
import dev.verbena.soft.iwarp.ddp.TxPath;
import dev.verbena.soft.iwarp.mpa.MpaParameters;
import dev.verbena.soft.iwarp.rdmap.IwarpFaults;
import dev.verbena.soft.iwarp.rdmap.RdmapReceiver;
import dev.verbena.soft.iwarp.rdmap.RdmapRequester;
import dev.verbena.soft.iwarp.rdmap.RdmapResponder;
import dev.verbena.soft.iwarp.rdmap.RdmapTransmitter;
import dev.verbena.soft.loop.Counter;
import dev.verbena.soft.loop.Counters;
import dev.verbena.soft.loop.Timer;
import dev.verbena.soft.memory.PageLoader;
import dev.verbena.soft.memory.RegionUnavailable;
import dev.verbena.soft.net.ByteStream;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.queue.Fault;
import dev.verbena.verbs.spi.ConnectionParameters;
import dev.verbena.verbs.support.TerminateCode;
import dev.verbena.verbs.support.Timeouts;
import java.io.IOException;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * An established iWARP connection. It joins a queue pair to a TCP stream, drives the receive and transmit paths, and
 * decides how the stream is closed.
 */
public final class IwarpConnection implements QueuePairTransport, ByteStream.Handler {
    /**
     * Linux's siw replies before it listens for frames, and leaves one that comes too fast unread until more bytes
     * arrive. A Write of no bytes, which no program sees, follows at these times until the peer has been heard.
     */
    private static final long FIRST_EMPTY_WRITE_NANOS = 5_000_000;

    private static final int EMPTY_WRITE_BACK_OFF = 4;
    private static final long LAST_EMPTY_WRITE_NANOS = 6_000_000_000L;

    private final SoftQueuePair queuePair;
    private final ByteStream stream;
    private final FrameBufferPools pools;
    private final boolean crc;
    private final RdmapRequester requester;
    private final RdmapTransmitter transmitter;
    private final PageLoader pages;
    private final RxPath rx;
    private final TxPath tx;
    private final StallWatchdog stalls;
    private final Timer firstFrameTimer;
    private long emptyWriteDelay = FIRST_EMPTY_WRITE_NANOS;
    private boolean blocked;
    private boolean heard;
    private @Nullable IOException writeError;

    // The Terminate to send at the end, if any. A broken stream is reset, with no Terminate or graceful close.
    private @Nullable TerminateMessage terminate = TerminateMessage.of(TerminateCode.LOCAL_CATASTROPHIC, new byte[0]);
    private boolean streamBroken;

    private IwarpConnection(
            SoftQueuePair queuePair,
            ByteStream stream,
            FrameBufferPools pools,
            MpaParameters parameters,
            DeviceOptions options) {
        this.queuePair = queuePair;
        this.stream = stream;
        this.pools = pools;
        crc = parameters.crc();
        int frameBytes = Math.clamp(options.frameBytes().orElseGet(stream::segmentBytes), 128, Fpdu.MAX_SENT_ULPDU);
        int maxContent = (frameBytes & ~3) - Fpdu.CRC_BYTES;
        IwarpFaults faults = new IwarpFaults(queuePair);
        requester = new RdmapRequester(queuePair, parameters, maxContent);
        pages = new PageLoader(pools.group(), this::transmit);
        RdmapResponder responder =
                new RdmapResponder(queuePair, faults, parameters, maxContent, pages, stream.writesInKernel());
        transmitter = new RdmapTransmitter(requester, responder, parameters);
        RdmapReceiver receiver = new RdmapReceiver(queuePair, faults, requester, responder, parameters);
        rx = new RxPath(stream, new FpduDeframer(receiver, crc, stream.prefersLargeReads()), pools);
        tx = new TxPath(stream, transmitter, pools);
        stalls = watchForStalls(Timeouts.nanos(options.stallTimeout()));
        firstFrameTimer = pools.group().newTimer(parameters.initiator() ? this::sendEmptyWrite : this::speakFirst);
    }

    /** Takes over a stream whose MPA exchange is done. */
    static void establish(
            SoftQueuePair queuePair,
            ByteStream stream,
            FrameBufferPools pools,
            MpaParameters parameters,
            DeviceOptions options,
            byte[] peersPrivateData) {
        IwarpConnection connection = new IwarpConnection(queuePair, stream, pools, parameters, options);
        stream.setHandler(connection);
        queuePair.established(
                new ConnectionParameters(
                        stream.localAddress(),
                        stream.remoteAddress(),
                        peersPrivateData,
                        parameters.outboundReadDepth(),
                        parameters.inboundReadDepth()),
                connection);
        if (parameters.peerMayMissFirstFrame()) {
            connection.firstFrameTimer.armIn(FIRST_EMPTY_WRITE_NANOS);
        } else if (!parameters.initiator()) {
            options.speakFirstAfter().ifPresent(delay -> connection.firstFrameTimer.armIn(Timeouts.nanos(delay)));
        }
        connection.transmit();
    }

    private void sendEmptyWrite() {
        emptyWriteDelay *= EMPTY_WRITE_BACK_OFF;
        if (emptyWriteDelay < LAST_EMPTY_WRITE_NANOS) {
            firstFrameTimer.armIn(emptyWriteDelay);
        }
        requester.queueEmptyWrite();
        transmit();
    }

    private void speakFirst() {
        transmitter.release();
        transmit();
    }

    private StallWatchdog watchForStalls(long timeout) {
        Counters counters = queuePair.counters();
        // Frames with no payload are no progress, or a peer could keep a Read or a receive for ever.
        LongSupplier data = () ->
                counters.get(Counter.BYTES_RECEIVED) + counters.get(Counter.SENDS_RECEIVED) + requester.delivered();
        Function<String, Runnable> stalled = what -> () -> abandon(IwarpFaults.stalled(queuePair, what, timeout));
        return new StallWatchdog(
                pools.group(),
                timeout,
                new StallWatchdog.Wait(() -> blocked, tx::bytesWritten, stalled.apply("took no bytes")),
                new StallWatchdog.Wait(
                        rx::isMidFrame,
                        () -> counters.get(Counter.FRAMES_RECEIVED),
                        stalled.apply("left a frame unfinished")),
                new StallWatchdog.Wait(
                        queuePair.receives()::isMidMessage, data, stalled.apply("left a message unfinished")),
                new StallWatchdog.Wait(
                        () -> !blocked && requester.hasOutstandingReads(), data, stalled.apply("answered no Read")),
                new StallWatchdog.Wait(
                        () -> !transmitter.mayTransmit() && requester.hasWork() && !firstFrameTimer.isArmed(),
                        data,
                        () -> abandon(IwarpFaults.initiatorNeverSent(queuePair, timeout))));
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
            int count = rx.read();
            if (count > 0) {
                noteHeard();
            } else if (count < 0) {
                streamEnded(writeError);
            }
            return count;
        } catch (TerminateException e) {
            answerEarlierReads();
            fail(e);
        } catch (Fault e) {
            terminate = null;
            queuePair.fail(e);
        } catch (IOException e) {
            streamEnded(e);
        } catch (RuntimeException | Error e) {
            abandon(TransportFaults.unexpected(TransportFaults.connectionFailed(queuePair), e));
        }
        return -1;
    }

    private void noteHeard() {
        if (!heard && queuePair.counters().get(Counter.FRAMES_RECEIVED) > 0) {
            heard = true;
            firstFrameTimer.cancel();
            transmitter.release();
        }
        requester.onPeerHeard();
        if (rx.isMidFrame() || queuePair.receives().isMidMessage()) {
            stalls.start();
        }
    }

    /**
     * Answers the Reads that came before a bad frame, as far as the stream has room, so that the peer's first error is
     * for the request at fault.
     */
    private void answerEarlierReads() {
        transmitter.respondOnly();
        try {
            if (!blocked && transmitter.hasWork()) {
                tx.write();
            }
        } catch (TerminateException | IOException | RegionUnavailable | OutOfMemoryError e) {
            // The connection is ending anyway, over the fault that was found first.
        }
    }

    private void streamEnded(@Nullable IOException error) {
        terminate = null;
        streamBroken = error != null || rx.isMidFrame();
        queuePair.fail(IwarpFaults.streamEnded(queuePair, error, rx.isMidFrame()));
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
            setBlocked(!tx.write());
            if (blocked || requester.hasOutstandingReads() || !transmitter.mayTransmit()) {
                stalls.start();
            }
        } catch (TerminateException e) {
            fail(e);
        } catch (RegionUnavailable e) {
            abandon(IwarpFaults.lostPayload(queuePair, tx.buffer().ownerOfLostMemory(), e));
        } catch (IOException e) {
            // A peer that hung up may have said why first.
            writeError = e;
            int count;
            do {
                count = receive();
            } while (count > 0);
            streamEnded(e);
        } catch (RuntimeException | Error e) {
            abandon(TransportFaults.unexpected(TransportFaults.connectionFailed(queuePair), e));
        }
    }

    private void setBlocked(boolean now) {
        if (blocked != now) {
            blocked = now;
            stream.wantWrite(now);
            pools.countBlocked(this, now);
        }
    }

    @Override
    public void returnLentMemory() {
        try {
            tx.returnLoans();
        } catch (RegionUnavailable e) {
            // Its arena is closed, so it is beyond anyone's reach, and the next write reports that.
        }
    }

    private void fail(TerminateException violation) {
        terminate = violation.terminate();
        queuePair.fail(violation.fault());
    }

    private void abandon(Fault fault) {
        streamBroken = true;
        queuePair.fail(fault);
    }

    @Override
    public void end(boolean orderly) {
        stalls.stop();
        pages.close();
        firstFrameTimer.cancel();
        rx.release();
        setBlocked(false);
        if (!streamBroken && prepareLastFrames(orderly)) {
            GracefulClose.begin(stream, pools, tx.detachBuffer());
        } else {
            tx.release();
            stream.reset();
        }
    }

    /** Returns false if a frame cannot be finished, so that nothing can follow it. */
    private boolean prepareLastFrames(boolean orderly) {
        try {
            if (!orderly && terminate != null && transmitter.mayTransmit()) {
                tx.buffer().putTerminate(terminate, crc);
                queuePair.counters().increment(Counter.TERMINATES_SENT);
            }
            tx.returnLoans();
            return true;
        } catch (RegionUnavailable | OutOfMemoryError e) {
            return false;
        }
    }
}
