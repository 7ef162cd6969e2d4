package dev.verbena.verbs;

import static java.util.Objects.requireNonNull;

import dev.verbena.verbs.connection.CompletionThread;
import dev.verbena.verbs.spi.DeviceHandle;
import dev.verbena.verbs.spi.DeviceOpener;
import dev.verbena.verbs.spi.EventSink;
import dev.verbena.verbs.spi.Provider;
import dev.verbena.verbs.support.Addresses;
import dev.verbena.verbs.support.Checks;
import dev.verbena.verbs.support.Failures;
import dev.verbena.verbs.support.FlightRecording;
import dev.verbena.verbs.support.SelectorProviders;
import dev.verbena.verbs.support.Timeouts;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NoRouteToHostException;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * An RDMA device, open at one local address. C name: {@code ibv_context}.
 *
 * <p>Every method here and on the resources made from it is safe from any thread, except where a class says otherwise.
 * Closing a resource closes what depends on it, and closing twice is harmless. A wait or poll on something closed
 * throws an {@link RdmaException} with {@link Cause#CLOSED}; any other use throws {@link IllegalStateException}. A
 * {@link Connection} instead keeps throwing the failure that ended it, and {@code pollEvent()} returns nothing.
 */
public final class Device implements AutoCloseable {
    private static final int DEFAULT_BACKLOG = 1024;
    private static final AtomicLong OPENED = new AtomicLong();

    static {
        DeviceOpener.install(new DeviceOpener() {
            @Override
            protected Device openOn(Provider provider, InetAddress address, DeviceOptions options)
                    throws RdmaException {
                return new Device(provider, address, options);
            }
        });
    }

    private interface Opening {
        DeviceHandle open(EventSink events) throws RdmaException;
    }

    final DeviceHandle handle;
    final EventQueue events;
    final Lifetime lifetime;
    private final InetAddress address;
    private final DeviceInfo info;
    private final int progressGroups;
    private final AtomicReferenceArray<@Nullable CompletionThread> completionThreads;
    private final ProtectionDomain domain;
    private final FlightRecording.Counted recorded;

    private Device(Provider provider, InetAddress address, DeviceOptions options) throws RdmaException {
        this(provider, address, Addresses.format(address), options, events -> provider.open(address, options, events));
    }

    /**
     * Opens the device.
     *
     * @param local null for a device that is opened by name, whose address is its GID
     */
    private Device(Provider provider, @Nullable InetAddress local, String place, DeviceOptions options, Opening opening)
            throws RdmaException {
        progressGroups = options.progressGroups();
        completionThreads = new AtomicReferenceArray<>(progressGroups);
        String name = provider.name() + " device " + OPENED.incrementAndGet() + " at " + place;
        events = new EventQueue(name);
        handle = opening.open(events);
        address = local != null ? local : Addresses.ofGid(handle.portAddress().gid());
        info = new DeviceInfo(handle.facts());
        recorded = FlightRecording.watch(name, this::counters);
        lifetime = new Lifetime(this::release, handle.watcher());
        try {
            if (options.capture().isPresent()) {
                info.require(Capability.CAPTURE);
            }
            domain = createDomain();
        } catch (RdmaException | UnsupportedOperationException e) {
            close();
            throw e;
        }
    }

    /** The providers that are installed, with their devices. C name: {@code ibv_get_device_list}. */
    public static List<ProviderInfo> providers() {
        return Providers.all().stream().map(ProviderInfo::new).toList();
    }

    /**
     * Opens the device that has a local address: an adapter if one has it, and otherwise software iWARP. If the host has
     * an adapter that is then not used, a warning in the log says why. C name: {@code rdma_bind_addr}.
     */
    public static Device at(InetAddress address) throws RdmaException {
        return at(address, DeviceOptions.defaults());
    }

    /** As {@link #at(InetAddress)}, with options. */
    public static Device at(InetAddress address, DeviceOptions options) throws RdmaException {
        requireNonNull(address, "address");
        return new Device(Providers.choose(address, options.provider()), address, options);
    }

    /**
     * Opens an InfiniBand or RoCE adapter by its name, such as {@code mlx5_0}, a port counted from 1, and an index in that
     * port's GID table. It needs no IP address, and so does not use the RDMA CM: it cannot listen, and its queue pairs
     * {@linkplain QueuePair#modify connect manually} or carry datagrams. C name: {@code ibv_open_device}.
     */
    public static Device named(String name, int port, int gidIndex) throws RdmaException {
        return named(name, port, gidIndex, DeviceOptions.defaults());
    }

    /** As {@link #named(String, int, int)}, with options. */
    public static Device named(String name, int port, int gidIndex, DeviceOptions options) throws RdmaException {
        requireNonNull(name, "name");
        Checks.between("port", port, 1, 255);
        Checks.between("gidIndex", gidIndex, 0, 255);
        Provider provider = Providers.forNamedDevice(options.provider());
        return new Device(
                provider,
                null,
                name + " port " + port,
                options,
                events -> provider.open(name, port, gidIndex, options, events));
    }

    /** Opens the device through which this host reaches a peer. C name: {@code rdma_resolve_addr}. */
    public static Device toward(InetSocketAddress peer) throws RdmaException {
        return toward(peer, DeviceOptions.defaults());
    }

    /** As {@link #toward(InetSocketAddress)}, with options. */
    public static Device toward(InetSocketAddress peer, DeviceOptions options) throws RdmaException {
        Checks.resolved(peer);
        for (Provider provider : Providers.all()) {
            InetAddress own = provider.ownAddressToward(peer.getAddress());
            if (own != null) {
                return new Device(provider, own, options);
            }
        }
        InetAddress source;
        try {
            source = Addresses.sourceToward(SelectorProviders.get(), peer);
        } catch (NoRouteToHostException e) {
            throw Failure.of(
                            Cause.BAD_ADDRESS_CONFIG,
                            "There is no route to " + Addresses.format(peer),
                            "The system said: " + e.getMessage() + ".")
                    .toException();
        } catch (IOException e) {
            throw Failures.noSocket("Finding the route to " + Addresses.format(peer) + " failed", e)
                    .toException();
        }
        Provider provider = Providers.choose(source, options.provider());
        return new Device(provider, provider.addressToward(peer.getAddress(), source), options);
    }

    /** The local address. For a device that was opened by name, it is the GID, which only on RoCE is an IP address. */
    public InetAddress address() {
        return address;
    }

    public DeviceInfo info() {
        return info;
    }

    /** How many progress groups it was opened with. */
    public int progressGroups() {
        return progressGroups;
    }

    /**
     * What a peer needs to connect manually, or to send datagrams here.
     *
     * @see Capability#MANUAL_CONNECTION
     */
    public PortAddress portAddress() {
        info.require(Capability.MANUAL_CONNECTION);
        return handle.portAddress();
    }

    /** The device's own protection domain, which {@link #allocate} and, by default, connections use. */
    public ProtectionDomain domain() {
        return domain;
    }

    /** Makes a protection domain, whose regions only its own queue pairs can reach. C name: {@code ibv_alloc_pd}. */
    public ProtectionDomain createDomain() throws RdmaException {
        return lifetime.createChild(() -> new ProtectionDomain(this));
    }

    /** {@link ProtectionDomain#allocate} in the device's own domain. */
    public MemoryRegion allocate(long length, Access... access) throws RdmaException {
        return domain.allocate(length, access);
    }

    /** {@link ProtectionDomain#register} in the device's own domain. */
    public MemoryRegion register(MemorySegment memory, Access... access) throws RdmaException {
        return domain.register(memory, access);
    }

    /** Makes a completion queue in the first progress group. C name: {@code ibv_create_cq}. */
    public CompletionQueue createCompletionQueue(int capacity) throws RdmaException {
        return createCompletionQueue(capacity, 0);
    }

    /**
     * Makes a completion queue in a progress group, counted from 0. A queue pair joins the group of its completion
     * queues. C name: {@code comp_vector}.
     */
    public CompletionQueue createCompletionQueue(int capacity, int group) throws RdmaException {
        Checks.between("capacity", capacity, 1, info.limit(Limit.COMPLETIONS));
        Checks.between("group", group, 0, progressGroups - 1L);
        return lifetime.createChild(() -> new CompletionQueue(this, capacity, group));
    }

    /** Listens on a port, or on any free one for 0, with a backlog of 1,024. C name: {@code rdma_listen}. */
    public Listener listen(int port) throws RdmaException {
        return listen(port, DEFAULT_BACKLOG);
    }

    /** As {@link #listen(int)}, holding at most {@code backlog} connection requests that have not been answered. */
    public Listener listen(int port, int backlog) throws RdmaException {
        Checks.between("port", port, 0, 65_535);
        Checks.atLeast("backlog", backlog, 1);
        return lifetime.createChild(() -> new Listener(this, owner -> handle.listen(owner, port, backlog)));
    }

    /**
     * Listens on a bare InfiniBand service ID, with a backlog of 1,024. C name: {@code ib_cm_listen}.
     *
     * @see ServiceAddress
     */
    public Listener listenOnService(long serviceId) throws RdmaException {
        return listenOnService(serviceId, DEFAULT_BACKLOG);
    }

    /**
     * As {@link #listenOnService(long)}, holding at most {@code backlog} connection requests that have not been
     * answered.
     */
    public Listener listenOnService(long serviceId, int backlog) throws RdmaException {
        info.require(Capability.SERVICE_IDS);
        Checks.atLeast("backlog", backlog, 1);
        return lifetime.createChild(
                () -> new Listener(this, owner -> handle.listenOnService(owner, serviceId, backlog)));
    }

    /** Connects with {@link ConnectionOptions#defaults}. */
    public Connection connect(InetSocketAddress peer) throws RdmaException, InterruptedException {
        return connect(peer, ConnectionOptions.defaults());
    }

    /**
     * Makes a connection. If that fails, its resources are freed. To post work requests yourself,
     * see {@link QueuePair#connect}.
     *
     * @throws RejectedException if nobody listens there, or the listener rejects the request
     */
    public Connection connect(InetSocketAddress peer, ConnectionOptions options)
            throws RdmaException, InterruptedException {
        return Connection.open(this, options, (queuePair, data) -> queuePair.connect(peer, data, options.timeout()));
    }

    /** As {@link #connect(InetSocketAddress, ConnectionOptions)}, to a bare service ID. */
    public Connection connect(ServiceAddress service, ConnectionOptions options)
            throws RdmaException, InterruptedException {
        return Connection.open(this, options, (queuePair, data) -> queuePair.connect(service, data, options.timeout()));
    }

    CompletionThread completionThread(int group) {
        Checks.between("group", group, 0, progressGroups - 1);
        return requireNonNull(
                completionThreads.updateAndGet(group, known -> known != null ? known : new CompletionThread(group)));
    }

    /**
     * Sends a management datagram to a host, and retransmits it until the response comes. It does not check the
     * response's status. C names: {@code umad_send} and {@code umad_recv}.
     *
     * @throws RdmaException with {@link Cause#PEER_UNREACHABLE} if no response comes in time
     * @see Capability#MANAGEMENT_DATAGRAMS
     */
    public ManagementDatagram askManagement(InetAddress host, ManagementDatagram request, Duration timeout)
            throws RdmaException, InterruptedException {
        info.require(Capability.MANAGEMENT_DATAGRAMS);
        ManagementAgent.checkClass(request.managementClass());
        Checks.between("the method of request", request.method(), 1, 0x7F);
        return handle.ask(requireNonNull(host, "host"), request, Timeouts.nanos(timeout));
    }

    /**
     * Serves a management class, in all its versions. The device answers a request for any class that is not served
     * with the status "unsupported".
     *
     * @throws RdmaException with {@link Cause#ADDRESS_IN_USE} if the class is being served at this address
     * @see Capability#MANAGEMENT_DATAGRAMS
     */
    public ManagementAgent serveManagement(int managementClass) throws RdmaException {
        info.require(Capability.MANAGEMENT_DATAGRAMS);
        ManagementAgent.checkClass(managementClass);
        return lifetime.createChild(() -> new ManagementAgent(this, managementClass));
    }

    /**
     * Takes the oldest event, if there is one. The device keeps the newest 4,096, and drops those of a resource when
     * it closes. C name: {@code ibv_get_async_event}.
     */
    public Optional<AsyncEvent> pollEvent() {
        return events.poll();
    }

    /** As {@link #pollEvent()}, but waits for an event until the time is up. */
    public Optional<AsyncEvent> pollEvent(Duration timeout) throws RdmaException, InterruptedException {
        return events.await(Timeouts.nanos(timeout));
    }

    /**
     * The device's counters since it was opened, by name: {@code faults}, {@code requests_flushed},
     * {@code connections_established}, {@code connects_failed} and others, with the sum of its
     * {@linkplain QueuePair#counters queue pairs' traffic}. Flight Recorder gets these as {@code dev.verbena.Counter}.
     */
    public Map<String, Long> counters() {
        Map<String, Long> counters = new LinkedHashMap<>(handle.readCounters());
        counters.put("events_dropped", events.dropped());
        return Collections.unmodifiableMap(counters);
    }

    /** Closes everything made from the device. Waits up to 2 s for peers to receive what was sent. */
    @Override
    public void close() {
        lifetime.close();
    }

    private void release() {
        recorded.close();
        handle.close();
        events.close();
    }

    @Override
    public String toString() {
        return info + " at " + Addresses.format(address);
    }
}
