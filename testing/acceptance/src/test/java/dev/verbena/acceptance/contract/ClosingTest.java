package dev.verbena.acceptance.contract;

import static dev.verbena.acceptance.contract.Fabric.NO_DATA;
import static dev.verbena.acceptance.contract.Fabric.PATIENCE;
import static dev.verbena.acceptance.contract.Fabric.failureOf;
import static dev.verbena.verbs.Access.GRANT;
import static dev.verbena.verbs.Access.LOCAL_WRITE;
import static dev.verbena.verbs.Access.READ_SINK;
import static dev.verbena.verbs.Access.REMOTE_READ;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Completions;
import dev.verbena.verbs.Connection;
import dev.verbena.verbs.ConnectionRequest;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Grant;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.ProtectionDomain;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.ReceiveBatch;
import dev.verbena.verbs.RemoteRegion;
import dev.verbena.verbs.SendBatch;
import dev.verbena.verbs.Status;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ClosingTest extends Contract {
    @Test
    void aDeviceClosesAllThatWasMadeFromItAndClosingAgainIsHarmless() throws Exception {
        Pair pair = fabric.pair();
        pair.assertWorks();
        Link link = fabric.link();
        Device device = fabric.server();
        End end = pair.server();
        MemoryRegion region = end.zeros(8, GRANT, LOCAL_WRITE);
        Grant grant = end.grant(region, 0, 8, REMOTE_READ);
        end.receive(1, region);

        device.close();

        assertThat(end.queuePair().state()).isEqualTo(QueuePair.State.CLOSED);
        assertThat(region.memory().scope().isAlive()).isFalse();
        pair.client().assertEnds(Cause.DISCONNECTED);
        assertThat(failureOf(link.client()::receive).cause()).isEqualTo(Cause.DISCONNECTED);
        for (AutoCloseable closed : List.of(
                device,
                device.domain(),
                fabric.listener(),
                link.server(),
                end.sends(),
                end.queuePair(),
                grant,
                region)) {
            closed.close();
        }
    }

    @Test
    void whatIsClosedRefusesToBeUsed() throws Exception {
        End end = fabric.pair().server();
        Device device = fabric.server();
        MemoryRegion region = end.zeros(8, LOCAL_WRITE);
        SendBatch sends = end.batch().send(1).from(region, 0, 8);
        ReceiveBatch receives = end.queuePair().receiveBatch(1).receive(1).into(region, 0, 8);
        Completions cursor = new Completions(1);

        device.close();

        List<ThrowingCallable> uses = List.of(
                () -> device.allocate(8),
                device::createDomain,
                () -> device.createCompletionQueue(1),
                () -> device.listen(0),
                () -> device.connect(fabric.listener().address()),
                () -> device.domain().createQueuePair(end.sends()),
                end.queuePair()::createGrant,
                region::remote,
                sends::post,
                receives::post);
        List<ThrowingCallable> waits = List.of(
                () -> end.sends().poll(cursor),
                () -> end.sends().await(cursor, PATIENCE),
                () -> device.pollEvent(PATIENCE),
                fabric.listener()::take);
        assertThat(uses)
                .allSatisfy(
                        use -> assertThatIllegalStateException().isThrownBy(use).withMessageContaining("closed"));
        assertThat(waits).allSatisfy(wait -> assertThat(failureOf(wait).cause()).isEqualTo(Cause.CLOSED));
    }

    @Test
    void aDomainClosesItsOwnQueuePairsAndRegionsOnly() throws Exception {
        Pair bystander = fabric.pair();
        ProtectionDomain domain = fabric.server().createDomain();
        Pair pair = fabric.connect(End.on(fabric.client()), End.in(domain, QueuePairOptions.defaults(), 0));
        MemoryRegion region = domain.allocate(8, LOCAL_WRITE);
        pair.server().receive(1, region);

        domain.close();

        assertThat(region.memory().scope().isAlive()).isFalse();
        Done.next(pair.server().receives()).assertIs(1, Status.WR_FLUSH_ERR);
        pair.client().assertEnds(Cause.DISCONNECTED);
        bystander.assertWorks();
    }

    @Test
    void aCompletionQueueClosesItsQueuePairs() throws Exception {
        Pair pair = fabric.pair();
        pair.server().receive(1, pair.server().zeros(8, LOCAL_WRITE));

        pair.server().sends().close();

        assertThat(pair.server().queuePair().state()).isEqualTo(QueuePair.State.CLOSED);
        Done.next(pair.server().receives()).assertIs(1, Status.WR_FLUSH_ERR);
        pair.client().assertEnds(Cause.DISCONNECTED);
    }

    @Test
    void aQueuePairThatNeverConnectedFlushesItsReceivesWhenClosed() throws Exception {
        End end = End.on(fabric.client());
        end.receive(1, end.zeros(8, LOCAL_WRITE));

        end.queuePair().close();

        assertThat(Done.next(end.receives()).assertIs(1, Status.WR_FLUSH_ERR).queuePair())
                .isSameAs(end.queuePair());
    }

    @Test
    void closingADeviceTurnsAwayACallerThatHadNoAnswer() throws Exception {
        QueuePair caller = End.on(fabric.client()).queuePair();
        caller.beginConnect(fabric.listener().address(), NO_DATA, PATIENCE);
        ConnectionRequest request = fabric.listener().take(PATIENCE);

        fabric.server().close();

        assertThat(failureOf(caller::finishConnect).cause()).isEqualTo(Cause.CONNECTION_REJECTED);
        request.close();
    }

    @ParameterizedTest
    @EnumSource
    void closingUnderBusyThreadsEndsTheirCallsWithTheFailure(Task.Kind kind) throws Exception {
        RemoteRegion far = fabric.server().allocate(1000, REMOTE_READ).remote();
        for (int round = 0; round < 10; round++) {
            Connection connection = fabric.link().client();
            CountDownLatch busy = new CountDownLatch(10 * round + 1);
            List<Task<Failure>> readers = new ArrayList<>();
            for (int i = 0; i < 4; i++) {
                MemoryRegion sink = fabric.client().allocate(1000, READ_SINK);
                readers.add(fabric.start(
                        kind,
                        () -> failureOf(() -> {
                            while (true) {
                                connection.read(far, sink);
                                busy.countDown();
                            }
                        })));
            }
            assertThat(busy.await(PATIENCE.toNanos(), TimeUnit.NANOSECONDS)).isTrue();

            connection.close();

            for (Task<Failure> reader : readers) {
                assertThat(reader.result().cause()).isEqualTo(Cause.DISCONNECTED);
            }
        }
    }
}
