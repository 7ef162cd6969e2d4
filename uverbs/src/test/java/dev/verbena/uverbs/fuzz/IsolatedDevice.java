package dev.verbena.uverbs.fuzz;

import dev.verbena.soft.ib.IbDevice;
import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.soft.memory.RandomKeys;
import dev.verbena.soft.net.Acceptor;
import dev.verbena.soft.net.ByteStream;
import dev.verbena.soft.net.DatagramPort;
import dev.verbena.soft.net.Network;
import dev.verbena.soft.net.UnbatchedPort;
import dev.verbena.uverbs.fault.FaultPlan;
import dev.verbena.uverbs.fault.InjectedFaults;
import dev.verbena.uverbs.linux.EventLoop;
import dev.verbena.uverbs.monitor.RunMonitor;
import dev.verbena.uverbs.report.MessageWriter;
import dev.verbena.uverbs.report.RunLog;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.sync.LockCondition;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A device with no socket and no thread, on virtual time, which is watched as in a strict run. Packets to itself arrive,
 * and those to any other address vanish. The thread that opens it holds its lock until it closes.
 */
final class IsolatedDevice implements AutoCloseable {
    static final InetAddress ADDRESS = InetAddress.ofLiteral("127.9.9.9");

    final IbDevice device;
    final EventLoop loop = new EventLoop();
    private final VirtualGroup group = new VirtualGroup();
    private final MessageWriter messages = new MessageWriter(OutputStream.nullOutputStream(), Duration.ofSeconds(60));
    final RunLog log = new RunLog(messages);

    IsolatedDevice() throws IOException {
        device = IbDevice.open(
                new NoNetwork(List.of(group)), ADDRESS, DeviceOptions.defaults(), new RandomKeys(new byte[32]));
        group.lock();
        RunMonitor.attach(device, log, new InjectedFaults(FaultPlan.parse(List.of()), 0), true);
    }

    void runFor(Duration time) {
        loop.serveReady();
        group.runUntil(group.now() + time.toNanos());
    }

    @Override
    public void close() {
        group.unlock();
        device.close();
        loop.close();
        messages.close();
    }

    private static final class VirtualGroup extends ProgressGroup {
        /** A request that draws RNR NAKs for ever keeps its timer busy. */
        private static final int MOST_STEPS = 300;

        /** Time passes whenever the clock is read, so that polling for a while comes to an end. */
        private static final long TICK_NANOS = 20_000;

        private long now = 1;

        VirtualGroup() {
            super(0);
        }

        void runUntil(long deadline) {
            for (int step = 0; step < MOST_STEPS && timers.nextDeadline() <= deadline; step++) {
                now = Math.max(now + 1, timers.nextDeadline());
                timers.runDue(now);
            }
        }

        @Override
        public long now() {
            now += TICK_NANOS;
            return now;
        }

        @Override
        public void step(long time, boolean idle) {}

        @Override
        public boolean beginSpin() {
            return false;
        }

        @Override
        public void await(LockCondition condition, long deadline) {
            throw new AssertionError("Nothing on a run's device may wait");
        }

        @Override
        protected boolean lingersOnClose() {
            return false;
        }

        @Override
        protected void onWaiterWoken() {}

        @Override
        protected void deadlineMoved(long deadline) {}

        @Override
        public void close() {}
    }

    private record NoNetwork(List<ProgressGroup> groups) implements Network {
        @Override
        public ByteStream connect(
                ProgressGroup group, InetAddress source, InetSocketAddress peer, ByteStream.Handler handler) {
            throw new UnsupportedOperationException("RoCE has no streams");
        }

        @Override
        public Acceptor listen(ProgressGroup group, InetSocketAddress address, int backlog, Runnable onAcceptable) {
            throw new UnsupportedOperationException("RoCE has no streams");
        }

        @Override
        public DatagramPort bind(InetSocketAddress address) {
            return new SilentPort(address);
        }

        @Override
        public DatagramPort.Watch watch(ProgressGroup group, DatagramPort port, Runnable handler) {
            return (SilentPort) port;
        }
    }

    private static final class SilentPort extends UnbatchedPort implements DatagramPort.Watch {
        private final InetSocketAddress address;

        SilentPort(InetSocketAddress address) {
            this.address = address;
        }

        @Override
        public InetSocketAddress address() {
            return address;
        }

        @Override
        public int interfaceMtu() {
            return 9000;
        }

        @Override
        public int receiveBufferBytes() {
            return 208 * 1024;
        }

        @Override
        public boolean probe(ByteBuffer datagram, InetSocketAddress to) {
            return true;
        }

        @Override
        protected boolean send(ByteBuffer datagram, InetSocketAddress to) {
            return true;
        }

        @Override
        protected @Nullable InetSocketAddress receive(ByteBuffer into) {
            return null;
        }

        @Override
        public void wake() {}

        @Override
        public void noteWork() {}

        @Override
        public void close() {}
    }
}
