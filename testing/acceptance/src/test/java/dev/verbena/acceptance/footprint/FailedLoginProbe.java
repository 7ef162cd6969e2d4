package dev.verbena.acceptance.footprint;

import static dev.verbena.acceptance.contract.Fabric.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.verbena.acceptance.gauges.Gauges;
import dev.verbena.srp.TargetAddress;
import dev.verbena.srp.block.BlockDevice;
import dev.verbena.srp.client.InitiatorOptions;
import dev.verbena.srp.client.SrpInitiator;
import dev.verbena.srp.server.SrpTarget;
import dev.verbena.srp.server.TargetEvent;
import dev.verbena.srp.server.TargetOptions;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.Connection;
import dev.verbena.verbs.ConnectionOptions;
import dev.verbena.verbs.ConnectionRequest;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.RejectedException;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Fails an SRP login at each of its steps, as often as the argument says, and reports what is left behind. */
final class FailedLoginProbe implements AutoCloseable {
    private static final int PARTS = 5;
    private static final InetAddress HOST = InetAddress.getLoopbackAddress();

    private interface Step {
        void fail() throws Exception;
    }

    private final Device server = Device.at(HOST);
    private final Device client = Device.at(HOST);
    private final CompletionQueue queue = client.createCompletionQueue(16);
    private final Listener impostor = server.listen(0);
    private final ExecutorService threads = Executors.newSingleThreadExecutor();
    private final BlockingQueue<TargetEvent> events = new LinkedBlockingQueue<>();
    private final SlowDisk disk = new SlowDisk();
    private final SrpTarget target;
    private final TargetAddress address;
    private volatile Runnable whileJudging = () -> {};
    private long logins;

    private FailedLoginProbe() throws IOException {
        target = new SrpTarget(
                List.of(disk),
                TargetOptions.defaults()
                        .withObserver(events::add)
                        .withChannelLimits(256, 1)
                        .withAllowed(_ -> {
                            whileJudging.run();
                            return true;
                        }));
        address = target.listen(server, 0);
    }

    static void main(String[] arguments) throws Exception {
        try (var probe = new FailedLoginProbe()) {
            Gauges.memoryBytes();
            probe.repeat(20);
            long descriptors = Gauges.descriptors();
            long threads = Gauges.THREADS.getThreadCount();
            // A pool may take or drop a buffer now and then, but a leak shows in every part.
            long[] growth = new long[PARTS];
            for (int part = 0; part < PARTS; part++) {
                long memory = Gauges.memoryBytes();
                probe.repeat(Integer.parseInt(arguments[0]) / PARTS);
                growth[part] = Gauges.memoryBytes() - memory;
            }
            Arrays.sort(growth);

            Gauges.report("descriptors", Gauges.settled(Gauges::descriptors, descriptors) - descriptors);
            Gauges.report("threads", Gauges.settled(Gauges.THREADS::getThreadCount, threads) - threads);
            Gauges.report("bytes", growth[PARTS / 2] * PARTS);
            Gauges.report("freed early", probe.disk.freedEarly.get());
        }
    }

    private void repeat(int times) throws Exception {
        List<Step> steps = List.of(
                () -> refused(new byte[10]),
                () -> refused(ByteBuffer.wrap(login(0)).putLong(32, 1).array()),
                this::refusedAfterItsReceivesArePosted,
                this::callerLeavesBeforeTheAnswer,
                this::callerLeavesWithItsFirstCommandInTheDisk,
                () -> initiatorFails(ConnectionRequest::close, PATIENCE),
                () -> initiatorFails(_ -> {}, Duration.ofMillis(1)),
                () -> initiatorFails(request -> request.accept(new byte[52]).close(), PATIENCE));
        for (Step step : steps) {
            for (int count = 0; count < times; count++) {
                step.fail();
            }
            assertThat(Gauges.settled(target::channels, 0)).isZero();
            events.clear();
            while (server.pollEvent().isPresent() || client.pollEvent().isPresent()) {
                // The devices would keep 4,096 of these.
            }
        }
    }

    private byte[] login(int flags) {
        return ByteBuffer.allocate(56)
                .put(10, (byte) flags)
                .putInt(12, 64)
                .putLong(24, flags == 0 ? ++logins : logins)
                .array();
    }

    private Connection connect(byte[] login) throws Exception {
        return client.connect(
                address.socketAddress(), ConnectionOptions.defaults().withPrivateData(login));
    }

    private void refused(byte[] login) {
        assertThatThrownBy(() -> connect(login)).isInstanceOf(RejectedException.class);
    }

    /** The first channel is then dropped before it has sent a command. */
    private void refusedAfterItsReceivesArePosted() throws Exception {
        try (var _ = connect(login(0))) {
            refused(login(1));
        }
    }

    private void callerLeavesBeforeTheAnswer() throws Exception {
        QueuePair caller = client.domain().createQueuePair(queue);
        whileJudging = caller::close;
        caller.beginConnect(address.socketAddress(), login(0), PATIENCE);
        awaitEnd();
        whileJudging = () -> {};
    }

    private void callerLeavesWithItsFirstCommandInTheDisk() throws Exception {
        try (Connection caller = connect(login(0))) {
            byte[] readOneBlock = {0x28, 0, 0, 0, 0, 0, 0, 0, 1, 0};
            caller.send(ByteBuffer.allocate(64)
                    .put(0, (byte) 2)
                    .put(5, (byte) 1)
                    .put(32, readOneBlock)
                    .putInt(60, 512)
                    .array());
            disk.entered.acquire();
        }
        awaitEnd();
        disk.mayLeave.release();
    }

    private void awaitEnd() throws InterruptedException {
        while (events.poll(PATIENCE.toSeconds(), TimeUnit.SECONDS).kind() == TargetEvent.Kind.LOGIN) {
            // It may have been accepted before the hang-up was seen.
        }
    }

    private interface Answer {
        void give(ConnectionRequest request) throws IOException;
    }

    private void initiatorFails(Answer answer, Duration timeout) throws Exception {
        InitiatorOptions options = InitiatorOptions.defaults().withLoginTimeout(timeout);
        InitiatorOptions chosen = ++logins % 10 == 0 ? options : options.withDevice(client);
        Future<Throwable> failure = threads.submit(() ->
                catchThrowable(() -> SrpInitiator.connect(List.of(TargetAddress.of(impostor.address())), chosen)));
        ConnectionRequest request = impostor.poll(timeout).orElse(null);
        if (request != null && timeout.equals(PATIENCE)) {
            answer.give(request);
        }
        assertThat(failure.get()).isInstanceOf(RdmaException.class);
        if (request != null) {
            request.close();
        }
    }

    @Override
    public void close() {
        threads.close();
        target.close();
        client.close();
        server.close();
    }

    /** Fills a buffer only after its channel has ended. */
    private static final class SlowDisk implements BlockDevice {
        final Semaphore entered = new Semaphore(0);
        final Semaphore mayLeave = new Semaphore(0);
        final AtomicInteger freedEarly = new AtomicInteger();

        @Override
        public void read(long offset, MemorySegment into) {
            entered.release();
            mayLeave.acquireUninterruptibly();
            freedEarly.addAndGet(into.scope().isAlive() ? 0 : 1);
        }

        @Override
        public int blockSize() {
            return 512;
        }

        @Override
        public long blockCount() {
            return 1;
        }

        @Override
        public String serial() {
            return "slow";
        }

        @Override
        public void write(long offset, MemorySegment from) {}

        @Override
        public void flush() {}

        @Override
        public void close() {}
    }
}
