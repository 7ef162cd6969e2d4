package dev.verbena.acceptance.contract;

import static dev.verbena.acceptance.contract.Fabric.MOMENT;
import static dev.verbena.verbs.Access.LOCAL_WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.Capability;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Completions;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairAttributes;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.Retries;
import dev.verbena.verbs.Status;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RetryTest extends Contract {
    private static final Duration DELAY = Duration.ofMillis(100);

    @BeforeEach
    void needRetries() throws Exception {
        fabric.assume(Capability.RETRIES);
    }

    @Test
    void byDefaultASendWaitsForItsReceive() throws Exception {
        Pair pair = fabric.pair();
        MemoryRegion message = pair.client().random(5000);
        MemoryRegion inbox = pair.server().zeros(5000, LOCAL_WRITE);

        pair.client().send(1, message);
        assertThat(pair.client().sends().await(new Completions(1), MOMENT)).isZero();
        pair.server().receive(2, inbox);

        pair.client().sent(1);
        pair.server().received(2);
        assertThat(Bytes.of(inbox)).isEqualTo(Bytes.of(message));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 3})
    void aSendGivesUpAfterItsRetriesEachAsLateAsTheReceiverAsks(int retries) throws Exception {
        Pair pair = fabric.pair(with(Retries.defaults().withNotReady(retries).withNotReadyDelay(DELAY)));
        long start = System.nanoTime();

        End.post(pair.client().batch().send(1).send(2));

        Done.next(pair.client().sends()).assertIs(1, Status.RNR_RETRY_EXC_ERR);
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(DELAY.multipliedBy(retries));
        Done.next(pair.client().sends()).assertIs(2, Status.WR_FLUSH_ERR);
        pair.client().assertEnds(Cause.NO_RECEIVE_POSTED);
    }

    @Test
    void theSendersOwnSettingIsTheOneThatCounts() throws Exception {
        End hasty = End.on(fabric.client(), with(Retries.defaults().withNotReady(0)));
        fabric.connect(hasty, End.on(fabric.server()));

        End.post(hasty.batch().send(1));

        Done.next(hasty.sends()).assertIs(1, Status.RNR_RETRY_EXC_ERR);
    }

    @Test
    void aSendThatNobodyAcknowledgesGivesUpAfterItsTimeouts() throws Exception {
        fabric.assume(Capability.MANUAL_CONNECTION);
        End client = End.on(fabric.client(), with(Retries.defaults().withTimeouts(2, DELAY)));
        // A queue pair that is not ready to receive drops what comes.
        QueuePairAttributes toDeafPeer = QueuePairAttributes.none()
                .withRemotePort(fabric.server().portAddress())
                .withRemoteQueuePair(End.on(fabric.server()).queuePair().number())
                .withReceiveSequence(0)
                .withSendSequence(0);
        client.queuePair().modify(QueuePair.State.READY_TO_RECEIVE, toDeafPeer);
        client.queuePair().modify(QueuePair.State.READY_TO_SEND, toDeafPeer);
        long start = System.nanoTime();

        End.post(client.batch().send(1));

        Done.next(client.sends()).assertIs(1, Status.RETRY_EXC_ERR);
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(DELAY.multipliedBy(2));
        client.assertEnds(Cause.PEER_UNREACHABLE);
    }

    private static QueuePairOptions with(Retries retries) {
        return QueuePairOptions.defaults().withRetries(retries);
    }
}
