package dev.verbena.sdp;

import static java.util.Objects.requireNonNull;

import dev.verbena.sdp.protocol.SocketResources;
import dev.verbena.sdp.protocol.StreamSettings;
import dev.verbena.sdp.stream.BackgroundPoller;
import dev.verbena.sdp.stream.GuardedSet;
import dev.verbena.sdp.stream.SdpStream;
import dev.verbena.sdp.wire.Hello;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceInfo;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.support.Addresses;
import dev.verbena.verbs.sync.ProgressLock;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ServerSocketFactory;
import javax.net.SocketFactory;

/**
 * Makes sockets that run over one RDMA device, by the Sockets Direct Protocol. Safe from any thread.
 *
 * {@snippet :
 * try (var device = Device.toward(address);
 *         var sdp = Sdp.on(device);
 *         var socket = sdp.socketFactory().createSocket(address.getAddress(), address.getPort())) {
 *     socket.getOutputStream().write(request);
 * }
 * }
 *
 * <p>This object delivers the remaining data of closed sockets, as the kernel does for TCP. So close it before its
 * device. If the JVM exits first, a shutdown hook waits for that data instead.
 */
public final class Sdp implements AutoCloseable {
    private static final Duration MAX_LINGER = Duration.ofSeconds(10);

    private final Device device;
    private final SdpOptions options;
    private final GuardedSet<SdpStream> streams = new GuardedSet<>();
    private final BackgroundPoller background;
    private final GuardedSet<AcceptQueue> acceptQueues = new GuardedSet<>();
    private final Thread atExit = Thread.ofPlatform()
            .name("verbena-sdp-exit")
            .inheritInheritableThreadLocals(false)
            .unstarted(this::linger);
    private final AtomicInteger opened = new AtomicInteger();
    private final ProgressLock lock = new ProgressLock();
    private volatile boolean closed;

    private Sdp(Device device, SdpOptions options) {
        this.device = requireNonNull(device, "device");
        this.options = requireNonNull(options, "options");
        background = new BackgroundPoller(options.probeInterval);
    }

    public static Sdp on(Device device) {
        return on(device, SdpOptions.defaults());
    }

    public static Sdp on(Device device, SdpOptions options) {
        Sdp sdp = new Sdp(device, options);
        unlessExiting(() -> Runtime.getRuntime().addShutdownHook(sdp.atExit));
        return sdp;
    }

    /** A socket that is not connected yet. */
    public SdpSocket newSocket() throws SocketException {
        return new SdpSocket(new SdpSocketImpl(this));
    }

    /** A server socket that is not bound yet. */
    public SdpServerSocket newServerSocket() {
        return new SdpServerSocket(this);
    }

    /** Makes {@link SdpSocket}s. */
    public SocketFactory socketFactory() {
        return new SdpSocketFactory(this);
    }

    /** Makes {@link SdpServerSocket}s. */
    public ServerSocketFactory serverSocketFactory() {
        return new SdpServerSocketFactory(this);
    }

    Device device() {
        return device;
    }

    InetAddress address() {
        return device.address();
    }

    DeviceInfo deviceInfo() {
        return device.info();
    }

    SdpOptions options() {
        return options;
    }

    /** The streams whose resources have not been released. */
    GuardedSet<SdpStream> streams() {
        return streams;
    }

    /** Sockets are assigned to the device's progress groups round-robin. */
    SocketResources openResources() throws RdmaException {
        return SocketResources.open(device, Math.floorMod(opened.getAndIncrement(), device.progressGroups()));
    }

    /** Holds the lock, so that {@link #close} either finds the stream or makes this throw. */
    SdpStream startStream(SocketResources resources, Hello hello, InetSocketAddress remote, boolean active)
            throws IOException {
        StreamSettings settings = new SocketOptionValues(options).settings();
        SdpStream stream = new SdpStream(resources, hello, Addresses.format(remote), settings, background, streams);
        try (var _ = lock.hold()) {
            checkOpen();
            stream.start(active);
        }
        return stream;
    }

    void addAcceptQueue(AcceptQueue queue) throws SocketException {
        try (var _ = lock.hold()) {
            checkOpen();
            acceptQueues.add(queue);
        }
    }

    void removeAcceptQueue(AcceptQueue queue) {
        acceptQueues.remove(queue);
    }

    boolean isClosed() {
        return closed;
    }

    void checkOpen() throws SocketException {
        if (closed) {
            throw new SocketException("The Sdp that made this socket is closed");
        }
    }

    /**
     * Closes every socket, and leaves the device open. Waits until the peers have what was written, but at most 10 s
     * or the close timeout. Those that do not by then are reset.
     */
    @Override
    public void close() {
        try (var _ = lock.hold()) {
            closed = true;
        }
        acceptQueues.forEach(AcceptQueue::closeSocket);
        streams.forEach(SdpStream::closeSocket);
        linger();
        streams.forEach(SdpStream::destroy);
        background.close();
        unlessExiting(() -> Runtime.getRuntime().removeShutdownHook(atExit));
    }

    private void linger() {
        long deadline = System.nanoTime() + Math.min(MAX_LINGER.toNanos(), options.closeTimeout.toNanos());
        streams.forEach(stream -> stream.linger(deadline - System.nanoTime()));
    }

    private static void unlessExiting(Runnable changeHooks) {
        try {
            changeHooks.run();
        } catch (IllegalStateException exiting) {
            // The hooks are running, and can no longer be changed.
        }
    }
}
