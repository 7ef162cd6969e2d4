package dev.verbena.nio.device;

import dev.verbena.sdp.cm.SdpDevice;
import dev.verbena.sdp.protocol.StreamSettings;
import dev.verbena.sdp.stream.SdpStream;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.support.Addresses;
import java.io.IOException;
import java.net.BindException;
import java.net.Inet4Address;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Opens one device for each provider and local address when it is first needed, and keeps it until {@link #close}. So
 * there are at most as many as the providers times this host's addresses. Safe from any thread.
 */
public final class Devices implements AutoCloseable {
    private static final String SOFTWARE_ROCE = "roce";
    private static final String ADAPTERS = "ibverbs";
    private static final String TRAFFIC_CLASS = "verbena.nio.trafficClass";
    private static final int CORES_PER_GROUP = 4;
    private static final int MAX_GROUPS = 16;

    /** A device that could not be opened is not tried again for this long, so that falling back stays cheap. */
    private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(10);

    /** A key with {@code ownLoopback} is for the callers of peers at the address, and not for a device there. */
    private record Key(String provider, InetAddress address, boolean ownLoopback) {}

    private record Opened(Device device, SdpDevice sdp) {}

    private record Failed(IOException why, long when) {}

    private final ReentrantLock lock = new ReentrantLock();
    private final Map<Key, Opened> opened = new ConcurrentHashMap<>();
    private final Map<Key, Failed> failed = new HashMap<>();
    private boolean closed;

    /** The devices on which a listener at the address must listen. There is at least one. */
    public List<SdpDevice> forListener(String provider, InetAddress address) throws IOException {
        if (address.isAnyLocalAddress() && provider.equals(ADAPTERS)) {
            return adapters(address);
        }
        if (address.isAnyLocalAddress() && provider.equals(SOFTWARE_ROCE)) {
            throw new BindException("Software RoCE cannot listen on the wildcard address, because each of its addresses"
                    + " serves one process. Bind to one address of this host, or use iwarp or shm");
        }
        return List.of(at(provider, address));
    }

    /** A device is one adapter's port, so the wildcard takes a device at each address that an adapter has. */
    private List<SdpDevice> adapters(InetAddress wildcard) throws IOException {
        List<InetAddress> candidates = NetworkInterface.networkInterfaces()
                .flatMap(NetworkInterface::inetAddresses)
                .filter(address -> !address.isLoopbackAddress() && !address.isLinkLocalAddress())
                .filter(address -> wildcard instanceof Inet6Address || address instanceof Inet4Address)
                .toList();
        List<SdpDevice> devices = new ArrayList<>();
        BindException none = new BindException("No address of this host belongs to an RDMA adapter");
        for (InetAddress address : candidates) {
            try {
                devices.add(at(ADAPTERS, address));
            } catch (IOException e) {
                none.addSuppressed(e);
            }
        }
        if (devices.isEmpty()) {
            throw none;
        }
        return devices;
    }

    /** The device at a local address. */
    public SdpDevice at(String provider, InetAddress address) throws IOException {
        return get(new Key(provider, address, false));
    }

    /** The device for a caller that has bound no address. The source is the address that the host's routes choose. */
    public SdpDevice toward(String provider, InetAddress peer, InetAddress source) throws IOException {
        // A RoCE peer on this host holds its address's UDP port, so the caller needs another address.
        boolean onThisHost = peer.isLoopbackAddress() || peer.equals(source);
        return get(new Key(provider, source, onThisHost && provider.equals(SOFTWARE_ROCE)));
    }

    private SdpDevice get(Key key) throws IOException {
        Opened known = opened.get(key);
        if (known != null) {
            return known.sdp();
        }
        lock.lock();
        try {
            return openOnce(key).sdp();
        } finally {
            lock.unlock();
        }
    }

    private Opened openOnce(Key key) throws IOException {
        if (closed) {
            throw new SocketException("The selector provider is closed");
        }
        Opened known = opened.get(key);
        if (known != null) {
            return known;
        }
        long now = System.nanoTime();
        failed.values().removeIf(failure -> now - failure.when() >= RETRY_NANOS);
        Failed failure = failed.get(key);
        if (failure != null) {
            throw new DeviceException(key.provider(), key.address(), failure.why());
        }
        try {
            Opened device = open(key);
            opened.put(key, device);
            return device;
        } catch (IOException e) {
            failed.put(key, new Failed(e, now));
            throw new DeviceException(key.provider(), key.address(), e);
        }
    }

    private static Opened open(Key key) throws IOException {
        int groups = Math.clamp(Runtime.getRuntime().availableProcessors() / CORES_PER_GROUP, 1, MAX_GROUPS);
        DeviceOptions options =
                DeviceOptions.defaults().withProvider(key.provider()).withProgressGroups(groups);
        // The caller's interrupt is for the channel to act on, and must not make a device look broken.
        boolean interrupted = Thread.interrupted();
        Device device = null;
        try {
            options = withTrafficClass(options, System.getProperty(TRAFFIC_CLASS));
            device = key.ownLoopback()
                    ? Device.toward(new InetSocketAddress(key.address(), 1), options)
                    : Device.at(key.address(), options);
            return new Opened(device, new SdpDevice(device, StreamSettings.DEFAULTS, SdpDevice.DEFAULT_PROBE_INTERVAL));
        } catch (RuntimeException | LinkageError e) {
            if (device != null) {
                device.close();
            }
            throw new IOException(e.toString(), e);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private static DeviceOptions withTrafficClass(DeviceOptions options, @Nullable String number) throws IOException {
        try {
            return number == null ? options : options.withTrafficClass(Integer.parseInt(number));
        } catch (IllegalArgumentException e) {
            throw new IOException(TRAFFIC_CLASS + " is '" + number + "', but must be a number from 0 to 255", e);
        }
    }

    /** Says which device could not be opened, and why. */
    public static final class DeviceException extends SocketException {
        private static final long serialVersionUID = 1;

        private DeviceException(String provider, InetAddress address, IOException why) {
            super(describe(provider, address, why), why);
        }

        private static String describe(String provider, InetAddress address, IOException why) {
            boolean shared = provider.equals(SOFTWARE_ROCE)
                    && why instanceof RdmaException rdma
                    && rdma.failure().cause() == Cause.ADDRESS_IN_USE;
            return "Cannot open " + provider + " at " + Addresses.format(address)
                    + (shared ? ", because an address of software RoCE serves only one process: " : ": ")
                    + why.getMessage();
        }
    }

    /** Ends the output of every stream, and waits up to that long for the peers to have it all. */
    public void finishOutput(long nanos) {
        long deadline = System.nanoTime() + nanos;
        opened.values().forEach(device -> device.sdp().streams().forEach(SdpStream::shutdownOutput));
        for (Opened device : opened.values()) {
            device.sdp().streams().forEach(stream -> stream.linger(deadline - System.nanoTime()));
        }
    }

    /** Closes the devices' sockets, waits a limited time for their peers to get what was written, and frees them. */
    @Override
    public void close() {
        List<Opened> all;
        lock.lock();
        try {
            closed = true;
            all = List.copyOf(opened.values());
            opened.clear();
        } finally {
            lock.unlock();
        }
        all.forEach(device -> device.sdp().close());
        all.forEach(device -> device.device().close());
    }
}
