package dev.verbena.sdp.stream;

import dev.verbena.sdp.wire.Hello;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.support.ClosedResourceException;
import java.io.Closeable;
import java.io.IOException;
import java.net.SocketException;
import java.nio.ByteBuffer;

/** A connected byte stream with blocking calls, safe from any thread. It outlives its socket until it has ended. */
public final class SdpStream {
    private final Endpoint endpoint;
    private final Conversation conversation;
    private final Watchdog watchdog;
    private final Pump pump;
    private final Reading reading;
    private final Writing writing;
    private final Registrations registrations;
    private final GuardedSet<SdpStream> living;
    private volatile Closeable socket = this::close;

    /** The stream is among the living from {@link #start} until its memory is freed. */
    public SdpStream(
            Endpoint endpoint,
            Hello hello,
            String peer,
            Settings settings,
            BackgroundPoller background,
            GuardedSet<SdpStream> living) {
        this.endpoint = endpoint;
        this.living = living;
        conversation = new Conversation(endpoint, hello, peer, settings);
        watchdog = new Watchdog(conversation, settings);
        pump = new Pump(conversation, watchdog, background, this::releaseIfDone);
        reading = new Reading(conversation, pump, () -> socket.close());
        writing = new Writing(conversation, pump, () -> socket.close());
        registrations = new Registrations(endpoint.domain);
    }

    public void start(boolean caller) throws RdmaException {
        living.add(this);
        try {
            pump.start();
        } catch (RdmaException | RuntimeException e) {
            destroy();
            throw e;
        }
        // On iWARP the end that accepted may not send first, and not every device sends a ready-to-receive message.
        if (caller && endpoint.isIwarp()) {
            pump.run(conversation.messenger::sendUpdate);
        }
    }

    public int progressGroup() {
        return endpoint.queue.group();
    }

    /** Names what an interrupt closes. */
    public void belongTo(Closeable socket) {
        this.socket = socket;
    }

    public void configure(Settings settings) {
        pump.run(() -> {
            conversation.inbox.resize(settings.receiveBytes());
            conversation.outbox.configure(settings);
            watchdog.configure(settings);
        });
    }

    public int read(byte[] array, int offset, int length, int timeoutMillis) throws IOException {
        return reading.transfer(array, offset, length, Blocking.nanos(timeoutMillis));
    }

    public int read(ByteBuffer buffer, int timeoutMillis) throws IOException {
        return reading.transfer(buffer, registrations.find(buffer), Blocking.nanos(timeoutMillis));
    }

    public int available() throws IOException {
        return reading.available();
    }

    public void write(byte[] array, int offset, int length) throws IOException {
        writing.transfer(array, offset, length, Pump.FOREVER);
    }

    public int write(ByteBuffer buffer) throws IOException {
        return writing.transfer(buffer, registrations.find(buffer), Pump.FOREVER);
    }

    public void register(ByteBuffer buffer) throws IOException {
        try {
            registrations.add(buffer);
        } catch (ClosedResourceException closed) {
            throw Errors.closed();
        }
    }

    public void shutdownInput() {
        pump.run(conversation.inbox::discard);
    }

    public void shutdownOutput() {
        pump.run(conversation::shutOutput);
    }

    /** Shuts the output, and waits until the peer's SDP has all of it. */
    public void finishOutput() throws IOException {
        shutdownOutput();
        Blocking.await(writing.waitFor(this::isDeliveredOrThrow), Pump.FOREVER, socket);
    }

    private boolean isDeliveredOrThrow() throws SocketException {
        if (conversation.isDelivered()) {
            return true;
        }
        writing.checkOpen();
        Failure failure = conversation.failure();
        if (failure != null) {
            throw Errors.reset(failure);
        }
        return false;
    }

    /** Waits, if the output is shut, until it has been delivered or never can be. */
    public void linger(long nanos) {
        pump.awaitUninterruptibly(
                () -> !conversation.isOutputShut() || conversation.isDelivered() || conversation.hasEnded(), nanos);
    }

    /** Wakes all callers, and goes on delivering what was written. */
    public void close() {
        pump.run(conversation::close);
        releaseIfDone();
    }

    /** Closes the socket that the stream belongs to, unless it is closed: it may then be lingering, under its lock. */
    public void closeSocket() {
        try (var _ = pump.hold()) {
            if (conversation.isClosed()) {
                return;
            }
        }
        Errors.close(socket);
    }

    /** Closes, drops what has not been sent, and resets the peer. */
    public void abort() {
        pump.run(() -> {
            conversation.close();
            conversation.reset(conversation.failure(Cause.CLOSED, "This side reset it."));
        });
        releaseIfDone();
    }

    /** Closes and disconnects at once. */
    public void destroy() {
        pump.run(() -> conversation.end(conversation.failure(Cause.CLOSED, "This side was shut down.")));
        close();
    }

    private void releaseIfDone() {
        try (var _ = pump.hold()) {
            if (conversation.isClosed() && conversation.hasEnded()) {
                endpoint.close();
                living.remove(this);
            }
        }
    }
}
