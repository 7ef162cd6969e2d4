package dev.verbena.uverbs.ucma;

import static dev.verbena.uverbs.abi.RdmaCma.RDMA_CM_EVENT_ADDR_ERROR;
import static dev.verbena.uverbs.abi.RdmaCma.RDMA_CM_EVENT_ADDR_RESOLVED;
import static dev.verbena.uverbs.abi.RdmaCma.RDMA_CM_EVENT_CONNECT_REQUEST;
import static dev.verbena.uverbs.abi.RdmaCma.RDMA_CM_EVENT_ROUTE_RESOLVED;
import static java.util.Objects.requireNonNull;

import dev.verbena.soft.roce.cm.CmParameters;
import dev.verbena.soft.roce.cm.CmRequest;
import dev.verbena.soft.roce.wire.AddressVector;
import dev.verbena.soft.roce.wire.CmaHeader;
import dev.verbena.uverbs.linux.Errno;
import dev.verbena.uverbs.linux.ErrnoException;
import dev.verbena.uverbs.ucma.route.IpAddresses;
import dev.verbena.verbs.support.Addresses;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An {@code rdma_cm_id}: its addresses, its state up to a connection, and its count of events. */
final class RdmaId {
    /** Linux's default for {@code net.rdma_ucm.max_backlog}. It limits the requests whose events are unread. */
    static final int MAX_BACKLOG = 1024;

    /** Only address resolution can fail and be tried again, so only it can raise events without end. */
    static final int MAX_UNREAD_EVENTS = 16;

    enum State {
        IDLE,
        ADDR_BOUND,
        ADDR_RESOLVED,
        ROUTE_RESOLVED,
        LISTEN,
        CONNECT
    }

    private final RdmaCm cm;
    private final int handle;
    private final int portSpace;
    private final boolean datagram;
    private final IdOptions options = new IdOptions();

    /** Null for the ID of a connection request, until the program has read that event. */
    private @Nullable EventChannel channel;

    /** The program's own name for it. Events are dropped while it is 0, as it is for a request that is not yet accepted. */
    private long uid;

    private State state = State.IDLE;
    private @Nullable InetSocketAddress local;
    private @Nullable InetSocketAddress remote;
    private @Nullable CmExchange exchange;
    private boolean holdsPort;
    private boolean passive;
    private int backlog;
    private int eventsUnread;
    private int eventsReported;

    RdmaId(RdmaCm cm, int handle, int portSpace, boolean datagram) {
        this.cm = cm;
        this.handle = handle;
        this.portSpace = portSpace;
        this.datagram = datagram;
    }

    void bind(InetSocketAddress address) throws ErrnoException {
        require(state == State.IDLE, "bind");
        takePort(address);
        cm.ports.updateAdvertisement(serviceId());
    }

    private void takePort(InetSocketAddress address) throws ErrnoException {
        InetAddress host = address.getAddress();
        if (!host.isAnyLocalAddress() && !cm.router.isLocal(host)) {
            throw new ErrnoException(Errno.EADDRNOTAVAIL, Addresses.format(host) + " is not an address of this host");
        }
        local = new InetSocketAddress(host, cm.ports.bind(this, host, address.getPort()));
        holdsPort = true;
        state = State.ADDR_BOUND;
    }

    void listen(long wantedBacklog) throws ErrnoException {
        if (state == State.IDLE) {
            takePort(new InetSocketAddress(IpAddresses.ANY_IPV4, 0));
        }
        require(state == State.ADDR_BOUND, "listen");
        cm.ports.checkShared(this, localAddress(), serviceId(), false);
        backlog = wantedBacklog == 0 ? MAX_BACKLOG : (int) Math.min(wantedBacklog, MAX_BACKLOG);
        state = State.LISTEN;
        cm.ports.updateAdvertisement(serviceId());
        cm.incoming.retryHeld();
    }

    /** As on Linux, a request beyond the backlog gets no answer, and is taken when it is retransmitted. */
    void onRequest(CmRequest request, InetAddress called, InetSocketAddress caller) {
        if (eventsUnread >= backlog || cm.ids.isFull()) {
            request.ignore();
            return;
        }
        RdmaId created = cm.ids.add(number -> new RdmaId(cm, number, portSpace, datagram));
        created.state = State.CONNECT;
        created.local = new InetSocketAddress(called, requireNonNull(local).getPort());
        created.remote = caller;
        created.passive = true;
        cm.ports.countPassive(serviceId(), 1);
        created.options.typeOfService = options.typeOfService;
        created.exchange = CmExchange.of(created, request);
        add(new CmEvent(this, created, RDMA_CM_EVENT_CONNECT_REQUEST, 0, EventParameters.of(request)));
    }

