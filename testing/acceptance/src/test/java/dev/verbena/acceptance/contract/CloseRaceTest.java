package dev.verbena.acceptance.contract;

import static dev.verbena.acceptance.contract.Fabric.PATIENCE;
import static dev.verbena.verbs.Access.LOCAL_WRITE;
import static dev.verbena.verbs.Access.REMOTE_READ;
import static dev.verbena.verbs.Access.REMOTE_WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.Capability;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Completions;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.RemoteRegion;
import dev.verbena.verbs.SharedReceiveQueue;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Something is closed while other threads post and poll. Over native verbs, a slip here crashes the JVM. */
class CloseRaceTest extends Contract {
    enum Victim {
        QUEUE_PAIR,
        COMPLETION_QUEUE,
        REGION,
        DOMAIN,
        DEVICE
    }

    private interface Step {
        void run() throws Exception;
    }

    @ParameterizedTest
    @EnumSource
    void postsAndPollsEitherWorkOrSayThatItIsClosed(Victim victim) throws Exception {
        RemoteRegion far = fabric.server().allocate(1000, REMOTE_WRITE).remote();
        for (int round = 0; round < Fabric.scaled(15); round++) {
            Device device = fabric.own(Device.at(fabric.client().address(), fabric.options()));
            End end = End.in(device.createDomain(), QueuePairOptions.defaults(), 0);
            fabric.connect(end, End.on(fabric.server()));
            QueuePair queuePair = end.queuePair();
            MemoryRegion region = end.zeros(1000, LOCAL_WRITE);
            CountDownLatch busy = new CountDownLatch(1 + 20 * round);
            Completions polled = new Completions(4);
            Completions awaited = new Completions(4);
            List<Task<Void>> racers = List.of(
                    untilClosed(() -> queuePair.postWrite(1, region, 0, 1000, far.address(), far.key())),
                    untilClosed(() -> queuePair.postReceive(2, region, 0, 1000)),
                    untilClosed(() -> countDown(busy, end.sends().poll(polled))),
                    untilClosed(() -> countDown(busy, end.sends().await(awaited, PATIENCE))));
            assertThat(busy.await(PATIENCE.toNanos(), TimeUnit.NANOSECONDS)).isTrue();

            switch (victim) {
                case QUEUE_PAIR -> queuePair.close();
                case COMPLETION_QUEUE -> end.sends().close();
                case REGION -> region.close();
                case DOMAIN -> queuePair.domain().close();
                case DEVICE -> device.close();
            }

            racers.get(0).result();
            racers.get(1).result();
            device.close();
            racers.get(2).result();
            racers.get(3).result();
        }
        fabric.pair().assertWorks();
    }

    @Test
    void makingAResourceEitherWorksOrSaysThatItsParentIsClosed() throws Exception {
        for (int round = 0; round < Fabric.scaled(15); round++) {
            Device device = fabric.own(Device.at(fabric.client().address(), fabric.options()));
            CountDownLatch busy = new CountDownLatch(1 + 2 * round);
            List<Task<Void>> racers = List.of(
                    untilClosed(() -> device.allocate(64, REMOTE_READ).close()),
                    untilClosed(() -> device.listen(0).close()),
                    untilClosed(() -> {
                        End end = End.on(device);
                        end.queuePair().createGrant();
                        end.sends().close();
                        end.receives().close();
                        busy.countDown();
                    }));
            assertThat(busy.await(PATIENCE.toNanos(), TimeUnit.NANOSECONDS)).isTrue();

            device.close();

            for (Task<Void> racer : racers) {
                racer.result();
            }
        }
    }

    @Test
    void aSharedReceiveQueueClosesUnderAThreadThatUsesIt() throws Exception {
        fabric.assume(Capability.SHARED_RECEIVE_QUEUE);
        MemoryRegion inbox = fabric.server().allocate(8, LOCAL_WRITE);
        for (int round = 0; round < Fabric.scaled(50); round++) {
            SharedReceiveQueue queue = fabric.server().domain().createSharedReceiveQueue(1000, 1);
            CountDownLatch busy = new CountDownLatch(1 + round);
            Task<Void> racer = untilClosed(() -> {
                queue.postReceive(1, inbox, 0, 8);
                queue.armLowWater(0);
                busy.countDown();
            });
            assertThat(busy.await(PATIENCE.toNanos(), TimeUnit.NANOSECONDS)).isTrue();

            queue.close();

            racer.result();
        }
    }

    private static void countDown(CountDownLatch latch, int times) {
        IntStream.range(0, times).forEach(_ -> latch.countDown());
    }

    /** Repeats the step until it throws, which must be because something is closed. */
    private Task<Void> untilClosed(Step step) {
        return fabric.start(() -> {
            try {
                while (!Thread.currentThread().isInterrupted()) {
                    step.run();
                    LockSupport.parkNanos(1);
                }
            } catch (IllegalStateException e) {
                assertThat(e).hasMessageContaining("closed");
            } catch (RdmaException e) {
                assertThat(e.failure().cause()).as("the cause of: %s", e).isEqualTo(Cause.CLOSED);
            }
            return null;
        });
    }
}
