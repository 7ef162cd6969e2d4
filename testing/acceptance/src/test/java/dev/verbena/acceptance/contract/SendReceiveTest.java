package dev.verbena.acceptance.contract;

import static dev.verbena.verbs.Access.LOCAL_WRITE;
import static dev.verbena.verbs.Access.REMOTE_WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.Limit;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.ReceiveBatch;
import dev.verbena.verbs.SendBatch;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class SendReceiveTest extends DataContract {
    @ParameterizedTest
    @MethodSource("lengths")
    void aMessageFillsTheStartOfItsReceiveAndNothingElse(int length) throws Exception {
        Pair pair = fabric.pair();
        MemoryRegion source = pair.client().random(length + 5);
        MemoryRegion inbox = pair.server().zeros(length + 20, LOCAL_WRITE);

        pair.server().receive(1, inbox, 3, length + 10);
        pair.client().send(2, source, 5, length);

        Done sent = pair.client().sent(2).assertMoved(Opcode.SEND, length);
        Done received = pair.server().received(1).assertMoved(Opcode.RECEIVE, length);
        assertThat(Bytes.of(inbox)).isEqualTo(Bytes.amidZeros(inbox.length(), 3, Bytes.of(source, 5, length)));
        assertThat(sent.queuePair()).isSameAs(pair.client().queuePair());
        assertThat(received.queuePair()).isSameAs(pair.server().queuePair());
        assertThat(received.invalidatedKey()).isEmpty();
        assertThat(received.failure()).isEmpty();
    }

    @Test
    void aMessageWithNoBuffersTakesAReceiveWithNone() throws Exception {
        Pair pair = fabric.pair();

        assertThat(pair.server().queuePair().receiveBatch(1).receive(1).post()).isTrue();
        End.post(pair.client().batch().send(2));

        pair.client().sent(2).assertMoved(Opcode.SEND, 0);
        pair.server().received(1).assertMoved(Opcode.RECEIVE, 0);
    }

    @Test
    void messagesTakeReceivesInOrderAndKeepTheirBoundaries() throws Exception {
        Pair pair = fabric.pair();
        MemoryRegion source = pair.client().random(1000);
        MemoryRegion inbox = pair.server().zeros(64 * 1000, LOCAL_WRITE);
        ReceiveBatch receives = pair.server().queuePair().receiveBatch(64);
        SendBatch sends = pair.client().batch();

        // Several rounds, so that the rings wrap.
        for (int round = 0; round < 4; round++) {
            for (int i = 0; i < 50; i++) {
                receives.receive(i).into(inbox, i * 1000L, 1000);
                sends.send(i).from(source, round + i, i * 17L);
            }
            assertThat(receives.post()).isTrue();
            End.post(sends);
            for (int i = 0; i < 50; i++) {
                pair.client().sent(i);
                pair.server().received(i).assertMoved(Opcode.RECEIVE, i * 17L);
                assertThat(Bytes.of(inbox, i * 1000L, i * 17L)).isEqualTo(Bytes.of(source, round + i, i * 17L));
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {10, 100_001})
    void gatherAndScatterListsNeedNotLineUp(int unit) throws Exception {
        fabric.assume(Limit.LIST_ENTRIES, 4);
        Pair pair = fabric.pair(QueuePairOptions.defaults().withGatherEntries(4).withScatterEntries(3));
        MemoryRegion head = pair.client().random(7);
        MemoryRegion body = pair.client().random(3 * unit);
        MemoryRegion first = pair.server().zeros(3L * unit, LOCAL_WRITE);
        MemoryRegion second = pair.server().zeros(unit, LOCAL_WRITE);
        byte[] message = Bytes.join(Bytes.of(head), Bytes.of(body, 2L * unit, unit), Bytes.of(body, 0, unit));
        byte[] expectedFirst = Bytes.amidZeros(3L * unit, 2 * unit, Arrays.copyOf(message, unit));
        System.arraycopy(message, 2 * unit, expectedFirst, 0, 7);

        ReceiveBatch receive = pair.server().queuePair().receiveBatch(1).receive(1);
        receive.into(first, 2L * unit, unit).into(second, 0, unit).into(first, 0, unit);
        assertThat(receive.post()).isTrue();
        SendBatch send = pair.client().batch().send(2);
        End.post(send.from(head, 0, 7)
                .from(body, 2L * unit, unit)
                .from(head, 3, 0)
                .from(body, 0, unit));

        pair.server().received(1).assertMoved(Opcode.RECEIVE, message.length);
        assertThat(Bytes.of(first)).isEqualTo(expectedFirst);
        assertThat(Bytes.of(second)).isEqualTo(Arrays.copyOfRange(message, unit, 2 * unit));
    }

    @Test
    void inlineDataNeedsNoRegionAndIsCopiedAtTheCall() throws Exception {
        fabric.assume(Limit.INLINE_BYTES, 32);
        Pair pair = fabric.pair(QueuePairOptions.defaults().withInlineBytes(32));
        MemoryRegion inbox = pair.server().zeros(32, LOCAL_WRITE);
        MemoryRegion target = pair.server().zeros(32, REMOTE_WRITE);
        MemorySegment data = MemorySegment.ofArray(Bytes.random(1, 32));
        pair.server().receive(1, inbox);

        SendBatch batch = pair.client().batch();
        batch.write(2, target.remote().address(), target.remote().key()).inline(data, 0, 32);
        batch.send(3).inline(data, 0, 10).inline(data, 10, 22);
        data.fill((byte) 0);
        End.post(batch);

        pair.client().sent(2).assertMoved(Opcode.WRITE, 32);
        pair.server().received(1).assertMoved(Opcode.RECEIVE, 32);
        assertThat(Bytes.of(inbox)).isEqualTo(Bytes.random(1, 32)).isEqualTo(Bytes.of(target));
    }

    @Test
    void aBufferMayBeReusedOnceItsSendHasCompleted() throws Exception {
        Pair pair = fabric.pair();
        MemoryRegion source = pair.client().zeros(LARGE);
        MemoryRegion inbox = pair.server().zeros(8 * LARGE, LOCAL_WRITE);

        for (int i = 0; i < 8; i++) {
            pair.server().receive(i, inbox, (long) i * LARGE, LARGE);
            pair.client().send(i, Bytes.fill(source, i));
            pair.client().sent(i);
            source.memory().fill((byte) 0);
        }

        for (int i = 0; i < 8; i++) {
            pair.server().received(i);
            assertThat(Bytes.of(inbox, (long) i * LARGE, LARGE)).isEqualTo(Bytes.random(i, LARGE));
        }
    }

    @Test
    void bothEndsSendMoreThanTheNetworkHoldsAtOnce() throws Exception {
        Pair pair = fabric.pair();
        List<End> ends = List.of(pair.client(), pair.server());
        List<MemoryRegion> inboxes = new ArrayList<>();
        for (End end : ends) {
            inboxes.add(end.zeros(8 << 20, LOCAL_WRITE));
            end.receive(1, inboxes.getLast());
        }

        for (End end : ends) {
            end.send(2, end.random(8 << 20));
        }

        for (End end : ends) {
            end.sent(2);
            end.received(1);
        }
        byte[] expected = Bytes.random(8 << 20, 8 << 20);
        assertThat(inboxes).allSatisfy(inbox -> assertThat(Bytes.of(inbox)).isEqualTo(expected));
    }
}
