package dev.verbena.acceptance.contract;

import static dev.verbena.acceptance.contract.Fabric.MOMENT;
import static dev.verbena.acceptance.contract.Fabric.NO_DATA;
import static dev.verbena.acceptance.contract.Fabric.PATIENCE;
import static dev.verbena.acceptance.contract.Fabric.failureOf;
import static dev.verbena.acceptance.contract.KernelFault.RXE_MISNAMES_RECEIVE_FAULTS;
import static dev.verbena.acceptance.contract.KernelFault.SIW_HIDES_TERMINATES;
import static dev.verbena.verbs.Access.GRANT;
import static dev.verbena.verbs.Access.LOCAL_WRITE;
import static dev.verbena.verbs.Access.READ_SINK;
import static dev.verbena.verbs.Access.REMOTE_READ;
import static dev.verbena.verbs.Access.REMOTE_WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.verbena.verbs.Capability;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Connection;
import dev.verbena.verbs.ConnectionRequest;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Grant;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.ProtectionDomain;
import dev.verbena.verbs.RejectedException;
import dev.verbena.verbs.RemoteRegion;
import dev.verbena.verbs.Status;
import java.lang.foreign.MemorySegment;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.junit.jupiter.api.Test;

class BlockingConnectionTest extends Contract {
    @Test
    void bothEndsKnowThePrivateDataAndTheAddresses() throws Exception {
        Link link = fabric.link(
                Fabric.patient().withPrivateData(new byte[] {1, 2}),
                Fabric.patient().withPrivateData(new byte[] {3}));

        fabric.assertPrivateData(link.server().privateData(), new byte[] {1, 2});
        fabric.assertPrivateData(link.client().privateData(), new byte[] {3});
        assertThat(link.client().remoteAddress()).isEqualTo(link.server().localAddress());
        assertThat(link.client().localAddress()).isEqualTo(link.server().remoteAddress());
        assertThat(link.client().failure()).isEmpty();
        assertThat(link.client().awaitDisconnect(MOMENT)).isFalse();
    }

    @Test
    void aPollReturnsNothingFromASilentPeerAndThrowsOnceItHasGone() throws Exception {
        Link link = fabric.link(Fabric.patient(), Fabric.patient());

        assertThat(link.server().poll(MOMENT)).isEmpty();
        link.client().send(new byte[] {7});
        assertThat(link.server().poll(ChronoUnit.FOREVER.getDuration())).contains(new byte[] {7});
        link.client().close();

        assertThat(Fabric.failureOf(() -> link.server().poll(PATIENCE)).cause()).isEqualTo(Cause.DISCONNECTED);
    }

    @Test
    void theRegionsThatAConnectionAllocatesCloseWithIt() throws Exception {
        Connection connection = fabric.link(Fabric.patient(), Fabric.patient()).client();
        connection.allocate(64).close();
        MemoryRegion own = connection.allocate(64);
        MemoryRegion shared = connection.domain().allocate(64);
        connection.send(own, 0, 64);

        connection.close();

        assertThat(own.memory().scope().isAlive()).isFalse();
        assertThat(shared.memory().scope().isAlive()).isTrue();
        assertThat(Fabric.failureOf(() -> connection.allocate(64)).cause()).isEqualTo(Cause.DISCONNECTED);
    }

    @Test
    void thePeerOfAConnectionSeesNothingButWhatWasSent() throws Exception {
        End raw = End.on(fabric.server());
        MemoryRegion inbox = raw.zeros(100, LOCAL_WRITE);
        raw.receive(1, inbox);
        raw.receive(2, inbox);
        Task<Connection> connecting =
                fabric.start(() -> fabric.client().connect(fabric.listener().address(), Fabric.patient()));
        ConnectionRequest request = fabric.listener().take(PATIENCE);
        request.accept(raw.queuePair(), NO_DATA);

        try (Connection connection = connecting.result()) {
            connection.send(new byte[] {4, 5, 6});
        }

        fabric.assertPrivateData(request.privateData(), NO_DATA);
        raw.received(1).assertMoved(Opcode.RECEIVE, 3);
        assertThat(Bytes.of(inbox, 0, 3)).containsExactly(4, 5, 6);
        Done.next(raw.receives()).assertIs(2, Status.WR_FLUSH_ERR);
    }

