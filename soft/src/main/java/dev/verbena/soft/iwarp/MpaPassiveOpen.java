package dev.verbena.soft.iwarp;

import static java.util.Objects.requireNonNull;

import dev.verbena.soft.engine.SoftQueuePair;
import dev.verbena.soft.iwarp.mpa.MpaFrame;
import dev.verbena.soft.iwarp.mpa.MpaFrameReader;
import dev.verbena.soft.iwarp.mpa.MpaNegotiation;
import dev.verbena.soft.iwarp.mpa.MpaParameters;
import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.soft.loop.Timer;
import dev.verbena.soft.net.ByteStream;
import dev.verbena.soft.net.NetworkException;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.queue.Fault;
import dev.verbena.verbs.spi.ConnectionParameters;
import dev.verbena.verbs.spi.ConnectionRequestHandle;
import dev.verbena.verbs.spi.QueuePairHandle;
import dev.verbena.verbs.support.Addresses;
import dev.verbena.verbs.support.Timeouts;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The responder's side of MPA connection set-up: reads the MPA request, holds it until the application accepts or
 * rejects it, and sends the reply (RFC 5044 §7.1).
 */
final class MpaPassiveOpen implements ByteStream.Handler, ConnectionRequestHandle {
    private static final long REJECT_LINGER_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final IwarpListener listener;
    private final IwarpTransport transport;
    private final ByteStream stream;
    private final ProgressGroup listenerGroup;
    private final String summary;
    private final MpaFrameReader reader;
    private final Timer deadline;
    private @Nullable MpaFrame request;
    private @Nullable Failure dropped;
    private boolean rejecting;

    MpaPassiveOpen(IwarpListener listener, IwarpTransport transport, ByteStream stream, ProgressGroup listenerGroup) {
        this.listener = listener;
        this.transport = transport;
        this.stream = stream;
        this.listenerGroup = listenerGroup;
        summary = "The call from " + Addresses.format(stream.remoteAddress()) + " failed";
        reader = new MpaFrameReader(false, summary);
        deadline = listenerGroup.newTimer(this::timedOut);
    }

    void start() {
        stream.setHandler(this);
        deadline.armIn(timeout());
        onReadable();
    }

    @Override
    public void onReadable() {
        if (rejecting) {
            close();
            return;
        }
        try {
            int count;
            do {
                count = request == null ? readRequest() : readSurplus();
            } while (count > 0 && request == null);
            if (count < 0) {
                throw peerClosed();
            }
        } catch (Fault e) {
            drop(e.failure());
        } catch (NetworkException e) {
            drop(NetworkException.toFailure(summary, e, Cause.PEER_UNREACHABLE));
        } catch (IOException e) {
            drop(peerClosed().failure());
        }
    }

    private int readRequest() throws IOException, Fault {
        int count = stream.read(reader.buffer());
        MpaFrame whole = reader.check();
        if (whole == null) {
            return count;
        }
        request = whole;
        Optional<String> incompatibility = MpaNegotiation.incompatibility(whole);
        if (incompatibility.isPresent()) {
            refuse(Cause.INCOMPATIBLE_PEER, "The caller " + incompatibility.get());
            return count;
        }
        deadline.armIn(timeout());
        listener.onRequest(this);
        return count;
    }

    /** An initiator sends nothing more until it has the reply (RFC 5044 §7.1.2), but it may close the connection. */
    private int readSurplus() throws IOException, Fault {
        int count = stream.read(ByteBuffer.allocate(1));
        if (count > 0) {
            throw Fault.of(Cause.PROTOCOL_VIOLATION, summary, "It sent more before its request was answered.");
        }
        return count;
    }

    private Fault peerClosed() {
        if (request != null) {
            return Fault.of(Cause.DISCONNECTED, summary, "It hung up before its request was answered.");
        }
        return reader.received() == 0
                ? Fault.of(Cause.INCOMPATIBLE_PEER, summary, "It hung up without sending an MPA request.")
                : Fault.of(Cause.TRUNCATED_FRAME, summary, "It hung up in the middle of its MPA request.");
    }

    private void timedOut() {
        String time = Timeouts.describe(timeout());
        if (rejecting) {
            close();
        } else if (request == null) {
            drop(Failure.of(Cause.TIMED_OUT, summary, "It sent no whole MPA request within " + time + "."));
        } else {
            refuse(Cause.TIMED_OUT, "The listener's program did not answer within " + time);
        }
    }

