package dev.verbena.soft.iwarp;

import dev.verbena.soft.capture.PcapWriter;
import dev.verbena.soft.capture.RecordedStream;
import dev.verbena.soft.engine.DeviceTransport;
import dev.verbena.soft.engine.SoftDevice;
import dev.verbena.soft.engine.SoftQueuePair;
import dev.verbena.soft.iwarp.ddp.FrameBufferPools;
import dev.verbena.soft.iwarp.mpa.MpaCaptureFraming;
import dev.verbena.soft.iwarp.mpa.MpaFrame;
import dev.verbena.soft.loop.LingeringCloses;
import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.soft.memory.RandomKeys;
import dev.verbena.soft.net.ByteStream;
import dev.verbena.soft.net.Network;
import dev.verbena.soft.net.NetworkException;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.Limit;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.Transport;
import dev.verbena.verbs.spi.DeviceAttributes;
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
public final class IwarpTransport implements DeviceTransport {

    private final InetAddress address;
    private final DeviceOptions options;
    private final EventSink events;
    private final Network network;
    private final List<FrameBufferPools> poolsByGroup;
    private final @Nullable PcapWriter capture;

    private IwarpTransport(InetAddress address, DeviceOptions options, Network network, EventSink events)
            throws RdmaException {
        capture = PcapWriter.open(options);
        this.address = address;
        this.options = options;
        this.events = events;
        this.network = network;
        poolsByGroup = network.groups().stream().map(FrameBufferPools::new).toList();
    }

    public static DeviceAttributes facts() {
        return facts("iwarp");
    }

    /** The attributes of a provider that runs iWARP's protocols over its own kind of stream. */
    public static DeviceAttributes facts(String provider) {
        Map<Limit, Long> limits = SoftDevice.limits();
        for (Limit limit : List.of(Limit.CONNECT_DATA_BYTES, Limit.ACCEPT_DATA_BYTES, Limit.REJECT_DATA_BYTES)) {
            limits.put(limit, (long) MpaFrame.MAX_SENT_PRIVATE_BYTES);
        }
        return new DeviceAttributes(provider, "soft-" + provider, Transport.IWARP, SoftDevice.capabilities(), limits);
    }

    /** An iWARP device on these groups, which it then owns. */
    public static SoftDevice openDevice(
            InetAddress address, DeviceOptions options, Network network, RandomKeys keys, EventSink events)
            throws RdmaException {
        return openDevice(facts(), address, options, network, keys, events);
    }

    public static SoftDevice openDevice(
            DeviceAttributes facts,
            InetAddress address,
            DeviceOptions options,
            Network network,
            RandomKeys keys,
            EventSink events)
            throws RdmaException {
        if (options.mtu().isPresent()) {
            throw new UnsupportedOperationException(
                    "A path MTU is for software RoCE, and " + facts.provider() + " needs none");
        }
        return new SoftDevice(
                facts, network.groups(), new IwarpTransport(address, options, network, events), keys, events);
    }

    DeviceOptions options() {
        return options;
    }

    Network network() {
        return network;
    }

    EventSink events() {
        return events;
    }

    /** The stream, or if the device captures, one that records it. */
    ByteStream recorded(ByteStream stream, boolean initiator) {
        return capture == null
                ? stream
                : new RecordedStream(stream, capture, new MpaCaptureFraming(), initiator, network.streamTrafficClass());
    }

    FrameBufferPools pools(ProgressGroup group) {
        return poolsByGroup.get(group.index());
    }

    @Override
    public void connect(SoftQueuePair queuePair, InetSocketAddress peer, byte[] privateData, long timeout) {
        MpaActiveOpen.start(queuePair, this, new MpaActiveOpen.ConnectRequest(address, peer, privateData, timeout));
    }

    @Override
    public ListenerHandle listen(Listener owner, int port, int backlog) throws RdmaException {
        InetSocketAddress local = new InetSocketAddress(address, port);
        ProgressGroup group = network.groups().getFirst();
        group.lock();
        try {
            return new IwarpListener(owner, this, group, local, backlog);
        } catch (IOException e) {
            throw NetworkException.toFailure(
                            "Listening on " + Addresses.format(local) + " failed", e, Cause.BAD_ADDRESS_CONFIG)
                    .toException();
        } finally {
            group.unlock();
        }
    }

    @Override
    public void returnLentMemory(ProgressGroup group) {
        pools(group).returnLentMemory();
    }

    @Override
    public void close() {
        LingeringCloses.await(network.groups());
        if (capture != null) {
            capture.close();
        }
    }

    @Override
    public void freeBuffers() {
        poolsByGroup.forEach(pools -> pools.group().run(pools::freeAll));
    }
}
