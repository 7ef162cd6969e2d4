package dev.verbena.soft.iwarp;

import dev.verbena.soft.capture.Capture;
import dev.verbena.soft.capture.RecordedStream;
import dev.verbena.soft.engine.ByteStream;
import dev.verbena.soft.engine.ConnectionManager;
import dev.verbena.soft.engine.Departures;
import dev.verbena.soft.engine.Keys;
import dev.verbena.soft.engine.NetworkException;
import dev.verbena.soft.engine.ProgressGroup;
import dev.verbena.soft.engine.SoftDevice;
import dev.verbena.soft.engine.SoftQueuePair;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.Limit;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.Transport;
import dev.verbena.verbs.spi.DeviceFacts;
import dev.verbena.verbs.spi.EventSink;
import dev.verbena.verbs.spi.ListenerHandle;
import dev.verbena.verbs.support.Addresses;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The iWARP side of a software device. */
public final class IwarpConnections implements ConnectionManager {

    private final InetAddress address;
    private final DeviceOptions options;
    private final EventSink events;
    private final List<Staging> stagings;
    private final @Nullable Capture capture;

    private IwarpConnections(InetAddress address, DeviceOptions options, List<ProgressGroup> groups, EventSink events)
            throws RdmaException {
        capture = Capture.open(options);
        this.address = address;
        this.options = options;
        this.events = events;
        stagings = groups.stream().map(Staging::new).toList();
    }

    public static DeviceFacts facts() {
        Map<Limit, Long> limits = SoftDevice.limits();
        for (Limit limit : List.of(Limit.CONNECT_DATA_BYTES, Limit.ACCEPT_DATA_BYTES, Limit.REJECT_DATA_BYTES)) {
            limits.put(limit, (long) Startup.MAX_SENT_PRIVATE_BYTES);
        }
        return new DeviceFacts("iwarp", "soft-iwarp", Transport.IWARP, SoftDevice.capabilities(), limits);
    }

    /** An iWARP device on these groups, which it then owns. */
    public static SoftDevice openDevice(
            InetAddress address, DeviceOptions options, List<ProgressGroup> groups, Keys keys, EventSink events)
            throws RdmaException {
        if (options.mtu().isPresent()) {
            throw new UnsupportedOperationException("A path MTU is for software RoCE: TCP finds iWARP's by itself");
        }
        return new SoftDevice(facts(), groups, new IwarpConnections(address, options, groups, events), keys, events);
    }

    DeviceOptions options() {
        return options;
    }

    EventSink events() {
        return events;
    }

    /** The stream, or if the device captures, one that records it. */
    ByteStream recorded(ByteStream stream, boolean calls) {
        return capture == null ? stream : new RecordedStream(stream, capture, new MpaFraming(), calls);
    }

    Staging staging(ProgressGroup group) {
        return stagings.get(group.index());
    }

    @Override
    public void connect(SoftQueuePair queuePair, InetSocketAddress peer, byte[] privateData, long timeout) {
        Dialer.dial(queuePair, this, new Dialer.Call(address, peer, privateData, timeout));
    }

    @Override
    public ListenerHandle listen(Listener owner, int port, int backlog) throws RdmaException {
        InetSocketAddress local = new InetSocketAddress(address, port);
        Staging staging = stagings.getFirst();
        staging.group.lock();
        try {
            return new IwarpListener(owner, this, staging, local, backlog);
        } catch (IOException e) {
            throw NetworkException.toFailure(
                            "Listening on " + Addresses.format(local) + " failed", e, Cause.BAD_ADDRESS_CONFIG)
                    .toException();
        } finally {
            staging.group.unlock();
        }
    }

    @Override
    public void returnLentMemory(ProgressGroup group) {
        staging(group).returnLentMemory();
    }

    @Override
    public void close() {
        Departures.await(stagings.stream().map(staging -> staging.group).toList());
        if (capture != null) {
            capture.close();
        }
    }

    @Override
    public void freeBuffers() {
        stagings.forEach(staging -> staging.group.run(staging::freeAll));
    }
}
