package dev.verbena.acceptance.contract;

import static dev.verbena.verbs.Access.LOCAL_WRITE;
import static dev.verbena.verbs.Access.READ_SINK;
import static dev.verbena.verbs.Access.REMOTE_READ;
import static dev.verbena.verbs.Access.REMOTE_WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.ReceiveBatch;
import dev.verbena.verbs.RemoteRegion;
import dev.verbena.verbs.SendBatch;
import dev.verbena.verbs.Status;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class QueueDepthTest extends Contract {
    private static final QueuePairOptions FOUR =
            QueuePairOptions.defaults().withSendDepth(4).withReceiveDepth(4);

    private Pair pair;
    private End client;
    private MemoryRegion source;
    private RemoteRegion target;

    @BeforeEach
    void connect() throws Exception {
        pair = fabric.pair(FOUR);
        client = pair.client();
        source = client.random(8);
        target = pair.server().zeros(8, REMOTE_WRITE).remote();
    }

    @Test
    void aFullSendQueueRefusesUntilACompletionIsPolled() throws Exception {
        pair.server().receive(9, pair.server().zeros(8, LOCAL_WRITE));
        IntStream.range(0, 3).forEach(id -> client.write(id, source, target));
        client.send(3, source);
        pair.server().received(9);

        assertThat(tryWrite(4)).as("with all four done, but none polled").isFalse();
        client.sent(0);
        assertThat(tryWrite(4)).isTrue();
        assertThat(tryWrite(5)).isFalse();
        assertThat(Done.next(client.sends(), 4)).extracting(Done::id).containsExactly(1L, 2L, 3L, 4L);
    }

    @Test
    void aFullReceiveQueueRefusesUntilACompletionIsPolled() throws Exception {
        End server = pair.server();
        MemoryRegion inbox = server.zeros(8, LOCAL_WRITE);
        IntStream.range(0, 4).forEach(id -> server.receive(id, inbox));
        client.send(9, source);
        client.sent(9);
        client.awaitDelivery();

        assertThat(server.queuePair().postReceive(4, inbox, 0, 8)).isFalse();
        server.received(0);
        assertThat(server.queuePair().postReceive(4, inbox, 0, 8)).isTrue();
    }

    @Test
    void aBatchThatDoesNotFitIsKeptWhole() throws Exception {
        client.write(0, source, target);
        SendBatch batch = client.batch();
        IntStream.rangeClosed(1, 4).forEach(id -> write(batch, id));

        assertThat(batch.post()).isFalse();
        assertThat(batch.size()).isEqualTo(4);
        client.sent(0);
        client.awaitDelivery();
        End.post(batch);

        assertThat(batch.size()).isZero();
        assertThat(Done.next(client.sends(), 4)).extracting(Done::id).containsExactly(1L, 2L, 3L, 4L);
    }

    @Test
    void aBatchOfReceivesThatDoesNotFitIsKeptWhole() throws Exception {
        client.receive(0, client.zeros(8, LOCAL_WRITE));
        ReceiveBatch batch = client.queuePair()
                .receiveBatch(4)
                .receive(1)
                .receive(2)
                .receive(3)
                .receive(4);

        assertThat(batch.post()).isFalse();

        assertThat(batch.size()).isEqualTo(4);
        client.queuePair().disconnect();
        Done.next(client.receives()).assertIs(0, Status.WR_FLUSH_ERR);
        Done.assertNone(client.receives());
    }

    @Test
    void aClearedOrEmptyBatchPostsNothing() throws Exception {
        SendBatch batch = write(client.batch(), 1);

        batch.clear();
        End.post(batch);

        client.awaitDelivery();
        Done.assertNone(client.sends());
    }

    @Test
    void unsignalledRequestsHoldTheirPlacesUntilALaterCompletionIsPolled() throws Exception {
        SendBatch batch = client.batch();
        for (int round = 0; round < 10; round++) {
            IntStream.range(0, 3).forEach(id -> write(batch, id).unsignalled());
            End.post(write(batch, 3));

            assertThat(tryWrite(4)).isFalse();
            client.sent(3);
            Done.assertNone(client.sends());
        }
    }

    @Test
    void anUnsignalledReadHasItsDataOnceALaterRequestCompletes() throws Exception {
        MemoryRegion far = pair.server().random(100_000, REMOTE_READ);
        MemoryRegion sink = client.zeros(100_000, READ_SINK);

        SendBatch batch = client.batch();
        batch.read(1, far.remote().address(), far.remote().key())
                .into(sink, 0, 100_000)
                .unsignalled();
        End.post(write(batch, 2));

        client.sent(2);
        assertThat(Bytes.of(sink)).isEqualTo(Bytes.of(far));
    }

    @Test
    void idsKeepAllTheirBitsAndMayRepeat() throws Exception {
        List<Long> ids = List.of(Long.MIN_VALUE, -1L, -1L, Long.MAX_VALUE);

        ids.forEach(id -> client.write(id, source, target));

        assertThat(Done.next(client.sends(), 4)).extracting(Done::id).isEqualTo(ids);
    }

    private SendBatch write(SendBatch batch, long id) {
        return batch.write(id, target.address(), target.key()).from(source, 0, 8);
    }

    private boolean tryWrite(long id) {
        return client.queuePair().postWrite(id, source, 0, 8, target.address(), target.key());
    }
}
