package dev.verbena.acceptance.contract;

import static dev.verbena.acceptance.contract.Fabric.MOMENT;
import static dev.verbena.acceptance.contract.Fabric.PATIENCE;
import static dev.verbena.acceptance.contract.KernelFault.SIW_HIDES_TERMINATES;
import static dev.verbena.verbs.Access.LOCAL_WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.verbena.verbs.AsyncEvent;
import dev.verbena.verbs.Capability;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Limit;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.ProtectionDomain;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.ReceiveBatch;
import dev.verbena.verbs.SharedReceiveQueue;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SharedReceiveQueueTest extends Contract {
    private SharedReceiveQueue shared;
    private MemoryRegion inbox;
    private Pair first;
    private Pair second;

    @BeforeEach
    void connectTwo() throws Exception {
        fabric.assume(Capability.SHARED_RECEIVE_QUEUE);
        shared = fabric.server().domain().createSharedReceiveQueue(8, 1);
        inbox = fabric.server().allocate(800, LOCAL_WRITE);
        QueuePairOptions options = QueuePairOptions.defaults().withSharedReceiveQueue(shared);
        first = fabric.connect(
                End.on(fabric.client(), Fabric.IMPATIENT),
                End.on(fabric.server(), options.withRetries(Fabric.IMPATIENT.retries())));
        second = fabric.connect(End.on(fabric.client()), End.on(fabric.server(), options));
    }

    @Test
    void eachReceiveCompletesOnTheQueuePairThatTookIt() throws Exception {
        fill(8);

        for (int slot = 0; slot < 8; slot++) {
            deliver(slot % 3 == 0 ? first : second, slot);
        }
    }

    @Test
    void aFullQueueRefusesUntilAMessageHasTakenAReceive() throws Exception {
        fill(8);

        assertThat(shared.postReceive(8, inbox, 0, 100)).isFalse();
        deliver(first, 0);
        assertThat(shared.postReceive(8, inbox, 0, 100)).isTrue();
    }

    @Test
    void largeMessagesThatArriveTogetherKeepToTheirOwnReceives() throws Exception {
        fabric.assume(Limit.LIST_ENTRIES, 2);
        SharedReceiveQueue queue = fabric.server().domain().createSharedReceiveQueue(3, 2);
        int half = 500_000;
        MemoryRegion slots = fabric.server().allocate(6L * half, LOCAL_WRITE);
        ReceiveBatch batch = queue.receiveBatch(3);
        List<Pair> pairs = new ArrayList<>();
        List<MemoryRegion> messages = new ArrayList<>();
        for (long i = 0; i < 3; i++) {
            batch.receive(i).into(slots, 2 * i * half, half).into(slots, (2 * i + 1) * half, half);
            End server = End.on(fabric.server(), QueuePairOptions.defaults().withSharedReceiveQueue(queue));
            pairs.add(fabric.connect(End.on(fabric.client()), server));
            messages.add(Bytes.fill(fabric.client().allocate(2L * half), i));
        }
        assertThat(batch.post()).isTrue();

        IntStream.range(0, 3).forEach(i -> pairs.get(i).client().send(1, messages.get(i)));

        for (int i = 0; i < 3; i++) {
            Done done = Done.next(pairs.get(i).server().receives()).assertMoved(Opcode.RECEIVE, 2L * half);
            assertThat(Bytes.of(slots, done.id() * 2 * half, 2L * half)).isEqualTo(Bytes.of(messages.get(i)));
        }
    }

    @Test
    void theLowWaterEventComesOnceEachTimeItIsArmed() throws Exception {
        fill(8);
        shared.armLowWater(6);
        deliver(first, 0);
        deliver(second, 1);
        assertNoLowWater();

        deliver(first, 2);
        awaitLowWater();
        deliver(first, 3);
        assertNoLowWater();

        shared.armLowWater(4);
        deliver(second, 4);
        awaitLowWater();
    }

    @Test
    void aLevelOfZeroCancelsTheLowWaterEvent() throws Exception {
        fill(2);
        shared.armLowWater(2);

        shared.armLowWater(0);
        deliver(first, 0);
        deliver(first, 1);

        assertNoLowWater();
    }

    @Test
    void aQueuePairThatEndsLeavesTheReceivesToTheOthers() throws Exception {
        fill(2);

        first.client().queuePair().disconnect();

        first.server().eventsUntil(AsyncEvent.Kind.QP_LAST_WQE_REACHED);
        Done.assertNone(first.server().receives());
        deliver(second, 0);
        deliver(second, 1);
    }

    @Test
    void anEmptyQueueFailsOnlyTheConnectionThatNeededAReceive() throws Exception {
        first.client().send(1, first.client().random(8));

        first.client().assertEnds(Cause.NO_RECEIVE_POSTED, SIW_HIDES_TERMINATES);
        fill(1);
        deliver(second, 0);
    }

    @Test
    void itsQueuePairsTakeNoReceivesOfTheirOwn() {
        QueuePair queuePair = first.server().queuePair();

        assertThatIllegalStateException()
                .isThrownBy(() -> queuePair.postReceive(1, inbox, 0, 1))
                .withMessageContaining("shared receive queue");
        assertThatIllegalStateException().isThrownBy(() -> queuePair.receiveBatch(1));
    }

    @Test
    void misuseNamesTheArgument() throws Exception {
        ProtectionDomain other = fabric.server().createDomain();
        MemoryRegion foreign = other.allocate(8, LOCAL_WRITE);

        assertThatIllegalArgumentException()
                .isThrownBy(() -> shared.armLowWater(9))
                .withMessageContaining("level");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> shared.receiveBatch(9))
                .withMessageContaining("capacity");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> other.createSharedReceiveQueue(0, 1))
                .withMessageContaining("depth");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> other.createSharedReceiveQueue(1, 0))
                .withMessageContaining("scatterEntries");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> shared.postReceive(1, foreign, 0, 8))
                .withMessageContaining("another protection domain");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> End.in(other, first.server().queuePair().options(), 0))
                .withMessageContaining("sharedReceiveQueue");
    }

    @Test
    void closingItClosesItsQueuePairs() throws Exception {
        fill(2);

        shared.close();

        assertThat(first.server().queuePair().state()).isEqualTo(QueuePair.State.CLOSED);
        second.client().assertEnds(Cause.DISCONNECTED);
        Done.assertNone(first.server().receives());
        assertThatIllegalStateException().isThrownBy(() -> shared.postReceive(1, inbox, 0, 1));
        assertThatIllegalStateException().isThrownBy(() -> shared.armLowWater(1));
    }

    private void fill(int count) {
        ReceiveBatch batch = shared.receiveBatch(count);
        IntStream.range(0, count).forEach(slot -> batch.receive(slot).into(inbox, slot * 100L, 100));
        assertThat(batch.post()).isTrue();
    }

    /** Sends a message, and asserts that it lands in the slot. */
    private void deliver(Pair pair, int slot) throws Exception {
        MemoryRegion message = Bytes.fill(pair.client().zeros(100), slot);
        pair.client().send(1, message);
        pair.client().sent(1);
        assertThat(pair.server().received(slot).queuePair())
                .isSameAs(pair.server().queuePair());
        assertThat(Bytes.of(inbox, slot * 100L, 100)).isEqualTo(Bytes.of(message));
    }

    private void awaitLowWater() throws Exception {
        assertThat(nextLowWater(PATIENCE).flatMap(AsyncEvent::sharedReceiveQueue))
                .containsSame(shared);
    }

    private void assertNoLowWater() throws Exception {
        assertThat(nextLowWater(MOMENT)).isEmpty();
    }

    private Optional<AsyncEvent> nextLowWater(Duration timeout) throws Exception {
        Optional<AsyncEvent> event;
        do {
            event = fabric.server().pollEvent(timeout);
        } while (event.isPresent() && event.get().kind() != AsyncEvent.Kind.SRQ_LIMIT_REACHED);
        return event;
    }
}