    void resolveAddress(@Nullable InetSocketAddress source, InetSocketAddress wanted, int pid) throws ErrnoException {
        if (eventsUnread >= MAX_UNREAD_EVENTS) {
            throw new ErrnoException(Errno.ENOMEM, "The ID has " + MAX_UNREAD_EVENTS + " unread events");
        }
        InetAddress host = wanted.getAddress();
        if (state == State.IDLE) {
            takePort(source != null ? source : new InetSocketAddress(IpAddresses.anyLike(host), 0));
        }
        require(state == State.ADDR_BOUND && IpAddresses.haveOneFamily(localAddress(), host), "resolve that address");
        boolean unspecified = localAddress().isAnyLocalAddress();
        if (host.isAnyLocalAddress()) {
            host = unspecified ? IpAddresses.loopbackLike(host) : localAddress();
        }
        try {
            InetAddress chosen = cm.router.sourceFor(host);
            local = unspecified
                    ? new InetSocketAddress(chosen, requireNonNull(local).getPort())
                    : local;
        } catch (ErrnoException e) {
            cm.notes.add(pid, requireNonNull(e.getMessage()));
            raise(RDMA_CM_EVENT_ADDR_ERROR, -e.errno());
            return;
        }
        remote = new InetSocketAddress(host, wanted.getPort());
        state = State.ADDR_RESOLVED;
        cm.ports.updateAdvertisement(serviceId());
        raise(RDMA_CM_EVENT_ADDR_RESOLVED, 0);
    }

    void resolveRoute() throws ErrnoException {
        require(state == State.ADDR_RESOLVED, "resolve a route");
        state = State.ROUTE_RESOLVED;
        raise(RDMA_CM_EVENT_ROUTE_RESOLVED, 0);
    }

    /** The peer's device is chosen only now, because its listener may have come since the route was resolved. */
    void connect(CmParameters own) throws ErrnoException {
        require(state == State.ROUTE_RESOLVED, "connect");
        InetAddress called = requireNonNull(remote).getAddress();
        long service = PortTable.serviceId(portSpace, remote.getPort());
        boolean boundHere = cm.ports.find(service, called).isPresent() || cm.ports.isBetweenListeners(service);
        InetAddress device = cm.router.deviceFor(called, service, boundHere);
        // A peer that is not a run knows only the address that our packets come from.
        boolean direct = device.equals(called) && !device.equals(cm.router.device());
        byte[] data = CmaHeader.withHeader(
                direct ? cm.router.device() : localAddress(),
                requireNonNull(local).getPort(),
                called,
                own.privateData());
        AddressVector peer = new AddressVector(device);
        exchange = datagram
                ? SidrExchange.resolve(this, cm.manager, peer, service, data)
                : Connection.connect(this, cm.manager, peer, service, own.withPrivateData(data));
        state = State.CONNECT;
    }

    CmExchange exchange(String operation) throws ErrnoException {
        require(exchange != null, operation);
        return requireNonNull(exchange);
    }

    void require(boolean condition, String operation) throws ErrnoException {
        if (!condition) {
            throw new ErrnoException(Errno.EINVAL, "ID " + handle + " cannot " + operation + " in the state " + state);
        }
    }

    void raise(int type, int status) {
        raise(type, status, _ -> {});
    }

    void raise(int type, int status, Consumer<MemorySegment> parameters) {
        if (uid != 0) {
            add(new CmEvent(this, null, type, status, parameters));
        }
    }

    private void add(CmEvent event) {
        eventsUnread++;
        requireNonNull(channel).add(event);
    }

    void onEventRead() {
        eventsUnread--;
        eventsReported++;
    }

    /** Its unread events go with it. */
    void moveTo(EventChannel other) {
        removeUnread().forEach(other::add);
        channel = other;
    }

    private List<CmEvent> removeUnread() {
        return channel == null || eventsUnread == 0 ? List.of() : channel.removeAllOf(this);
    }

    /** Rejects the requests that the program has not answered, and disconnects. */
    void destroy() {
        cm.ids.remove(handle);
        for (CmEvent event : removeUnread()) {
            if (event.created() != null) {
                event.created().destroy();
            }
        }
        if (exchange != null) {
            exchange.close();
        }
        if (holdsPort) {
            cm.ports.unbind(this, serviceId());
        } else if (passive) {
            cm.ports.countPassive(serviceId(), -1);
        }
    }

    private long serviceId() {
        return PortTable.serviceId(portSpace, requireNonNull(local).getPort());
    }

    int handle() {
        return handle;
    }

    long uid() {
        return uid;
    }

    void setUid(long uid) {
        this.uid = uid;
    }

    boolean isOn(EventChannel candidate) {
        return candidate.equals(channel);
    }

    int portSpace() {
        return portSpace;
    }

    boolean isDatagram() {
        return datagram;
    }

    IdOptions options() {
        return options;
    }

    State state() {
        return state;
    }

    boolean isListening() {
        return state == State.LISTEN;
    }

    boolean takesCalls() {
        return state == State.LISTEN || state == State.ADDR_BOUND;
    }

    /** An ID that is bound to the wildcard belongs to no device. */
    boolean hasDevice() {
        return state == State.CONNECT || (local != null && !localAddress().isAnyLocalAddress());
    }

    /** The ID must be bound. */
    InetAddress localAddress() {
        return requireNonNull(local).getAddress();
    }

    @Nullable
    InetSocketAddress local() {
        return local;
    }

    @Nullable
    InetSocketAddress remote() {
        return remote;
    }

    /** Null before there is a request, in either direction. */
    @Nullable
    CmExchange exchangeIfAny() {
        return exchange;
    }

    int eventsReported() {
        return eventsReported;
    }
}
