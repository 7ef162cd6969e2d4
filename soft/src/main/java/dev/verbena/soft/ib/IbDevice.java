package dev.verbena.soft.ib;

import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.soft.memory.RandomKeys;
import dev.verbena.soft.net.Network;
import dev.verbena.soft.roce.port.PortWorker;
import dev.verbena.verbs.DeviceOptions;
import java.io.IOException;
import java.net.InetAddress;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** A software RoCE device with one port and one progress group. */
public final class IbDevice implements AutoCloseable {
    public static final int PORT_NUM = 1;
    public static final int MAX_QP = 1 << 14;
    public static final int MAX_QP_WR = 1 << 15;
    public static final int MAX_SGE = 32;
    public static final int MAX_INLINE_DATA = 1024;
    public static final int MAX_RD_ATOMIC = 128;
    /** Regions and windows together. */
    public static final int MAX_MR = 1 << 18;
    public static final long MAX_MR_SIZE = 1L << 47;
    public static final long MAX_MSG_SIZE = 1L << 31;

    private IbDevice() {}

    /** Opens the device on Linux's sockets, and starts its thread. The options give the capture and the MTU. Needs no lock. */
    public static IbDevice open(InetAddress address, DeviceOptions options) throws IOException { throw todo(); }

    /** Opens the device on a network with one group, which it then owns. Needs no lock. */
    public static IbDevice open(Network network, InetAddress address, DeviceOptions options, RandomKeys keys) throws IOException { throw todo(); }

    /** Has the group's thread run the handler, under the lock, while the descriptor is readable. Needs no lock. */
    public void watch(int descriptor, Runnable handler) throws IOException { throw todo(); }

    /** For its lock, timers and clock. Needs no lock. */
    public ProgressGroup group() { throw todo(); }

    /** For a connection manager: the port's MADs, routes and path MTUs. */
    public PortWorker worker() { throw todo(); }

    public InetAddress address() { throw todo(); }

    /** The only GID, at index 0. */
    public byte[] gid() { throw todo(); }

    public long nodeGuid() { throw todo(); }

    /** In bytes. */
    public int activeMtu() { throw todo(); }

    public boolean isPortActive() { throw todo(); }

    /** While the port is down, every packet is lost. A change raises PORT_ERR or PORT_ACTIVE. */
    public void setPortActive(boolean active) { throw todo(); }

    /** Adds a handler of the port's events. */
    public void addEventHandler(Consumer<IbEvent> handler) { throw todo(); }

    public void removeEventHandler(Consumer<IbEvent> handler) { throw todo(); }

    /** Tells a connection manager the number of each connected queue pair that gets its first packet while in RTR. */
    public void setFirstPacketHandler(IntConsumer handler) { throw todo(); }

    public void setMonitor(IbMonitor monitor) { throw todo(); }

    public void setPacketFilter(IbPacketFilter filter) { throw todo(); }

    /** @param pid the process that reports name as the owner of the domain and all that is in it */
    public IbPd allocPd(int pid) { throw todo(); }

    /** @param eventHandler takes CQ_ERR */
    public IbCq createCq(IbCq.Sink sink, Consumer<IbEvent> eventHandler) { throw todo(); }

    public @Nullable IbQp findQp(int qpNum) { throw todo(); }

    /** The counters, by the names that the Java API gives them. Needs no lock. */
    public Map<String, Long> readCounters() { throw todo(); }

    /** Ends the group's thread. The caller must not hold the lock. */
    @Override
    public void close() { throw todo(); }

    static UnsupportedOperationException todo() { return new UnsupportedOperationException(); }
}
