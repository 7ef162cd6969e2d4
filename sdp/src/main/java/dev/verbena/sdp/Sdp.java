package dev.verbena.sdp;

import static java.util.Objects.requireNonNull;

import dev.verbena.sdp.stream.BackgroundPoller;
import dev.verbena.sdp.stream.Endpoint;
import dev.verbena.sdp.stream.GuardedSet;
import dev.verbena.sdp.stream.SdpStream;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.sync.ProgressLock;
import java.io.IOException;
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
 * <p>No kernel goes on sending for a socket that is closed, so this object does. Close it before its device. If the
 * JVM exits first, a shutdown hook waits for the closed sockets instead.
 */
public final class Sdp implements AutoCloseable {
    private static final Duration LONGEST_FAREWELL = Duration.ofSeconds(10);

    final Device device;
    final SdpOptions options;
    final GuardedSet<SdpStream> streams = new GuardedSet<>();
    final BackgroundPoller background;
    final GuardedSet<Backlog> backlogs = new GuardedSet<>();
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
        return new SdpSocket(new ClientImpl(this));
    }

    /** A server socket that is not bound yet. */
    public SdpServerSocket newServerSocket() {
        return new SdpServerSocket(this);
    }

    /** Makes {@link SdpSocket}s. */
    public SocketFactory socketFactory() {
        return new ClientFactory(this);
    }

    /** Makes {@link SdpServerSocket}s. */
    public ServerSocketFactory serverSocketFactory() {
        return new ServerFactory(this);
    }

    /** The sockets take the device's progress groups in turn. */
    Endpoint openEndpoint() throws RdmaException {
        return Endpoint.open(device, Math.floorMod(opened.getAndIncrement(), device.progressGroups()));
    }

    interface Start {
        void run() throws IOException;
    }

    /** Starts something that {@link #close} is to find, unless it is too late for that. */
    void admit(Start start) throws IOException {
        try (var _ = lock.hold()) {
            checkOpen();
            start.run();
        }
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
        backlogs.forEach(Backlog::closeSocket);
        streams.forEach(SdpStream::closeSocket);
        linger();
        streams.forEach(SdpStream::destroy);
        background.close();
        unlessExiting(() -> Runtime.getRuntime().removeShutdownHook(atExit));
    }

    private void linger() {
        long deadline = System.nanoTime() + Math.min(LONGEST_FAREWELL.toNanos(), options.closeTimeout.toNanos());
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
