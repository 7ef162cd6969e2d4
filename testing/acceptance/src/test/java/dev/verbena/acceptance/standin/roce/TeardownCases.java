package dev.verbena.acceptance.standin.roce;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.acceptance.contract.Done;
import dev.verbena.acceptance.contract.End;
import dev.verbena.acceptance.contract.Fabric;
import dev.verbena.acceptance.contract.Pair;
import dev.verbena.acceptance.contract.Task;
import dev.verbena.acceptance.standin.Gate;
import dev.verbena.acceptance.standin.Model;
import dev.verbena.acceptance.standin.StandInCases;
import dev.verbena.ibverbs.ffi.RdmaCma;
import dev.verbena.ibverbs.ffi.Verbs;
import dev.verbena.ibverbs.ffi.Verbs.AsyncEventStruct;
import dev.verbena.verbs.Access;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.Completions;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RemoteRegion;
import dev.verbena.verbs.SharedReceiveQueue;
import dev.verbena.verbs.Status;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Failing and closing queue pairs, regions and listeners. */
class TeardownCases extends StandInCases {
    /** Each level of a recursion would take several frames, so this many overflow a small stack. */
    private static final int QUEUE_PAIRS = 400;

    @Test
    void onePollFailsManyQueuePairsWithoutRecursion() throws Exception {
        CompletionQueue queue = fabric.client().createCompletionQueue(2 * QUEUE_PAIRS);
        CompletionQueue far = fabric.server().createCompletionQueue(2 * QUEUE_PAIRS);
        QueuePairOptions small = QueuePairOptions.defaults().withSendDepth(1).withReceiveDepth(1);
        MemoryRegion source = fabric.client().allocate(8);
        List<Pair> pairs = new ArrayList<>();
        for (int index = 0; index < QUEUE_PAIRS; index++) {
            pairs.add(connectManually(End.sharing(queue, small), End.sharing(far, small)));
        }
        AtomicInteger deepest = new AtomicInteger();
        library.before(
                "ops.poll_cq",
                _ -> deepest.accumulateAndGet(Thread.currentThread().getStackTrace().length, Math::max));
        for (Pair pair : pairs) {
            pair.client().write(1, source, new RemoteRegion(0, 0xBAD, 8));
        }
        for (Pair pair : pairs) {
            pair.server().awaitEnd();
        }

        assertThat(Done.next(queue, QUEUE_PAIRS)).extracting(Done::status).containsOnly(Status.REM_ACCESS_ERR);
        assertThat(deepest.get()).isLessThan(Thread.currentThread().getStackTrace().length + 50);
    }

    /** mlx5 flushes some time after the move to ERR, and {@code mlx5_destroy_qp} removes what was not polled. */
    @Test
    void aSharedReceiveThatCompletesLateIsNotLost() throws Exception {
        SharedReceiveQueue shared = fabric.server().domain().createSharedReceiveQueue(4, 1);
        End server = End.on(fabric.server(), QueuePairOptions.defaults().withSharedReceiveQueue(shared));
        Pair pair = connectManually(End.on(fabric.client()), server);
        assertThat(shared.postReceive(1, server.zeros(8, Access.LOCAL_WRITE), 0, 8))
                .isTrue();
        pair.client().send(2, pair.client().random(8));
        pair.client().sent(2);
        AtomicBoolean visible = new AtomicBoolean();
        CountDownLatch destroying = new CountDownLatch(1);
        library.on("ops.poll_cq", call -> visible.get() ? call.proceed() : 0);
        library.before("ibv_destroy_qp", _ -> destroying.countDown());
        library.on("ibv_get_async_event", call -> {
            long result = call.proceed();
            if ((int) result == 0
                    && AsyncEventStruct.EVENT_TYPE.get(call.argument(1)) == Verbs.IBV_EVENT_QP_LAST_WQE_REACHED) {
                // The completions come just ahead of the event, unless the queue pair has been destroyed by then.
                visible.set(!destroying.await(100, TimeUnit.MILLISECONDS));
            }
            return result;
        });

        server.queuePair().close();

        assertThat(visible)
                .as("that the queue pair outlived its last completion")
                .isTrue();
        server.received(1);
    }

    /** qedr's completion entries point into a queue pair that {@code qelr_destroy_qp} frees. */
    @Test
    void onQlogicAQueuePairIsDestroyedOnlyOnceAllItsCompletionsArePolled() throws Exception {
        library.pretend(Model.QLOGIC);
        Pair pair = connectManually(End.on(fabric.client()), End.on(fabric.server()));
        pair.server().receive(1, pair.server().zeros(8, Access.LOCAL_WRITE));
        AtomicBoolean flushed = new AtomicBoolean();
        AtomicInteger polled = new AtomicInteger();
        CompletableFuture<Integer> polledAtDestroy = new CompletableFuture<>();
        library.on("ops.poll_cq", call -> flushed.get() ? call.proceed() : 0);
        library.onCompletion(_ -> polled.incrementAndGet());
        library.before("ibv_destroy_qp", _ -> polledAtDestroy.complete(polled.get()));

        pair.server().queuePair().close();
        Done.next(pair.server().receives()).assertIs(1, Status.WR_FLUSH_ERR);
        flushed.set(true);

        assertThat(polledAtDestroy).succeedsWithin(Fabric.PATIENCE).isEqualTo(1);
        Done.assertNone(pair.server().receives());
    }

    @Test
    void aRegionClosesWithoutWaitingForAGroupThatNeverUsedIt() throws Exception {
        fabric.configure(options -> options.withProgressGroups(2));
        End busy = End.in(fabric.client().domain(), QueuePairOptions.defaults(), 1);
        MemoryRegion region = fabric.client().allocate(8, Access.GRANT);
        Gate gate = library.block("ops.poll_cq");
        var _ = fabric.start(() -> busy.sends().poll(new Completions(1)));
        gate.awaitCall();

        Task<Boolean> closing = fabric.start(() -> {
            region.close();
            return true;
        });

        assertThat(closing.result()).isTrue();
    }

    @Test
    void aListenerFailsWhenItsDeviceIsRemoved() throws Exception {
        CmEvents.turnNextRequestInto(library, RdmaCma.RDMA_CM_EVENT_DEVICE_REMOVAL);
        Listener listener = fabric.listener();
        Task<Failure> taking =
                fabric.start(() -> Fabric.failureOf(listener::take)).blocked();

        End.on(fabric.client()).queuePair().beginConnect(listener.address(), new byte[0], Fabric.PATIENCE);

        assertThat(taking.result().cause()).isEqualTo(Cause.DEVICE_FAULT);
    }

    @Test
    void aListenerFailsWhenItsDeviceDoes() throws Exception {
        SharedReceiveQueue shared = fabric.server().domain().createSharedReceiveQueue(1, 1);
        End any = End.on(fabric.server(), QueuePairOptions.defaults().withSharedReceiveQueue(shared));
        Listener listener = fabric.listener();
        Task<Failure> taking =
                fabric.start(() -> Fabric.failureOf(listener::take)).blocked();
        // The event that the disconnect raises is read as a fatal one, and acknowledged as what it is.
        library.after(
                "ibv_get_async_event",
                1,
                event -> AsyncEventStruct.EVENT_TYPE.set(event, Verbs.IBV_EVENT_DEVICE_FATAL));
        library.before(
                "ibv_ack_async_event",
                call -> AsyncEventStruct.EVENT_TYPE.set(call.argument(0), Verbs.IBV_EVENT_QP_LAST_WQE_REACHED));

        any.queuePair().disconnect();

        assertThat(taking.result().cause()).isEqualTo(Cause.DEVICE_FAULT);
    }
}
