package dev.verbena.soft.io.nio;

import dev.verbena.soft.net.UnbatchedPort;
import dev.verbena.verbs.sync.CarrierPinning;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.spi.SelectorProvider;
import java.util.concurrent.atomic.AtomicInteger;
import jdk.net.ExtendedSocketOptions;
import org.jspecify.annotations.Nullable;

/**
 * A UDP socket. It stays unconnected and forbids fragments, since only then does Linux send IP ID 0, which RoCE's
 * checksum covers.
 */
public final class UdpPort extends UnbatchedPort {
    /** What is asked for. The system gives no more than its own limit, and the protocol makes do with a stock one. */
    private static final int BUFFER_BYTES = 4 << 20;

    private final DatagramChannel channel;
    private final InetSocketAddress address;
    private final int receiveBufferBytes;
    private final AtomicInteger watches = new AtomicInteger();

    private UdpPort(DatagramChannel channel, InetSocketAddress address) throws IOException {
        this.channel = channel;
        this.address = address;
        receiveBufferBytes = channel.getOption(StandardSocketOptions.SO_RCVBUF);
    }

    static UdpPort bind(SelectorProvider provider, InetSocketAddress address) throws IOException {
        DatagramChannel channel = provider.openDatagramChannel(HostInterfaces.familyOf(provider, address.getAddress()));
        try {
            if (!channel.supportedOptions().contains(ExtendedSocketOptions.IP_DONTFRAGMENT)) {
                throw new SocketException("this system cannot forbid IP fragments");
            }
            channel.configureBlocking(false);
            channel.setOption(ExtendedSocketOptions.IP_DONTFRAGMENT, true);
            channel.setOption(StandardSocketOptions.SO_RCVBUF, BUFFER_BYTES);
            channel.setOption(StandardSocketOptions.SO_SNDBUF, BUFFER_BYTES);
            channel.bind(address);
            return new UdpPort(channel, address);
        } catch (IOException e) {
            NioSelector.closeQuietly(channel);
            throw e;
        }
    }

    @Override
    public InetSocketAddress address() {
        return address;
    }

    @Override
    public int receiveBufferBytes() {
        return receiveBufferBytes;
    }

    @Override
    public void setTrafficClass(int trafficClass) throws IOException {
        channel.setOption(StandardSocketOptions.IP_TOS, trafficClass);
    }

    @Override
    public int interfaceMtu() {
        return HostInterfaces.currentMtu(address.getAddress());
    }

    /**
     * The JDK cannot read IP_MTU, but with fragments forbidden a send fails with EMSGSIZE if it exceeds the MTU of the
     * interface, the route or the path. The kernel checks that before it looks for room in the socket.
     */
    @Override
    public boolean probe(ByteBuffer datagram, InetSocketAddress to) {
        try {
            channel.send(datagram, to);
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    @Override
    public boolean send(ByteBuffer datagram, InetSocketAddress to) throws IOException {
        return (mustPin() ? CarrierPinning.call(() -> channel.send(datagram, to)) : channel.send(datagram, to)) > 0;
    }

    @Override
    public @Nullable InetSocketAddress receive(ByteBuffer into) throws IOException {
        return (InetSocketAddress)
                (mustPin() ? CarrierPinning.call(() -> channel.receive(into)) : channel.receive(into));
    }

    /** Groups that share the socket contend for the JDK's locks on it, while each holds its own group's lock. */
    private boolean mustPin() {
        return watches.get() > 1 && Thread.currentThread().isVirtual();
    }

    Watch watch(NioSelector selector, Runnable handler) throws IOException {
        return new GroupWatch(selector, handler);
    }

    @Override
    public void close() {
        NioSelector.closeQuietly(channel);
    }

    private final class GroupWatch implements Watch, Selectable {
        private final NioSelector selector;
        private final Runnable handler;
        private final SelectionKey key;

        GroupWatch(NioSelector selector, Runnable handler) throws IOException {
            this.selector = selector;
            this.handler = handler;
            key = selector.register(channel, SelectionKey.OP_READ, this);
            watches.incrementAndGet();
        }

        @Override
        public void serve(int readyOps) {
            if (key.isValid()) {
                handler.run();
            }
        }

        /** A socket that a selector watches costs its senders a lock for each datagram. */
        @Override
        public void setPolled(boolean polled) {
            selector.setInterest(key, polled ? 0 : SelectionKey.OP_READ);
        }

        @Override
        public void wake() {
            selector.wake(this);
        }

        @Override
        public void noteWork() {
            selector.noteRead(this);
        }

        @Override
        public void close() {
            watches.decrementAndGet();
            CarrierPinning.run(key::cancel);
            selector.forget(this);
            selector.releaseClosedChannels();
        }
    }
}
