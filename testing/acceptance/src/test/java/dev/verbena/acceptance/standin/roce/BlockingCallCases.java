package dev.verbena.acceptance.standin.roce;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.acceptance.contract.Done;
import dev.verbena.acceptance.contract.End;
import dev.verbena.acceptance.contract.Fabric;
import dev.verbena.acceptance.contract.Pair;
import dev.verbena.acceptance.contract.Task;
import dev.verbena.acceptance.standin.Gate;
import dev.verbena.acceptance.standin.StandInCases;
import dev.verbena.verbs.Access;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Grant;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.SharedReceiveQueue;
import dev.verbena.verbs.Status;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A call that waits for a peer or for firmware holds up nothing else. */
class BlockingCallCases extends StandInCases {
    private static final Duration SHORT = Duration.ofMillis(200);

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ibv_create_qp",
                "ibv_modify_qp",
                "ibv_destroy_qp",
                "ibv_resize_cq",
                "ibv_destroy_cq",
                "ibv_modify_srq",
                "ops.alloc_mw",
                "ops.dealloc_mw",
                "rdma_resolve_addr",
                "rdma_resolve_route",
                "rdma_connect",
                "rdma_accept",
                "rdma_establish",
                "rdma_disconnect",
                "rdma_destroy_id"
            })
    void otherConnectionsOfTheGroupWorkDuring(String function) throws Exception {
        assertOthersWorkDuring(function);
    }

    @ParameterizedTest
    @ValueSource(strings = {"ibv_reg_mr", "ibv_dereg_mr"})
    void otherConnectionsWorkWhileAGrantWithNoWindowIsIn(String function) throws Exception {
        editDeviceToLackWindows();
        assertOthersWorkDuring(function);
    }

    private void assertOthersWorkDuring(String function) throws Exception {
        SharedReceiveQueue shared = fabric.server().domain().createSharedReceiveQueue(4, 1);
        Pair other = fabric.connect(
                End.on(fabric.client()),
                End.on(fabric.server(), QueuePairOptions.defaults().withSharedReceiveQueue(shared)));
        MemoryRegion message = other.client().random(8);
        MemoryRegion inbox = other.server().zeros(8, Access.LOCAL_WRITE);
        MemoryRegion granted = other.client().zeros(8, Access.GRANT);
        Gate gate = library.block(function);
        Task<Boolean> life = fabric.start(() -> useEveryCall(shared, granted));
        gate.awaitCall();

        Task<Done> waiting = fabric.start(() -> other.server().received(1)).blocked();
        fabric.start(() -> {
                    assertThat(shared.postReceive(1, inbox, 0, 8)).isTrue();
                    other.client().send(2, message);
                    return other.client().sent(2);
                })
                .result();
        waiting.result();

        gate.open();
        life.result();
    }

    private boolean useEveryCall(SharedReceiveQueue shared, MemoryRegion granted) throws Exception {
        End client = fabric.pair().client();
        try (Grant grant = client.grant(granted, 0, 8, Access.REMOTE_READ)) {
            End.post(client.batch().revoke(1, grant));
            client.sent(1);
        }
        shared.armLowWater(0);
        client.sends().resize(200);
        client.sends().close();
        return true;
    }

    @ParameterizedTest
    @ValueSource(strings = {"rdma_resolve_addr", "rdma_connect"})
    void aConnectKeepsItsTimeoutWhileTheDriverIsStuckIn(String function) throws Exception {
        End client = End.on(fabric.client());
        client.receive(1, client.zeros(8, Access.LOCAL_WRITE));
        InetSocketAddress server = fabric.server().listen(0).address();
        Gate gate = library.block(function);

        Task<Failure> connect =
                fabric.start(() -> Fabric.failureOf(() -> client.queuePair().connect(server, new byte[0], SHORT)));

        assertThat(connect.result().cause()).isEqualTo(Cause.PEER_UNREACHABLE);
        Done.next(client.receives()).assertIs(1, Status.WR_FLUSH_ERR);
        gate.open();
        fabric.pair().assertWorks();
    }

    /** cxgb4 waits in {@code ibv_destroy_qp} for the TCP connection to a dead peer. */
    @Test
    void closingDoesNotWaitForTheDriverAndEverythingIsDestroyedInOrderLater() throws Exception {
        Pair pair = fabric.pair();
        pair.client().receive(1, pair.client().zeros(8, Access.LOCAL_WRITE));
        List<String> destroyed = new CopyOnWriteArrayList<>();
        Gate gate = library.block("ibv_destroy_qp");
        for (String function : List.of("ibv_destroy_cq", "ibv_dealloc_pd", "ibv_close_device")) {
            library.on(function, call -> {
                long result = call.proceed();
                destroyed.add(function + " " + (int) result);
                return result;
            });
        }

        fabric.start(() -> {
                    pair.client().queuePair().close();
                    Done.next(pair.client().receives()).assertIs(1, Status.WR_FLUSH_ERR);
                    fabric.client().close();
                    return true;
                })
                .result();

        assertThat(destroyed).isEmpty();
        gate.open();
        Task.until("the device is closed", () -> destroyed.size() == 4);
        assertThat(destroyed)
                .containsExactly("ibv_destroy_cq 0", "ibv_destroy_cq 0", "ibv_dealloc_pd 0", "ibv_close_device 0");
    }

    @Test
    void aMessageThatOvertakesTheEndOfTheSetUpIsHeldUntilItCanBeAnswered() throws Exception {
        End client = End.on(fabric.client());
        End server = End.on(fabric.server());
        client.receive(1, client.zeros(8, Access.LOCAL_WRITE));
        Semaphore mayReturn = new Semaphore(0);
        library.on("rdma_establish", call -> {
            long result = call.proceed();
            assertThat(mayReturn.tryAcquire(Fabric.PATIENCE.toSeconds(), TimeUnit.SECONDS))
                    .isTrue();
            return result;
        });
        client.queuePair().beginConnect(fabric.listener().address(), new byte[0], Fabric.PATIENCE);
        fabric.listener().take(Fabric.PATIENCE).accept(server.queuePair(), new byte[0]);
        server.send(2, server.random(8));
        server.sent(2);

        Done.assertNone(client.receives());
        mayReturn.release();

        client.received(1);
        assertThat(client.queuePair().state()).isEqualTo(QueuePair.State.READY_TO_SEND);
    }
}