    @Test
    void theChosenNumberOfMessagesCanWaitAgainAndAgain() throws Exception {
        Link link = fabric.link(Fabric.patient(), Fabric.patient().withReceives(3, 10));

        for (int round = 0; round < 5; round++) {
            for (int i = 0; i < 3; i++) {
                link.client().send(Bytes.random(round * 3L + i, 10));
            }
            link.client().awaitDelivery();
            for (int i = 0; i < 3; i++) {
                assertThat(link.server().receive()).isEqualTo(Bytes.random(round * 3L + i, 10));
            }
        }
    }

    @Test
    void oneMessageTooManyEndsTheConnectionButTheEarlierOnesAreKept() throws Exception {
        assumeFalse(fabric.has(Capability.RETRIES), "With RETRIES, the message waits");
        Link link = fabric.link(Fabric.patient(), Fabric.patient().withReceives(1, 10));
        link.client().send(new byte[] {1});

        Failure failure = failureOf(() -> {
            link.client().send(new byte[] {2});
            link.client().awaitDelivery();
        });

        fabric.assertCause(failure, Cause.NO_RECEIVE_POSTED, SIW_HIDES_TERMINATES);
        assertThat(link.server().receive()).containsExactly(1);
    }

    @Test
    void aMessageThatIsTooLongFailsEveryLaterCallOnBothEnds() throws Exception {
        Link link = fabric.link(Fabric.patient(), Fabric.patient().withReceives(2, 10));

        Failure failure = failureOf(() -> {
            link.client().send(new byte[11]);
            link.client().awaitDelivery();
        });

        fabric.assertCause(failure, Cause.MESSAGE_TOO_LONG, SIW_HIDES_TERMINATES, RXE_MISNAMES_RECEIVE_FAULTS);
        Failure refusal = failureOf(link.server()::receive);
        fabric.assertCause(refusal, Cause.MESSAGE_TOO_LONG, RXE_MISNAMES_RECEIVE_FAULTS);
        for (Connection end : List.of(link.client(), link.server())) {
            Cause first = (end.equals(link.client()) ? failure : refusal).cause();
            // More calls than the queues have places.
            for (int call = 0; call < 20; call++) {
                assertThat(failureOf(end::receive).cause()).isEqualTo(first);
                assertThat(failureOf(() -> end.send(NO_DATA)).cause()).isEqualTo(first);
            }
        }
    }

    @Test
    void aReceiveThatTimesOutLeavesTheConnectionOpen() throws Exception {
        Link link = fabric.link();

        assertThat(failureOf(() -> link.server().receive(MOMENT)).cause()).isEqualTo(Cause.TIMED_OUT);

        link.client().send(new byte[] {1});
        assertThat(link.server().receive()).containsExactly(1);
    }

    @Test
    void aMessageThatDoesNotFitTheCallersMemoryIsKept() throws Exception {
        Link link = fabric.link();
        byte[] room = new byte[4];
        link.client().send(new byte[] {1, 2, 3});

        assertThatIndexOutOfBoundsException()
                .isThrownBy(() -> link.server().receive(MemorySegment.ofArray(new byte[2]), PATIENCE))
                .withMessageContaining("into");

        assertThat(link.server().receive(MemorySegment.ofArray(room), PATIENCE)).isEqualTo(3);
        assertThat(room).containsExactly(1, 2, 3, 0);
    }

    @Test
    void aRefusedWriteIsThrownByTheWaitForDelivery() throws Exception {
        Link link = fabric.link();
        RemoteRegion readOnly = fabric.server().allocate(8, REMOTE_READ).remote();
        MemoryRegion source = fabric.client().allocate(8);

        Failure failure = failureOf(() -> {
            link.client().write(source, readOnly);
            link.client().awaitDelivery();
        });

        fabric.assertCause(failure, Cause.BAD_REMOTE_BUFFER, SIW_HIDES_TERMINATES);
        if (!fabric.suffers(SIW_HIDES_TERMINATES)) {
            assertThat(failure.summary()).contains("write");
            assertThat(link.client().failure().flatMap(Failure::status)).contains(Status.REM_ACCESS_ERR);
        }
    }

