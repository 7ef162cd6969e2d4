package dev.verbena.acceptance.standin.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.acceptance.contract.End;
import dev.verbena.acceptance.contract.Fabric;
import dev.verbena.acceptance.contract.Pair;
import dev.verbena.acceptance.contract.Task;
import dev.verbena.acceptance.standin.Gate;
import dev.verbena.acceptance.standin.Model;
import dev.verbena.acceptance.standin.StandInCases;
import dev.verbena.ibverbs.ffi.RdmaCma;
import dev.verbena.verbs.Access;
import dev.verbena.verbs.ConnectionRequest;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairOptions;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** What iWARP's drivers report of a connection's set-up, and what Linux's connection manager waits for. */
class HandshakeCases extends StandInCases {
    @Test
    void onErdmaACallerCanReadThoughTheReplyStatesNoDepths() throws Exception {
        library.pretend(Model.ERDMA);
        library.onCmEvent(RdmaCma.RDMA_CM_EVENT_ESTABLISHED, event -> {
            RdmaCma.ConnParam.INITIATOR_DEPTH.set(RdmaCma.Event.CONN.addressIn(event), 0);
            RdmaCma.ConnParam.RESPONDER_RESOURCES.set(RdmaCma.Event.CONN.addressIn(event), 0);
        });
        Pair pair = fabric.pair();

        pair.client()
                .read(
                        1,
                        pair.server().zeros(8, Access.REMOTE_READ).remote(),
                        pair.client().zeros(8, Access.READ_SINK));

        pair.client().sent(1);
    }

    /** qedr swaps them as siw, which is underneath, does. */
    @Test
    void onQlogicUnequalReadDepthsComeOutRight() throws Exception {
        library.pretend(Model.QLOGIC);

        Pair pair = fabric.connect(
                End.on(fabric.client(), QueuePairOptions.defaults().withReadDepths(8, 2)),
                End.on(fabric.server(), QueuePairOptions.defaults().withReadDepths(2, 8)));

        assertThat(pair.client().queuePair().outboundReadDepth()).isEqualTo(8);
        assertThat(pair.client().queuePair().inboundReadDepth()).isEqualTo(2);
    }

    @Test
    void onQlogicAnAcceptWaitsUntilTheFirmwareHasEstablishedTheConnection() throws Exception {
        library.pretend(Model.QLOGIC);
        Gate established = library.blockCmEvent(RdmaCma.RDMA_CM_EVENT_ESTABLISHED);
        End server = End.on(fabric.server());
        End.on(fabric.client()).queuePair().beginConnect(fabric.listener().address(), new byte[0], Fabric.PATIENCE);
        ConnectionRequest request = fabric.listener().take(Fabric.PATIENCE);
        CountDownLatch accepted = new CountDownLatch(1);
        library.after("rdma_accept", 0, _ -> accepted.countDown());

        Task<Boolean> accepting = fabric.start(() -> {
            request.accept(server.queuePair(), new byte[0]);
            return true;
        });

        assertThat(accepted.await(Fabric.PATIENCE.toSeconds(), TimeUnit.SECONDS))
                .isTrue();
        established.awaitCall();
        assertThat(accepting.endsWithin(Duration.ofSeconds(1))).isFalse();
        established.open();
        accepting.result();
    }

    /** No script takes part: {@code rdma_destroy_id} really waits until TCP's peer answers or hangs up. */
    @Test
    void aConnectThatGetsNoMpaReplyKeepsItsTimeoutAndHoldsUpNobody() throws Exception {
        Pair other = fabric.pair();
        End client = End.on(fabric.client());
        try (ServerSocket silent = new ServerSocket(0, 1, fabric.client().address())) {
            InetSocketAddress address = (InetSocketAddress) silent.getLocalSocketAddress();
            CountDownLatch destroyed = new CountDownLatch(1);
            library.after("rdma_destroy_id", 0, _ -> destroyed.countDown());

            Failure failure =
                    Fabric.failureOf(() -> client.queuePair().connect(address, new byte[0], Duration.ofSeconds(1)));

            assertThat(failure.toString()).contains("The request got no answer within");
            assertThat(destroyed.getCount())
                    .as("ids that the kernel still holds")
                    .isOne();
            other.assertWorks();
        }
    }

    /** Nobody has this address, so each of Linux's attempts really times out. */
    @Test
    void anAddressIsResolvedAgainAndAgainUntilTheConnectsTimeout() throws Exception {
        QueuePair client = End.on(fabric.client()).queuePair();
        CountDownLatch attempts = new CountDownLatch(2);
        library.after("rdma_resolve_addr", 0, _ -> attempts.countDown());

        client.beginConnect(new InetSocketAddress("198.18.1.77", 7), new byte[0], Fabric.PATIENCE.multipliedBy(2));

        assertThat(attempts.await(Fabric.PATIENCE.toSeconds(), TimeUnit.SECONDS))
                .isTrue();
        assertThat(client.state()).isEqualTo(QueuePair.State.CONNECTING);
    }

    @Test
    void anIwarpDeviceCannotBeOpenedByName() {
        assertThat(Fabric.failureOf(() -> Device.named("siw0", 1, 0)).toString())
                .contains("only through the RDMA CM");
    }
}
