package dev.verbena.acceptance.contract;

import static dev.verbena.acceptance.contract.Fabric.MOMENT;
import static dev.verbena.acceptance.contract.Fabric.PATIENCE;
import static dev.verbena.acceptance.contract.Fabric.failureOf;
import static dev.verbena.acceptance.contract.KernelFault.SIW_IGNORES_SOLICITATION;
import static dev.verbena.verbs.Access.LOCAL_WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.verbena.verbs.AsyncEvent;
import dev.verbena.verbs.Capability;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.Completions;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.ReceiveBatch;
import dev.verbena.verbs.SendBatch;
import dev.verbena.verbs.Status;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CompletionQueueTest extends Contract {
    private final Completions cursor = new Completions(8);

    @Test
    void aWaitOnAnEmptyQueueLastsUntilItsDeadline() throws Exception {
        CompletionQueue queue = fabric.pair().client().receives();
        long start = System.nanoTime();

        assertThat(queue.await(cursor, MOMENT)).isZero();

        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(MOMENT);
        assertThat(queue.await(cursor, Duration.ZERO)).isZero();
        assertThat(queue.awaitSolicited(cursor, MOMENT)).isZero();
        assertThat(queue.poll(cursor)).isZero();
        assertThat(cursor.next()).isFalse();
    }

    @Test
    void pollingAloneBringsAMessageIn() throws Exception {
        Pair pair = fabric.pair();
        pair.server().receive(1, pair.server().zeros(8, LOCAL_WRITE));
        pair.client().send(2, pair.client().random(8));

        Task.until("a poll finds it", () -> pair.server().receives().poll(cursor) > 0);

        assertThat(cursor.next()).isTrue();
        Done.of(cursor).assertIs(1, Status.SUCCESS);
        assertThat(cursor.next()).isFalse();
    }

    @ParameterizedTest
    @EnumSource
    void aMessageWakesAWaitWithTheLongestOfDeadlines(Task.Kind kind) throws Exception {
        Pair pair = fabric.pair();
        pair.server().receive(1, pair.server().zeros(8, LOCAL_WRITE));
        Task<Integer> waiter = fabric.start(
                        kind, () -> pair.server().receives().await(cursor, Duration.ofSeconds(Long.MAX_VALUE)))
                .blocked();

        pair.client().send(2, pair.client().random(8));

        assertThat(waiter.result()).isOne();
    }

    @Test
    void aPollTakesNoMoreThanItsCursorHolds() throws Exception {
        Pair pair = fabric.pair();
        deliver(pair, 0, 11);

        assertThat(pair.server().receives().poll(cursor)).isEqualTo(8);
        assertThat(pair.server().receives().poll(cursor)).isEqualTo(3);

        assertThat(cursor.next()).isTrue();
        assertThat(cursor.id()).isEqualTo(8);
    }

    @Test
    void onlyASolicitedMessageEndsAWaitForOne() throws Exception {
        fabric.assumeNo(SIW_IGNORES_SOLICITATION);
        Pair pair = fabric.pair();
        CompletionQueue queue = pair.server().receives();
        Task<Integer> waiter;
        // A message that comes before the wait has begun rightly ends it, so try until one comes after.
        int attempts = 0;
        do {
            assertThat(attempts++).as("waits that a plain message ended").isLessThan(20);
            waiter = fabric.start(() -> queue.awaitSolicited(cursor, PATIENCE.multipliedBy(2)))
                    .blocked();
            deliver(pair, 0, 1);
        } while (waiter.endsWithin(MOMENT));

        assertThat(pair.server().queuePair().receiveBatch(1).receive(1).post()).isTrue();
        End.post(pair.client().batch().send(1).solicited());

        assertThat(waiter.result())
                .as("the plain message and the solicited one")
                .isEqualTo(2);
    }

    @Test
    void aFailureEndsAWaitForASolicitedMessage() throws Exception {
        Pair pair = fabric.pair();
        pair.server().receive(1, pair.server().zeros(8, LOCAL_WRITE));
        Task<Integer> waiter = fabric.start(
                        () -> pair.server().receives().awaitSolicited(cursor, PATIENCE.multipliedBy(2)))
                .blocked();

        pair.client().queuePair().disconnect();

        assertThat(waiter.result()).isOne();
        assertThat(cursor.next()).isTrue();
        assertThat(failureOf(cursor::throwIfFailed).cause()).isEqualTo(Cause.DISCONNECTED);
    }

    @Test
    void oneQueueServesSeveralQueuePairsAndKeepsTheOrderOfEach() throws Exception {
        CompletionQueue shared = fabric.server().createCompletionQueue(64);
        List<Pair> pairs = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            pairs.add(fabric.connect(End.on(fabric.client()), End.sharing(shared, QueuePairOptions.defaults())));
        }

        for (int id = 0; id < 10; id += 5) {
            for (Pair pair : pairs) {
                deliver(pair, id, 5);
            }
        }

        List<Done> all = Done.next(shared, 40);
        for (Pair pair : pairs) {
            assertThat(all)
                    .filteredOn(done -> done.queuePair().equals(pair.server().queuePair()))
                    .extracting(Done::id)
                    .isEqualTo(Done.ids(10));
        }
    }

    @Test
    void resizingKeepsWhatTheQueueHolds() throws Exception {
        fabric.assume(Capability.COMPLETION_QUEUE_RESIZE);
        CompletionQueue queue = fabric.server().createCompletionQueue(8);
        Pair pair = fabric.connect(End.on(fabric.client()), End.sharing(queue, QueuePairOptions.defaults()));
        // The ring wraps before it grows.
        deliver(pair, 0, 5);
        Done.next(queue, 5);
        deliver(pair, 0, 8);

        queue.resize(100);
        assertThat(queue.capacity()).isGreaterThanOrEqualTo(100);
        deliver(pair, 8, 40);
        assertThatIllegalArgumentException().isThrownBy(() -> queue.resize(2)).withMessageContaining("capacity");
        queue.resize(48);

        assertThat(Done.next(queue, 48)).extracting(Done::id).isEqualTo(Done.ids(48));
    }

    @Test
    void resizingUnderTrafficLosesNothing() throws Exception {
        fabric.assume(Capability.COMPLETION_QUEUE_RESIZE);
        Pair pair = fabric.pair();
        CompletionQueue queue = pair.server().receives();
        Task<List<Done>> taker = fabric.start(() -> Done.next(queue, 60));
        Task<Void> sender = fabric.start(() -> {
            for (int id = 0; id < 60; id++) {
                deliver(pair, id, 1);
            }
            return null;
        });

        Random sizes = new Random(1);
        Task.until("all is taken", () -> {
            queue.resize(sizes.nextInt(64, 500));
            return taker.isDone();
        });

        sender.result();
        assertThat(taker.result()).extracting(Done::id).isEqualTo(Done.ids(60));
    }

    @Test
    void anOverrunIsReportedAndFailsOnlyThatQueuesQueuePairs() throws Exception {
        Pair bystander = fabric.pair();
        CompletionQueue small = fabric.server().createCompletionQueue(4);
        int capacity = small.capacity();
        QueuePairOptions deep =
                QueuePairOptions.defaults().withSendDepth(capacity + 1).withReceiveDepth(capacity + 1);
        Pair idle = fabric.connect(End.on(fabric.client()), End.sharing(small, deep));
        Pair pair = fabric.connect(End.on(fabric.client(), deep), End.sharing(small, deep));

        post(pair, 0, capacity + 1);

        pair.server().assertEnds(Cause.QUEUE_OVERRUN);
        idle.server().assertEnds(Cause.QUEUE_OVERRUN);
        AsyncEvent event;
        do {
            event = fabric.server().pollEvent(PATIENCE).orElseThrow();
        } while (event.kind() != AsyncEvent.Kind.CQ_ERR);
        assertThat(event.completionQueue()).containsSame(small);
        assertThat(Done.next(small, capacity)).extracting(Done::id).isEqualTo(Done.ids(capacity));
        assertThat(failureOf(() -> small.poll(cursor)).cause()).isEqualTo(Cause.QUEUE_OVERRUN);
        assertThat(failureOf(() -> small.await(cursor, PATIENCE)).cause()).isEqualTo(Cause.QUEUE_OVERRUN);
        bystander.assertWorks();
    }

    /** Leaves completions with these ids in the server's queue. */
    private static void deliver(Pair pair, int firstId, int count) throws Exception {
        post(pair, firstId, count);
        Done.next(pair.client().sends(), count);
        pair.client().awaitDelivery();
    }

    private static void post(Pair pair, int firstId, int count) {
        ReceiveBatch receives = pair.server().queuePair().receiveBatch(count);
        SendBatch sends = pair.client().batch();
        for (int id = firstId; id < firstId + count; id++) {
            receives.receive(id);
            sends.send(id);
        }
        assertThat(receives.post()).isTrue();
        End.post(sends);
    }
}
