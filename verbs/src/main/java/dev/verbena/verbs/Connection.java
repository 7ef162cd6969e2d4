package dev.verbena.verbs;

import dev.verbena.verbs.spi.AccessFlags;
import dev.verbena.verbs.support.Checks;
import dev.verbena.verbs.support.Timeouts;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A connection with blocking calls, which suit virtual threads. Any number of threads may call at once.
 *
 * <p>A call stops waiting at the {@linkplain ConnectionOptions#withTimeout timeout}, on an interrupt, or when the
 * connection ends. In the last case it throws the connection's first fault, or {@link Cause#DISCONNECTED} if either
 * side closed it. A call that timed out or was interrupted leaves the connection open, and its work request may still
 * run. So do not touch its buffer until a later send, write or read has returned, or the connection is closed.
 *
 * <p>A connection adds no headers or messages of its own, so the peer may be any RDMA program. There is no flow
 * control: see {@link ConnectionOptions#withReceives}.
 */
public final class Connection implements AutoCloseable {
    /** Connects or accepts. */
    interface Handshake<E extends Exception> {
        void perform(QueuePair queuePair) throws RdmaException, E;
    }

    private static final int READ_SINK = AccessFlags.of(Access.READ_SINK);

    private final QueuePair queuePair;
    private final BlockingSender sender;
    private final BlockingReceiver receiver;
    private final Lifetime lifetime;
    private final long timeout;
    private final List<Lifetime> ownedResources = new ArrayList<>();
    private int pruneAt;

    private Connection(ProtectionDomain domain, ConnectionOptions options) throws RdmaException {
        Device device = domain.device();
        timeout = Timeouts.nanos(options.timeout());
        try {
            CompletionQueue sends = device.createCompletionQueue(BlockingSender.DEPTH, options.group());
            ownedResources.add(sends.lifetime);
            CompletionQueue receives = device.createCompletionQueue(Math.max(1, options.receives()), options.group());
            ownedResources.add(receives.lifetime);
            queuePair = domain.createQueuePair(
                    sends,
                    receives,
                    QueuePairOptions.defaults()
                            .withSendDepth(BlockingSender.DEPTH)
                            .withReceiveDepth(options.receives())
                            .withRetries(options.retries()));
            MemoryRegion slots = domain.allocate(
                    Math.max(1, (long) options.receives() * options.receiveBytes()), Access.LOCAL_WRITE);
            ownedResources.add(slots.lifetime);
            sender = new BlockingSender(queuePair, sends, timeout);
            receiver = new BlockingReceiver(queuePair, receives, slots, options);
        } catch (RdmaException | RuntimeException e) {
            ownedResources.forEach(Lifetime::close);
            throw e;
        }
        // The completion queues come first: closing one closes the queue pair, before any memory is freed.
        lifetime = new Lifetime(
                Lifetime.Kind.CONNECTION,
                () -> {
                    ownedResources.forEach(Lifetime::close);
                    sender.close();
                },
                device.lifetime,
                domain.lifetime);
    }

    static <E extends Exception> Connection open(Device device, ConnectionOptions options, Handshake<E> handshake)
            throws RdmaException, E {
        ProtectionDomain domain = options.domain().orElse(device.domain());
        if (!domain.device().equals(device)) {
            throw new IllegalArgumentException("The domain in options belongs to another device");
        }
        Connection connection = domain.lifetime.createChild(() -> new Connection(domain, options));
        boolean connected = false;
        try {
            handshake.perform(connection.queuePair);
            connected = true;
            return connection;
        } finally {
            if (!connected) {
                connection.close();
            }
        }
    }

    /**
     * The domain whose regions this connection can use. Unless {@linkplain ConnectionOptions#withDomain another was
     * given} it is the device's own, which outlives the connection and is shared with all the others.
     */
    public ProtectionDomain domain() {
        return queuePair.domain();
    }

    /**
     * {@linkplain ProtectionDomain#allocate Allocates} a region that closes with the connection. It is in the
     * connection's {@link #domain}, so any remote rights hold for the other connections of that domain too.
     */
    public MemoryRegion allocate(long length, Access... access) throws RdmaException {
        try {
            return lifetime.createChild(() -> {
                MemoryRegion region = domain().allocate(length, access);
                if (ownedResources.size() >= pruneAt) {
                    ownedResources.removeIf(part -> !part.isOpen());
                    pruneAt = 2 * ownedResources.size();
                }
                ownedResources.add(region.lifetime);
                return region;
            });
        } catch (IllegalStateException e) {
            throw ConnectionFailures.endedOrRethrow(queuePair, e);
        }
    }

    /** The private data that the peer sent when it connected or accepted. Some transports pad it with zeros. */
    public byte[] privateData() {
        return queuePair.privateData();
    }

    public InetSocketAddress localAddress() {
        return queuePair.localAddress().orElseThrow();
    }

    public InetSocketAddress remoteAddress() {
        return queuePair.remoteAddress().orElseThrow();
    }

    /** Why the connection ended, if it has. */
    public Optional<Failure> failure() {
        return ConnectionFailures.failure(queuePair);
    }

    /** The connection's counters, with the same names as in {@link QueuePair#counters}. */
    public Map<String, Long> counters() {
        return queuePair.counters();
    }

    /**
     * Sends a copy of the bytes as one message. When this returns, the message has been sent but may not have arrived.
     * Memory for a message of over 128 KiB is registered and freed on each call, so send such messages from a region if
     * speed matters.
     */
    public void send(byte[] message) throws RdmaException, InterruptedException {
        sender.sendCopy(message);
    }

    /** As {@link #send(byte[])}, but straight from a region. The buffer may be reused when this returns. */
    public void send(MemoryRegion source, long offset, long length) throws RdmaException, InterruptedException {
        sender.transfer(Opcode.SEND, source, offset, length, 0, 0);
    }

    /**
     * Takes the next message. Those that arrived before the connection ended are still delivered.
     *
     * @throws RdmaException with {@link Cause#TIMED_OUT} if none comes within the connection's timeout, 30 s by
     *     default. For a peer that may be silent, use {@link #poll}, or give a timeout that never ends.
     */
    public byte[] receive() throws RdmaException, InterruptedException {
        return receiver.receive(timeout);
    }

    /** As {@link #receive()}, with a timeout of its own. */
    public byte[] receive(Duration timeout) throws RdmaException, InterruptedException {
        return receiver.receive(Timeouts.nanos(timeout));
    }

    /** As {@link #receive(Duration)}, but returns nothing if no message comes in time. */
    public Optional<byte[]> poll(Duration timeout) throws RdmaException, InterruptedException {
        return Optional.ofNullable(receiver.poll(Timeouts.nanos(timeout)));
    }

    /**
     * Copies the next message into any memory, and returns its length.
     *
     * @throws IndexOutOfBoundsException if it does not fit. The message is then kept for the next call.
     */
    public int receive(MemorySegment into, Duration timeout) throws RdmaException, InterruptedException {
        return receiver.receive(into, Timeouts.nanos(timeout));
    }

    /** Reads all of the peer's memory into the start of a region with {@link Access#READ_SINK}. */
    public void read(RemoteRegion source, MemoryRegion sink) throws RdmaException, InterruptedException {
        read(source, 0, sink, 0, source.length());
    }

    /** Reads part of the peer's memory, of any length. The data is there when this returns. */
    public void read(RemoteRegion source, long sourceOffset, MemoryRegion sink, long sinkOffset, long length)
            throws RdmaException, InterruptedException {
        Checks.range("source", sourceOffset, length, source.length());
        Checks.range("sink", sinkOffset, length, sink.length());
        if ((sink.rights & READ_SINK) != READ_SINK) {
            throw new IllegalArgumentException(
                    "sink needs Access.READ_SINK, but has " + sink.access() + " [" + Cause.BAD_LOCAL_BUFFER.id() + "]");
        }
        sender.transfer(Opcode.READ, sink, sinkOffset, length, source.address() + sourceOffset, source.key());
    }

    /** Writes all of a region to the start of the peer's memory. */
    public void write(MemoryRegion source, RemoteRegion sink) throws RdmaException, InterruptedException {
        write(source, 0, sink, 0, source.length());
    }

    /**
     * Writes part of a region, of any length. When this returns the buffer may be reused, but the data may not have
     * arrived. A later message arrives after it, and {@link #awaitDelivery} waits for it.
     */
    public void write(MemoryRegion source, long sourceOffset, RemoteRegion sink, long sinkOffset, long length)
            throws RdmaException, InterruptedException {
        Checks.range("source", sourceOffset, length, source.length());
        Checks.range("sink", sinkOffset, length, sink.length());
        sender.transfer(Opcode.WRITE, source, sourceOffset, length, sink.address() + sinkOffset, sink.key());
    }

    /**
     * Waits until the peer's device has received all earlier Sends and Writes, and throws if it rejected one. On the
     * wire this is a zero-length RDMA Read, so the peer must allow Reads. Linux's {@code siw} can fail the connection
     * over such a Read; with such a peer, {@link #read} one byte instead.
     */
    public void awaitDelivery() throws RdmaException, InterruptedException {
        sender.readZeroBytes();
    }

    /**
     * Binds a memory window to part of a region, which gives this connection's peer access until the grant is closed.
     *
     * @see SendBatch#grant(long, Grant, MemoryRegion, long, long, Access)
     */
    public Grant grant(MemoryRegion region, long offset, long length, Access... access)
            throws RdmaException, InterruptedException {
        Checks.atLeast("the number of rights in access", access.length, 1);
        int rights = Arrays.stream(access).mapToInt(SendBatch::remoteRight).reduce(0, (all, one) -> all | one);
        return sender.grant(region, offset, length, rights);
    }

    /** Waits for the connection to end, and returns false if it has not when the time is up. */
    public boolean awaitDisconnect(Duration timeout) throws InterruptedException {
        return queuePair.awaitDisconnect(timeout);
    }

    /** {@linkplain QueuePair#disconnect Disconnects}, and ends the calls of other threads. */
    @Override
    public void close() {
        lifetime.close();
    }

    @Override
    public String toString() {
        return "connection on " + queuePair;
    }
}
