package dev.verbena.acceptance.disasters;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbena.testkit.Fabric;
import dev.verbena.testkit.RdmaTest;
import dev.verbena.verbs.Access;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.Completions;
import dev.verbena.verbs.Connection;
import dev.verbena.verbs.ConnectionOptions;
import dev.verbena.verbs.ConnectionRequest;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.SendBatch;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;

/** Failures of verbs that have taken real machines down. The fabric fails each test that leaks, or meets another fault. */
class VerbsDisasterTest {
    private static final Duration DEADLINE = Duration.ofSeconds(30);

    @RdmaTest
    void aGatherEntryOutsideItsRegionIsNamedWithItsRangeAndTheRegions(Fabric fabric) throws Exception {
        try (Device client = Device.at(fabric.client().address());
                Device server = Device.at(fabric.server().address())) {
            CompletionQueue queue = client.createCompletionQueue(4);
            QueuePair sender = client.domain()
                    .createQueuePair(queue, QueuePairOptions.defaults().withGatherEntries(2));
            QueuePair receiver = server.domain().createQueuePair(server.createCompletionQueue(4));
            receiver.postReceive(1, server.allocate(512, Access.LOCAL_WRITE), 0, 512);
            fabric.connect(sender, receiver);
            MemoryRegion region = client.allocate(4096);
            SendBatch batch = sender.sendBatch(1);

            assertThatThrownBy(() -> batch.send(7).from(region, 0, 16).from(region, 4000, 200))
                    .hasMessage(
                            "Entry 1 of request 7: offset 4000 and length 200 do not fit its region of 4096 bytes [bad-local-buffer]");

            Completions completions = new Completions(1);
            batch.send(8).from(region, 0, 16).post();
            queue.await(completions, DEADLINE);
            assertThat(completions.next() && completions.succeeded()).isTrue();
            assertThat(completions.id()).isEqualTo(8);
        }
    }

    /** Closing a region under a request is the very thing that is tried here. */
    @RdmaTest(strict = false)
    void completionsAndEventsArriveFromManyThreadsWhileADeviceOpensAndCloses(Fabric fabric) throws Exception {
        fabric.expect(Cause.PEER_UNREACHABLE, Cause.TRUNCATED_FRAME);
        AtomicReference<Device> current =
                new AtomicReference<>(Device.at(fabric.server().address()));
        AtomicBoolean done = new AtomicBoolean();
        Semaphore completions = new Semaphore(0);
        Semaphore events = new Semaphore(0);
        InetSocketAddress address = new InetSocketAddress(fabric.server().address(), 7000);
        Device client = fabric.client().device();
        ConnectionOptions hasty = ConnectionOptions.defaults().withTimeout(Duration.ofSeconds(1));
        List<Future<Void>> workers = new ArrayList<>();
        AtomicReference<Listener> listener = new AtomicReference<>(current.get().listen(7000));
        try (var threads = Executors.newCachedThreadPool()) {
            for (int index = 0; index < 3; index++) {
                workers.add(threads.submit(() -> repeat(done, () -> {
                    try (Connection connection = client.connect(address, hasty)) {
                        while (!done.get()) {
                            connection.send(new byte[2000]);
                            connection.receive();
                        }
                    }
                })));
                workers.add(threads.submit(() -> repeat(done, () -> {
                    try (ConnectionRequest request = listener.get().take();
                            Connection connection = request.accept(hasty)) {
                        while (true) {
                            connection.send(connection.receive());
                            completions.release();
                        }
                    }
                })));
                workers.add(threads.submit(() ->
                        repeat(done, () -> current.get().pollEvent(DEADLINE).ifPresent(_ -> events.release()))));
            }
            try {
                for (int cycle = 0; cycle < 30; cycle++) {
                    assertThat(completions.tryAcquire(cycle % 5, DEADLINE.toSeconds(), TimeUnit.SECONDS))
                            .isTrue();
                    current.get().close();
                    completions.drainPermits();
                    current.set(Device.at(address.getAddress()));
                    listener.set(current.get().listen(7000));
                }
            } finally {
                done.set(true);
                current.get().close();
            }
        }
        for (Future<Void> worker : workers) {
            worker.get();
        }
        assertThat(events.availablePermits()).isPositive();
    }

    private interface Work {
        void run() throws RdmaException, InterruptedException;
    }

    /** Whatever ends the work must name a cause that closing explains. */
    @SuppressWarnings(
            "ThreadPriorityCheck") // A virtual thread that never blocks would keep its carrier from the others.
    private static Void repeat(AtomicBoolean done, Work work) throws InterruptedException {
        while (!done.get()) {
            try {
                work.run();
            } catch (RdmaException e) {
                assertThat(e.failure().cause())
                        .as(e.getMessage())
                        .isIn(
                                Cause.CLOSED,
                                Cause.DISCONNECTED,
                                Cause.CONNECTION_REJECTED,
                                Cause.PEER_UNREACHABLE,
                                Cause.TRUNCATED_FRAME,
                                Cause.TIMED_OUT);
            } catch (IllegalStateException e) {
                assertThat(e).hasMessageMatching("The .* is (closed|in state CLOSED.*)");
            }
            Thread.yield();
        }
        return null;
    }
}
