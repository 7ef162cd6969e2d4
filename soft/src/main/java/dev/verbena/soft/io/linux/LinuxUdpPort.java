package dev.verbena.soft.io.linux;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.verbena.soft.io.linux.Libc.Function;
import dev.verbena.soft.io.nio.HostInterfaces;
import dev.verbena.soft.net.DatagramBatch;
import dev.verbena.soft.net.DatagramPort;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.BindException;
import java.net.Inet6Address;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * A UDP socket that moves a batch in one system call, with GSO and GRO if the kernel has them. It stays unconnected and
 * forbids fragments, since only then does Linux start each message at IP ID 0.
 */
final class LinuxUdpPort implements DatagramPort {
    private static final int SOCK_DGRAM = 2;
    private static final int SOL_SOCKET = 1;
    private static final int SO_SNDBUF = 7;
    private static final int SO_RCVBUF = 8;
    private static final int SOL_IP = 0;
    private static final int IP_TOS = 1;
    private static final int IP_MTU_DISCOVER = 10;
    private static final int SOL_IPV6 = 41;
    private static final int IPV6_MTU_DISCOVER = 23;
    private static final int IPV6_TCLASS = 67;
    private static final int PMTUDISC_DO = 2;
    private static final int UDP_NO_CHECK6_RX = 102;

    /** What is asked for. The system gives no more than its own limit, and the protocol makes do with a stock one. */
    private static final int BUFFER_BYTES = 4 << 20;

    private static final int RECEIVE_MESSAGES = 8;

    /** Holds the longest message that GRO makes. */
    private static final int GRO_BYTES = 1 << 16;

    private final int socket;
    private final InetSocketAddress address;
    private final int receiveBufferBytes;
    private final boolean gso;
    private final boolean gro;
    private final AtomicBoolean closed = new AtomicBoolean();

    private LinuxUdpPort(int socket, InetSocketAddress address, int receiveBufferBytes, boolean gso, boolean gro) {
        this.socket = socket;
        this.address = address;
        this.receiveBufferBytes = receiveBufferBytes;
        this.gso = gso;
        this.gro = gro;
    }

    static LinuxUdpPort bind(InetSocketAddress address) throws IOException {
        boolean six = address.getAddress() instanceof Inet6Address;
        try (Arena arena = Arena.ofConfined()) {
            int family = six ? SocketAddresses.AF_INET6 : SocketAddresses.AF_INET;
            int socket =
                    Libc.check(Libc.call(Function.SOCKET, family, SOCK_DGRAM | Libc.NONBLOCK | Libc.CLOEXEC, 0, 0, 0));
            try {
                Options options = new Options(socket, arena.allocate(JAVA_INT, 2));
                Libc.check(
                        options.set(six ? SOL_IPV6 : SOL_IP, six ? IPV6_MTU_DISCOVER : IP_MTU_DISCOVER, PMTUDISC_DO));
                Libc.check(options.set(SOL_SOCKET, SO_RCVBUF, BUFFER_BYTES));
                Libc.check(options.set(SOL_SOCKET, SO_SNDBUF, BUFFER_BYTES));
                if (six) {
                    // Other RoCE devices send no UDP checksum, since the ICRC covers the packet.
                    var _ = options.set(MessageVector.SOL_UDP, UDP_NO_CHECK6_RX, 1);
                }
                // A kernel without GSO would ignore the control message, and send one long datagram.
                boolean gso = options.set(MessageVector.SOL_UDP, MessageVector.UDP_SEGMENT, 0) == 0;
                boolean gro = options.set(MessageVector.SOL_UDP, MessageVector.UDP_GRO, 1) == 0;
                bind(arena, socket, address);
                return new LinuxUdpPort(socket, address, options.get(SOL_SOCKET, SO_RCVBUF) / 2, gso, gro);
            } catch (IOException | RuntimeException | Error e) {
                Libc.close(socket);
                throw e;
            }
        }
    }

    private record Options(int socket, MemorySegment buffer) {
        int set(int level, int option, int value) {
            buffer.set(JAVA_INT, 0, value);
            return Libc.call(Function.SETSOCKOPT, socket, level, option, buffer.address(), Integer.BYTES);
        }

        int get(int level, int option) throws IOException {
            buffer.set(JAVA_INT, Integer.BYTES, Integer.BYTES);
            Libc.check(Libc.call(
                    Function.GETSOCKOPT, socket, level, option, buffer.address(), buffer.address() + Integer.BYTES));
            return buffer.get(JAVA_INT, 0);
        }
    }

    private static void bind(Arena arena, int socket, InetSocketAddress address) throws IOException {
        MemorySegment name = arena.allocate(SocketAddresses.BYTES, Long.BYTES);
        new SocketAddresses().write(address, name, 0);
        int result = Libc.call(Function.BIND, socket, name.address(), name.byteSize(), 0, 0);
        if (result == -Libc.EADDRINUSE || result == -Libc.EADDRNOTAVAIL || result == -Libc.EACCES) {
            throw new BindException(Libc.describe(-result));
        }
        Libc.check(result);
    }

    int descriptor() {
        return socket;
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
        boolean six = address.getAddress() instanceof Inet6Address;
        try (Arena arena = Arena.ofConfined()) {
            Options options = new Options(socket, arena.allocate(JAVA_INT));
            Libc.check(options.set(six ? SOL_IPV6 : SOL_IP, six ? IPV6_TCLASS : IP_TOS, trafficClass));
        }
    }

    @Override
    public int interfaceMtu() {
        return HostInterfaces.currentMtu(address.getAddress());
    }

    /** With fragments forbidden, a send fails if it exceeds the MTU of the interface, the route or the path. */
    @Override
    public boolean probe(ByteBuffer datagram, InetSocketAddress to) {
        int length = datagram.remaining();
        try (Arena arena = Arena.ofConfined()) {
            DatagramBatch batch = newSendBatch(arena, 1, length);
            batch.window(DatagramBatch.HEADROOM, length).put(datagram);
            batch.add(to, DatagramBatch.HEADROOM, length, length);
            send(batch, 0);
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    @Override
    public boolean canSegment() {
        return gso;
    }

    @Override
    public DatagramBatch newSendBatch(Arena arena, int messages, int bytes) {
        return new MessageVector(arena, messages, bytes);
    }

    @Override
    public DatagramBatch newReceiveBatch(Arena arena, int datagramBytes) {
        return new MessageVector(arena, RECEIVE_MESSAGES, RECEIVE_MESSAGES * (gro ? GRO_BYTES : datagramBytes));
    }

    @Override
    public int send(DatagramBatch batch, int first) throws IOException {
        return ((MessageVector) batch).sendTo(socket, first);
    }

    @Override
    public void receive(DatagramBatch into, int most) {
        ((MessageVector) into).receiveFrom(socket, most);
    }

    @Override
    public void close() {
        if (closed.compareAndSet(false, true)) {
            Libc.close(socket);
        }
    }
}
