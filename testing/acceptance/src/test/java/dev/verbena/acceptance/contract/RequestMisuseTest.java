package dev.verbena.acceptance.contract;

import static dev.verbena.acceptance.contract.Fabric.NO_DATA;
import static dev.verbena.acceptance.contract.Fabric.PATIENCE;
import static dev.verbena.verbs.Access.LOCAL_WRITE;
import static dev.verbena.verbs.Access.READ_SINK;
import static dev.verbena.verbs.Access.REMOTE_READ;
import static dev.verbena.verbs.Access.REMOTE_WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;

import dev.verbena.verbs.Limit;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.ReceiveBatch;
import dev.verbena.verbs.RemoteRegion;
import dev.verbena.verbs.SendBatch;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A misused batch throws at the call, drops the request under way, and keeps the earlier ones. */
class RequestMisuseTest extends Contract {
    private End client;
    private MemoryRegion region;
    private RemoteRegion remote;
    private SendBatch batch;

    @BeforeEach
    void beginWithAGoodRequest() throws Exception {
        Pair pair = fabric.pair(
                QueuePairOptions.defaults().withInlineBytes(Math.min(16, fabric.limit(Limit.INLINE_BYTES))));
        client = pair.client();
        region = client.zeros(100, READ_SINK);
        remote = pair.server().zeros(100, REMOTE_WRITE).remote();
        batch = client.batch().write(1, remote.address(), remote.key()).from(region, 0, 100);
    }

    @AfterEach
    void onlyTheGoodRequestIsLeft() throws Exception {
        End.post(batch);
        client.sent(1);
        client.awaitDelivery();
    }

    @ParameterizedTest
    @CsvSource({"-1, 1", "0, -1", "0, 101", "100, 1", "101, 0", "9223372036854775807, 2", "2, 9223372036854775807"})
    void aBufferMustLieWithinItsRegion(long offset, long length) {
        List<ThrowingCallable> calls = List.of(
                () -> batch.send(2).from(region, offset, length),
                () -> batch.read(2, 0, 1).into(region, offset, length),
                () -> client.queuePair().postSend(2, region, offset, length),
                () -> client.queuePair().postWrite(2, region, offset, length, 0, 1),
                () -> client.queuePair().postRead(2, region, offset, length, 0, 1),
                () -> client.queuePair().postReceive(2, region, offset, length));

        assertThat(calls)
                .allSatisfy(call -> assertThatIndexOutOfBoundsException()
                        .isThrownBy(call)
                        .withMessageContainingAll("offset " + offset, "length " + length, "bad-local-buffer"));
    }

    @Test
    void aBufferThatIsFilledNeedsTheRight() throws Exception {
        MemoryRegion readOnly = client.zeros(8, REMOTE_READ);
        MemoryRegion inbox = client.zeros(8, LOCAL_WRITE);

        assertThatIllegalArgumentException()
                .isThrownBy(() -> client.receive(2, readOnly))
                .withMessageContaining("Access.LOCAL_WRITE");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> batch.read(2, 0, 1).into(inbox, 0, 8))
                .withMessageContaining("Access.READ_SINK");
    }

    @Test
    void aRegionMustBeOpenAndInTheQueuePairsDomain() throws Exception {
        MemoryRegion foreign = fabric.client().createDomain().allocate(8);
        MemoryRegion closed = client.zeros(8);
        closed.close();

        assertThatIllegalArgumentException()
                .isThrownBy(() -> batch.send(2).from(foreign, 0, 8))
                .withMessageContaining("another protection domain");
        assertThatIllegalStateException()
                .isThrownBy(() -> batch.send(2).from(closed, 0, 8))
                .withMessageContaining("closed");
        assertThatNullPointerException()
                .isThrownBy(() -> batch.send(2).from(null, 0, 8))
                .withMessage("region");
    }

    @Test
    void aListIsNoLongerThanItsQueueWasMadeFor() {
        ReceiveBatch receives = client.queuePair().receiveBatch(1);

        assertThatIllegalArgumentException()
                .isThrownBy(() -> batch.send(2).from(region, 0, 1).from(region, 1, 1))
                .withMessageContaining("entries");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> batch.read(2, 0, 1).into(region, 0, 1).into(region, 1, 1))
                .withMessageContaining("entries");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> receives.receive(2).into(region, 0, 1).into(region, 1, 1))
                .withMessageContaining("entries");
        assertThat(receives.size()).isZero();
    }

    @Test
    void inlineDataIsBoundedAndDoesNotMixWithRegions() throws Exception {
        fabric.assume(Limit.INLINE_BYTES, 16);
        MemorySegment data = MemorySegment.ofArray(new byte[20]);

        assertThatIllegalArgumentException()
                .isThrownBy(() -> batch.send(2).inline(data, 0, 10).inline(data, 0, 7))
                .withMessageContaining("inline length");
        assertThatIndexOutOfBoundsException()
                .isThrownBy(() -> batch.send(2).inline(data, 15, 6))
                .withMessageContaining("data");
        assertThatIllegalStateException()
                .isThrownBy(() -> batch.send(2).inline(data, 0, 1).from(region, 0, 1));
        assertThatIllegalStateException()
                .isThrownBy(() -> batch.send(2).from(region, 0, 1).inline(data, 0, 1));
        assertThatIllegalStateException().isThrownBy(() -> batch.read(2, 0, 1).inline(data, 0, 1));
    }

    @Test
    void aCallMustSuitTheRequestUnderWay() {
        assertThatIllegalStateException()
                .isThrownBy(() -> batch.send(2).into(region, 0, 1))
                .withMessageContaining("into()");
        assertThatIllegalStateException()
                .isThrownBy(() -> batch.read(2, 0, 1).from(region, 0, 1))
                .withMessageContaining("from()");
        assertThatIllegalStateException()
                .isThrownBy(() -> batch.write(2, 0, 1).solicited())
                .withMessageContaining("solicited()");
        assertThatIllegalStateException()
                .as("it must not reach back to the good request")
                .isThrownBy(batch::unsignalled)
                .withMessageContaining("no request under way");
    }

    @Test
    void aBatchHoldsNoMoreThanItsCapacity() {
        QueuePair queuePair = client.queuePair();

        assertThatIllegalStateException()
                .isThrownBy(() -> queuePair.sendBatch(1).send(2).send(3))
                .withMessageContaining("full");
        assertThatIllegalStateException()
                .isThrownBy(() -> queuePair.receiveBatch(1).receive(2).receive(3))
                .withMessageContaining("full");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> queuePair.sendBatch(65))
                .withMessageContaining("capacity");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> queuePair.receiveBatch(0))
                .withMessageContaining("capacity");
    }

    @Test
    void aQueuePairThatIsNotConnectedTakesNoSends() throws Exception {
        End idle = End.on(fabric.client());
        assertThatIllegalStateException().isThrownBy(() -> idle.send(2, region)).withMessageContaining("connect");

        idle.queuePair().beginConnect(fabric.listener().address(), NO_DATA, PATIENCE);
        assertThatIllegalStateException()
                .isThrownBy(() -> idle.write(2, region, remote))
                .withMessageContaining("connect");
    }
}