    /** Rejects the connection, unless that is already under way, and tells both ends why. */
    void refuse(Cause cause, String reason) {
        if (rejecting) {
            return;
        }
        Failure failure = Failure.of(cause, summary, reason + ".");
        if (request == null) {
            drop(failure);
            return;
        }
        dropped = failure;
        sendReject(reason.getBytes(StandardCharsets.US_ASCII));
        listener.onDropped(failure);
    }

    /** Drops the connection to make room in the backlog. */
    void evict(String reason) {
        refuse(Cause.RESOURCE_LIMIT, reason);
        if (rejecting) {
            close();
        }
    }

    /** Rejects, and waits for the initiator to close: Linux's siw loses a rejection that comes together with a FIN. */
    private void sendReject(byte[] privateData) {
        rejecting = true;
        listenerGroup.lingeringCloses().begin();
        listener.onRejecting(this);
        deadline.armIn(REJECT_LINGER_NANOS);
        try {
            write(MpaNegotiation.rejection(requireNonNull(request), privateData));
        } catch (IOException e) {
            close();
        }
    }

    private void drop(Failure failure) {
        dropped = failure;
        close();
        listener.onDropped(failure);
    }

    private void close() {
        if (rejecting) {
            rejecting = false;
            listenerGroup.lingeringCloses().end();
        }
        finish();
        stream.close();
    }

    private void finish() {
        deadline.cancel();
        listener.forget(this);
    }

    @Override
    public void onWritable() {}

    @Override
    public ConnectionParameters peer() {
        return new ConnectionParameters(
                stream.localAddress(),
                stream.remoteAddress(),
                requireNonNull(request).privateData(),
                0,
                0);
    }

    @Override
    public void reject(byte[] privateData) {
        listenerGroup.run(() -> {
            if (dropped == null) {
                sendReject(privateData);
            }
        });
    }

    @Override
    public void accept(QueuePairHandle handle, byte[] privateData) throws RdmaException {
        SoftQueuePair queuePair = (SoftQueuePair) handle;
        ProgressGroup group = queuePair.group();
        boolean moves = !group.equals(listenerGroup);
        if (moves) {
            // One group's lock at a time.
            listenerGroup.run(() -> stopWaiting(true));
        }
        group.lock();
        try {
            if (!moves) {
                stopWaiting(false);
            }
            establish(queuePair, privateData, moves);
        } catch (Fault e) {
            if (dropped == null) {
                stream.close();
            }
            queuePair.fail(e);
            throw e.failure().toException();
        } finally {
            group.unlock();
        }
    }

    private void stopWaiting(boolean leaveGroup) {
        if (dropped == null) {
            finish();
            if (leaveGroup) {
                stream.leave();
            }
        }
    }

    private void establish(SoftQueuePair queuePair, byte[] privateData, boolean moves) throws Fault {
        Failure earlier = queuePair.failure();
        if (earlier != null) {
            throw Fault.of(earlier);
        }
        queuePair.connecting(stream.remoteAddress(), null);
        if (dropped != null) {
            throw Fault.of(dropped);
        }
        MpaFrame asked = requireNonNull(request);
        DeviceOptions options = transport.options();
        MpaFrame reply = MpaNegotiation.acceptance(asked, options, queuePair.options(), privateData);
        try {
            if (moves) {
                stream.join(queuePair.group());
            }
            write(reply);
        } catch (IOException e) {
            throw peerClosed();
        }
        MpaParameters parameters = MpaNegotiation.responderParameters(reply, queuePair.options());
        IwarpConnection.establish(
                queuePair, stream, transport.pools(queuePair.group()), parameters, options, asked.privateData());
    }

    /** The first bytes on a TCP connection, and so few, always fit its buffer. */
    private void write(MpaFrame reply) throws IOException {
        ByteBuffer[] bytes = {reply.encode()};
        stream.write(bytes, 1);
        if (bytes[0].hasRemaining()) {
            throw new IOException("A new connection took only part of an MPA reply");
        }
    }

    private long timeout() {
        return Timeouts.nanos(transport.options().handshakeTimeout());
    }
}
