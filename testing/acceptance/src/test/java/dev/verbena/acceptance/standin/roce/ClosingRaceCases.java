package dev.verbena.acceptance.standin.roce;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.acceptance.contract.End;
import dev.verbena.acceptance.contract.Fabric;
import dev.verbena.acceptance.contract.Task;
import dev.verbena.acceptance.standin.Gate;
import dev.verbena.acceptance.standin.StandInCases;
import dev.verbena.ibverbs.ffi.Libc;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.PortAddress;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairAttributes;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** Calls that are made while another thread closes what they use, or afterwards. */
class ClosingRaceCases extends StandInCases {
    @Test
    void aClosedDeviceGivesItsLastAddressWithoutUsingItsFreedContext() throws Exception {
        Device device = fabric.client();
        PortAddress address = device.portAddress();
        List<String> lateQueries = queriesOfAFreedContext();

        device.close();

        assertThat(device.portAddress()).isEqualTo(address);
        assertThat(lateQueries).isEmpty();
    }

    @Test
    void aDeviceThatClosesDuringAManualConnectKeepsItsContextUntilTheQueryOfItsPortEnds() throws Exception {
        End end = End.on(fabric.client());
        QueuePairAttributes toItself = QueuePairAttributes.none()
                .withRemotePort(fabric.client().portAddress())
                .withRemoteQueuePair(end.queuePair().number())
                .withReceiveSequence(0);
        List<String> lateQueries = queriesOfAFreedContext();
        Gate gate = library.block("ibv_query_port");
        Task<Failure> connecting = fabric.start(
                () -> Fabric.failureOf(() -> end.queuePair().modify(QueuePair.State.READY_TO_RECEIVE, toItself)));
        gate.awaitCall();

        fabric.client().close();
        gate.open();

        assertThat(connecting.result().cause()).isEqualTo(Cause.DISCONNECTED);
        assertThat(lateQueries).isEmpty();
    }

    /** Such a query is noted and refused, since the library would crash the JVM. */
    private List<String> queriesOfAFreedContext() {
        AtomicBoolean freed = new AtomicBoolean();
        List<String> late = new CopyOnWriteArrayList<>();
        library.before("ibv_close_device", _ -> freed.set(true));
        for (String query : List.of("ibv_query_port", "_ibv_query_gid_ex")) {
            library.on(query, call -> {
                if (!freed.get()) {
                    return call.proceed();
                }
                late.add(query);
                return Libc.EINVAL;
            });
        }
        return late;
    }

    @Test
    void aConnectFailsIfItsQueuePairIsAlreadyOnItsWayToTheErrorState() throws Exception {
        InetSocketAddress server = fabric.listener().address();
        QueuePair queuePair = End.on(fabric.client()).queuePair();
        Gate gate = library.block("ibv_modify_qp");
        var _ = fabric.start(() -> {
            queuePair.disconnect();
            return true;
        });
        gate.awaitCall();

        Task<Failure> connecting = fabric.start(
                        () -> Fabric.failureOf(() -> queuePair.connect(server, new byte[0], Fabric.PATIENCE)))
                .blocked();
        gate.open();

        assertThat(connecting.result().cause()).isEqualTo(Cause.DISCONNECTED);
    }

    @Test
    void virtualThreadsThatWaitLongForATeardownGiveUpTheirCarriers() throws Exception {
        QueuePair queuePair = End.on(fabric.client()).queuePair();
        Gate gate = library.block("ibv_modify_qp");
        int moreThanCarriers = Runtime.getRuntime().availableProcessors() + 1;
        CountDownLatch running = new CountDownLatch(moreThanCarriers);

        for (int index = 0; index < moreThanCarriers; index++) {
            Thread.startVirtualThread(() -> {
                running.countDown();
                queuePair.disconnect();
            });
        }

        gate.awaitCall();
        assertThat(running.await(Fabric.PATIENCE.toSeconds(), TimeUnit.SECONDS))
                .as("that every thread gets a carrier")
                .isTrue();
    }
}
