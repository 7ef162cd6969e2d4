package dev.verbena.acceptance.standin.roce;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.acceptance.contract.Done;
import dev.verbena.acceptance.contract.End;
import dev.verbena.acceptance.contract.Fabric;
import dev.verbena.acceptance.contract.Task;
import dev.verbena.acceptance.standin.Gate;
import dev.verbena.acceptance.standin.StandInCases;
import dev.verbena.ibverbs.ffi.Libc;
import dev.verbena.ibverbs.ffi.RdmaCma;
import dev.verbena.ibverbs.ffi.Verbs;
import dev.verbena.ibverbs.ffi.Verbs.AsyncEventStruct;
import dev.verbena.ibverbs.ffi.Verbs.QpAttr;
import dev.verbena.verbs.Access;
import dev.verbena.verbs.AddressHandle;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.SharedReceiveQueue;
import dev.verbena.verbs.Status;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** What can happen to a queue pair while it is being created. */
class CreationCases extends StandInCases {
    private static final int QUEUE_KEY = 7;
    private static final QueuePairOptions DATAGRAMS =
            QueuePairOptions.defaults().withDatagrams(QUEUE_KEY);

    /** A device reuses numbers, so a peer may be sending to one before its new queue pair has been returned. */
    @Test
    void aDatagramThatTakesASharedReceiveDuringTheCreationIsNotLost() throws Exception {
        End sender = End.on(fabric.client(), DATAGRAMS);
        AddressHandle server =
                fabric.client().domain().createAddressHandle(fabric.server().portAddress());
        CompletionQueue queue = fabric.server().createCompletionQueue(4);
        SharedReceiveQueue shared = fabric.server().domain().createSharedReceiveQueue(4, 1);
        MemoryRegion inbox = fabric.server().allocate(QueuePair.DATAGRAM_HEADER_BYTES, Access.LOCAL_WRITE);
        assertThat(shared.postReceive(1, inbox, 0, inbox.length())).isTrue();
        CompletableFuture<Done> received = new CompletableFuture<>();
        library.on("ibv_modify_qp", call -> {
            long result = call.proceed();
            if (QpAttr.QP_STATE.get(call.argument(1)) == Verbs.IBV_QPS_RTS) {
                End.post(sender.batch().send(2).to(server, Verbs.Qp.QP_NUM.getInt(call.argument(0)), QUEUE_KEY));
                received.complete(Done.next(queue));
            }
            return result;
        });

        End.sharing(queue, DATAGRAMS.withSharedReceiveQueue(shared));

        assertThat(received).isCompleted();
        received.get().assertIs(1, Status.SUCCESS);
    }

    @Test
    void aQueuePairForDatagramsThatCannotBeMadeReadyIsDestroyedAndRaisesNoEvent() throws Exception {
        SharedReceiveQueue shared = fabric.server().domain().createSharedReceiveQueue(4, 1);
        AtomicInteger destroyed = new AtomicInteger();
        library.on(
                "ibv_modify_qp",
                call -> QpAttr.QP_STATE.get(call.argument(1)) == Verbs.IBV_QPS_RTS ? Libc.EINVAL : call.proceed());
        library.before("ibv_destroy_qp", _ -> destroyed.incrementAndGet());

        assertThat(Fabric.failureOf(() -> End.on(fabric.server(), DATAGRAMS.withSharedReceiveQueue(shared)))
                        .summary())
                .startsWith("Making a queue pair");

        assertThat(destroyed).hasValue(1);
        assertThat(fabric.server().pollEvent(Duration.ZERO)).isEmpty();
    }

    @Test
    void theCreationFailsIfTheEventThreadEndsDuringIt() throws Exception {
        Listener listener = fabric.listener();
        End client = End.on(fabric.client());
        Gate gate = library.block("ibv_create_qp");
        Task<Failure> creating = fabric.start(() -> Fabric.failureOf(() -> End.on(fabric.server())));
        gate.awaitCall();

        endTheEventThreadThatGetsARequest();
        client.queuePair().beginConnect(listener.address(), new byte[0], Fabric.PATIENCE);
        assertThat(Fabric.failureOf(() -> listener.take(Fabric.PATIENCE)).cause())
                .isEqualTo(Cause.DEVICE_FAULT);
        gate.open();

        assertThat(creating.result().summary()).contains("event thread", "has ended");
    }

    /** That thread is given an asynchronous event with an address that the JVM refuses to read. */
    private void endTheEventThreadThatGetsARequest() {
        Set<Thread> chosen = ConcurrentHashMap.newKeySet();
        library.onCmEvent(RdmaCma.RDMA_CM_EVENT_CONNECT_REQUEST, _ -> chosen.add(Thread.currentThread()));
        library.on("ibv_get_async_event", call -> {
            if (!chosen.contains(Thread.currentThread())) {
                return call.proceed();
            }
            AsyncEventStruct.EVENT_TYPE.set(call.argument(1), Verbs.IBV_EVENT_QP_FATAL);
            AsyncEventStruct.ELEMENT_QP.set(call.argument(1), Long.MIN_VALUE);
            return 0;
        });
        library.on("ibv_ack_async_event", call -> chosen.contains(Thread.currentThread()) ? 0 : call.proceed());
    }
}