    @Test
    void aGrantIsOpenUntilItIsClosed() throws Exception {
        Link link = fabric.link();
        MemoryRegion region = Bytes.fill(fabric.client().allocate(100, GRANT), 1);
        MemoryRegion sink = fabric.server().allocate(20, READ_SINK);
        Grant grant = link.client().grant(region, 10, 20, REMOTE_READ);
        link.client().send(grant.remote().encode());
        RemoteRegion remote = RemoteRegion.decode(link.server().receive());

        link.server().read(remote, sink);
        grant.close();

        assertThat(Bytes.of(sink)).isEqualTo(Bytes.of(region, 10, 20));
        fabric.assertCause(
                failureOf(() -> link.server().read(remote, sink)), Cause.BAD_REMOTE_BUFFER, SIW_HIDES_TERMINATES);
    }

    @Test
    void aConnectionWithADomainOfItsOwnReachesOnlyThatDomain() throws Exception {
        ProtectionDomain own = fabric.server().createDomain();
        Link link = fabric.link(Fabric.patient(), Fabric.patient().withDomain(own));
        MemoryRegion inside = Bytes.fill(link.server().domain().allocate(8, REMOTE_READ), 1);
        RemoteRegion outside = fabric.server().allocate(8, REMOTE_READ).remote();
        MemoryRegion sink = fabric.client().allocate(8, READ_SINK);

        link.client().read(inside.remote(), sink);

        assertThat(Bytes.of(sink)).isEqualTo(Bytes.of(inside));
        fabric.assertCause(
                failureOf(() -> link.client().read(outside, sink)), Cause.BAD_REMOTE_BUFFER, SIW_HIDES_TERMINATES);
    }

    @Test
    void aRejectionIsThrownWithItsPrivateData() throws Exception {
        Task<Connection> connecting =
                fabric.start(() -> fabric.client().connect(fabric.listener().address(), Fabric.patient()));

        fabric.listener().take(PATIENCE).reject(new byte[] {9});

        fabric.assertPrivateData(
                catchThrowableOfType(RejectedException.class, connecting::result)
                        .privateData(),
                new byte[] {9});
        assertThat(fabric.client().pollEvent())
                .as("an event of the queue pair that was closed")
                .isEmpty();
    }

    @Test
    void misuseThrowsAtTheCallAndLeavesTheConnectionOpen() throws Exception {
        Link link = fabric.link(Fabric.patient().withReceives(0, 1), Fabric.patient());
        Connection client = link.client();
        RemoteRegion remote =
                fabric.server().allocate(8, REMOTE_READ, REMOTE_WRITE).remote();
        MemoryRegion small = fabric.client().allocate(4, READ_SINK, GRANT);
        MemoryRegion large = fabric.client().allocate(16);

        assertThatIndexOutOfBoundsException()
                .isThrownBy(() -> client.read(remote, small))
                .withMessageContaining("sink");
        assertThatIndexOutOfBoundsException()
                .isThrownBy(() -> client.read(remote, 5, small, 0, 4))
                .withMessageContaining("source");
        assertThatIndexOutOfBoundsException()
                .isThrownBy(() -> client.write(large, remote))
                .withMessageContaining("sink");
        assertThatIndexOutOfBoundsException().isThrownBy(() -> client.send(small, 1, 4));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> client.read(remote, large))
                .withMessageContaining("READ_SINK");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> client.grant(small, 0, 4))
                .withMessageContaining("access");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> client.grant(large, 0, 4, REMOTE_READ))
                .withMessageContaining("GRANT");
        assertThatIllegalStateException().isThrownBy(client::receive).withMessageContaining("no receives");

        client.send(new byte[] {1});
        assertThat(link.server().receive()).containsExactly(1);
    }
}
