package dev.verbena.acceptance.contract;

import static dev.verbena.acceptance.contract.Fabric.PATIENCE;
import static dev.verbena.verbs.Access.LOCAL_WRITE;
import static dev.verbena.verbs.Access.READ_SINK;
import static dev.verbena.verbs.Access.REMOTE_READ;
import static dev.verbena.verbs.Access.REMOTE_WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.Completions;
import dev.verbena.verbs.Connection;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RemoteRegion;
import dev.verbena.verbs.SendBatch;
import dev.verbena.verbs.Status;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(Task.Kind.class)
class ManyThreadsTest extends Contract {
    private static final int THREADS = 6;
    private static final int EACH = 300;
    private static final int TOTAL = THREADS * EACH;

    @Parameter
    Task.Kind kind;

    @Test
    void threadsThatPollInALoopDoNotStarveThoseThatPost() throws Exception {
        RemoteRegion remote = fabric.server().allocate(8, REMOTE_READ).remote();
        List<End> ends = new ArrayList<>();
        for (int thread = 0; thread < THREADS; thread++) {
            ends.add(fabric.pair().client());
        }

        runAll(THREADS, thread -> {
            End end = ends.get(thread);
            MemoryRegion sink = end.zeros(8, READ_SINK);
            Completions cursor = new Completions(1);
            long deadline = System.nanoTime() + Fabric.PATIENCE.toNanos();
            for (int id = 0; id < 50; id++) {
                end.read(id, remote, sink);
                while (end.sends().poll(cursor) == 0) {
                    assertThat(System.nanoTime() - deadline)
                            .as("time past the deadline")
                            .isNegative();
                }
                assertThat(cursor.next() && cursor.succeeded()).isTrue();
            }
        });
    }

    @Test
    void threadsPostToOneQueueAndTakeFromAnotherAndEachCompletionGoesToOne() throws Exception {
        Pair pair = fabric.pair(QueuePairOptions.defaults().withSendDepth(16));
        MemoryRegion source = pair.client().random(TOTAL * 8);
        MemoryRegion target = pair.server().zeros(TOTAL * 8, REMOTE_WRITE);
        RemoteRegion remote = target.remote();
        QueuePair queuePair = pair.client().queuePair();
        Semaphore room = new Semaphore(16);
        Queue<Long> completed = new ConcurrentLinkedQueue<>();

        runAll(2 * THREADS, thread -> {
            SendBatch own = queuePair.sendBatch(1);
            for (long id = thread / 2 * (long) EACH; id < (thread / 2 + 1L) * EACH; id++) {
                if (thread % 2 == 0) {
                    Done done = Done.next(pair.client().sends());
                    assertThat(done.status()).isEqualTo(Status.SUCCESS);
                    completed.add(done.id());
                    room.release();
                    continue;
                }
                room.acquire();
                long address = remote.address() + id * 8;
                boolean posted = id % 2 == 0
                        ? queuePair.postWrite(id, source, id * 8, 8, address, remote.key())
                        : own.write(id, address, remote.key())
                                .from(source, id * 8, 8)
                                .post();
                assertThat(posted).as("room that a polled completion made").isTrue();
            }
        });

        pair.client().awaitDelivery();
        assertThat(completed.stream().sorted().toList()).isEqualTo(Done.ids(TOTAL));
        assertThat(Bytes.of(target)).isEqualTo(Bytes.of(source));
    }

    @Test
    void threadsPostReceivesToOneQueue() throws Exception {
        Pair pair = fabric.pair(QueuePairOptions.defaults().withReceiveDepth(THREADS * 50));
        MemoryRegion inbox = pair.server().zeros(THREADS * 50, LOCAL_WRITE);
        MemoryRegion one = pair.client().zeros(1);
        one.memory().fill((byte) 1);

        runAll(
                THREADS,
                thread -> LongStream.range(thread * 50L, thread * 50L + 50)
                        .forEach(slot -> pair.server().receive(slot, inbox, slot, 1)));
        for (int i = 0; i < THREADS * 50; i++) {
            pair.client().send(i, one);
            pair.client().sent(i);
        }

        assertThat(Done.next(pair.server().receives(), THREADS * 50).stream()
                        .map(Done::id)
                        .sorted()
                        .toList())
                .isEqualTo(Done.ids(THREADS * 50));
        assertThat(Bytes.of(inbox)).containsOnly(1);
    }

    @Test
    void moreThreadsThanTheSendQueueHoldsShareOneConnection() throws Exception {
        Connection connection = fabric.link().client();
        RemoteRegion far =
                fabric.server().allocate(24 * 500, REMOTE_READ, REMOTE_WRITE).remote();

        runAll(24, thread -> {
            MemoryRegion source = connection.domain().allocate(500);
            MemoryRegion sink = connection.domain().allocate(500, READ_SINK);
            RemoteRegion own = far.slice(thread * 500L, 500);
            for (long round = 0; round < 20; round++) {
                connection.write(Bytes.fill(source, round * 24 + thread), own);
                connection.read(own, sink);
                assertThat(Bytes.of(sink)).isEqualTo(Bytes.of(source));
            }
        });
    }

    @Test
    void eachMessageGoesWholeToOneOfTheReceivingThreads() throws Exception {
        Link link = fabric.link(Fabric.patient(), Fabric.patient().withReceives(THREADS * 30, 1000));
        Queue<Long> lengths = new ConcurrentLinkedQueue<>();

        runAll(2 * THREADS, thread -> {
            for (int i = 0; i < 30; i++) {
                if (thread < THREADS) {
                    link.client().send(Bytes.random(thread * 30L + i, thread * 30 + i));
                } else {
                    byte[] message = link.server().receive();
                    assertThat(message).isEqualTo(Bytes.random(message.length, message.length));
                    lengths.add((long) message.length);
                }
            }
        });

        assertThat(lengths.stream().sorted().toList()).isEqualTo(Done.ids(THREADS * 30));
    }

    /** As virtual threads, these outnumber their carriers, so all hang unless waits give the carrier up. */
    @Test
    void manyConnectionsEachWithItsOwnThreadsConnectTalkAndClose() throws Exception {
        int connections = 40;
        CyclicBarrier allConnected = new CyclicBarrier(connections);

        runAll(2 * connections, thread -> {
            if (thread < connections) {
                try (Connection served = fabric.listener().take(PATIENCE).accept(Fabric.patient())) {
                    served.send(served.receive());
                }
                return;
            }
            try (Connection connection =
                    fabric.client().connect(fabric.listener().address(), Fabric.patient())) {
                allConnected.await();
                connection.send(Bytes.random(thread, 100));
                assertThat(connection.receive()).isEqualTo(Bytes.random(thread, 100));
                // Elsewhere a Send completes only when it is acknowledged, which closing at once can forestall.
                if (!fabric.isIwarp()) {
                    assertThat(connection.awaitDisconnect(Fabric.PATIENCE)).isTrue();
                }
            }
        });
    }

    private interface Work {
        void run(int thread) throws Exception;
    }

    private void runAll(int count, Work work) throws Exception {
        List<Task<Object>> tasks = IntStream.range(0, count)
                .mapToObj(thread -> fabric.start(kind, () -> {
                    work.run(thread);
                    return null;
                }))
                .toList();
        for (Task<Object> task : tasks) {
            task.result();
        }
    }
}
