package dev.verbena.testkit;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.verbena.testkit.network.Node;
import dev.verbena.verbs.AsyncEvent;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Completions;
import dev.verbena.verbs.ConnectionRequest;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.Status;
import dev.verbena.verbs.Transport;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InjectedFaultTest {
    @RdmaTest
    void theNthRequestFailsAsToldAfterEarlierOnesAndBeforeAFlush(Fabric fabric) throws Exception {
        try (Pair pair = new Pair(fabric)) {
            fabric.client().failRequest(3, Status.LOC_QP_OP_ERR, 0x6f);
            pair.client.buffer.memory().fill((byte) 1);
            pair.write(1, 1);
            pair.write(2, 2);
            pair.write(3, 3);
            pair.write(4, 4);

            assertThat(pair.client.next().succeeded()).isTrue();
            assertThat(pair.client.next().succeeded()).isTrue();
            Completions third = pair.client.next();
            assertThat(third.status()).isEqualTo(Status.LOC_QP_OP_ERR);
            assertThat(third.failure().orElseThrow().toString())
                    .contains("RDMA write 3", "vendor_err 0x6f", "[malformed-work-request]");
            assertThat(pair.client.next().status()).isEqualTo(Status.WR_FLUSH_ERR);
            assertThat(pair.server.queuePair.awaitDisconnect(Pair.DEADLINE)).isTrue();
            assertThat(pair.server.buffer.memory().asSlice(0, 4).toArray(JAVA_BYTE))
                    .containsExactly(1, 1, 0, 0);
        }
    }

    @RdmaTest
    void theNthReceiveFails(Fabric fabric, Endpoints pair) throws Exception {
        fabric.server().failReceive(2);
        pair.client().send(new byte[] {1});
        assertThat(pair.server().receive()).containsExactly(1);

        var _ = catchThrowable(() -> pair.client().send(new byte[] {2}));

        assertThatThrownBy(pair.server()::receive).hasMessageContainingAll("LOC_PROT_ERR", "[bad-local-buffer]");
    }

    @ParameterizedTest
    @CsvSource({
        "ROCE, DROP, retransmissions",
        "ROCE, DUPLICATE, duplicates",
        "ROCE, REORDER, out_of_sequence",
        "ROCE, CORRUPT, crc_errors",
        "ROCE, DELAY, frames_sent",
        "IWARP, DROP, frames_sent",
        "IWARP, DUPLICATE, frames_sent",
        "IWARP, REORDER, frames_sent",
        "IWARP, DELAY, frames_sent"
    })
    void dataSurvivesWhatItsTransportRepairs(Transport transport, PacketFault fault, String counter) throws Exception {
        try (Fabric fabric = Fabric.open(FabricOptions.of(transport).withSeed(3))) {
            Endpoints pair = fabric.connect();
            fabric.disturb(fault, 0.1);
            for (int round = 0; round < 30; round++) {
                byte[] message = new byte[4000];
                new SplittableRandom(round).nextBytes(message);
                pair.client().send(message);
                assertThat(pair.server().receive()).isEqualTo(message);
            }
            assertThat(fabric.client().disturbed(fault)).isPositive();
            assertThat(fabric.failures()).isEmpty();
            assertThat(fabric.client().device().counters().get(counter)
                            + fabric.server().device().counters().get(counter))
                    .isPositive();
        }
    }

    @RdmaTest(Transport.IWARP)
    void aCorruptSegmentEndsAnIwarpConnection(Fabric fabric, Endpoints pair) throws Exception {
        fabric.client().disturbPacket(1, PacketFault.CORRUPT);

        pair.client().send(new byte[100]);

        assertThatThrownBy(pair.server()::receive).hasMessageContaining("[bad-crc]");
    }

    @Test
    void theSeedChoosesThePackets() {
        assertThat(fates(1)).isEqualTo(fates(1)).isNotEqualTo(fates(2));
    }

    private static List<Node.Fate> fates(long seed) {
        try (Fabric fabric = Fabric.open(FabricOptions.of(Transport.ROCE).withSeed(seed))) {
            fabric.disturb(PacketFault.DROP, 0.5);
            return Stream.generate(fabric.server().packetFaults()::nextPacket)
                    .limit(64)
                    .toList();
        }
    }

    @RdmaTest
    void aConnectionOutlivesAShortLossOfItsPort(Fabric fabric, Endpoints pair) throws Exception {
        fabric.server().takePortDown();
        FutureTask<Void> sending = new FutureTask<>(() -> {
            pair.client().send(new byte[] {1});
            return null;
        });
        Thread.startVirtualThread(sending);
        assertThatThrownBy(() -> pair.server().receive(Duration.ofMillis(20))).hasMessageContaining("[timed-out]");

        fabric.server().bringPortUp();

        assertThat(pair.server().receive()).containsExactly(1);
        sending.get();
        Device device = fabric.server().device();
        assertThat(Stream.generate(device::pollEvent)
                        .takeWhile(Optional::isPresent)
                        .map(event -> event.get().kind()))
                .containsSubsequence(AsyncEvent.Kind.PORT_ERR, AsyncEvent.Kind.PORT_ACTIVE);
    }

    @RdmaTest
    void aPortThatStaysDownEndsTheConnection(FabricOptions options) throws Exception {
        // RoCE goes by the queue pair's retries.
        DeviceOptions hasty = options.transport() == Transport.IWARP
                ? DeviceOptions.defaults().withStallTimeout(Duration.ofMillis(100))
                : DeviceOptions.defaults();
        try (Fabric fabric = Fabric.open(options.withDeviceOptions(hasty));
                Pair pair = new Pair(fabric)) {
            fabric.server().takePortDown();

            pair.read(1);

            assertThat(pair.client.next().status()).isEqualTo(Status.RETRY_EXC_ERR);
            assertThat(fabric.failures())
                    .extracting(Failure::cause)
                    .containsExactly(Cause.LINK_DOWN, Cause.PEER_UNREACHABLE);
        }
    }

    @RdmaTest
    void aKilledPeerIsUnreachableAndItsOwnThreadsWake(Fabric fabric) throws Exception {
        try (Pair pair = new Pair(fabric)) {
            fabric.server().device().allocate(64);
            pair.server.queuePair.postReceive(1, pair.server.buffer, 0, 8);

            fabric.server().kill();
            pair.read(1);

            assertThat(pair.client.next().failure().orElseThrow().cause()).isEqualTo(Cause.PEER_UNREACHABLE);
            assertThat(pair.server.next().failure().orElseThrow().summary()).contains("was killed");
            assertThatThrownBy(() -> Device.at(fabric.server().address())).hasMessageContaining("was killed");
        }
    }

    @RdmaTest
    void aCompletionQueueOverruns(Fabric fabric) throws Exception {
        try (Pair pair = new Pair(fabric)) {
            fabric.client().overrun(pair.client.queue);

            assertThatThrownBy(pair.client::next).hasMessageContaining("[queue-overrun]");
            assertThat(pair.client.queuePair.state()).isEqualTo(QueuePair.State.ERROR);
        }
    }

    @RdmaTest
    void theNthRegistrationIsRefused(Fabric fabric) throws Exception {
        fabric.client().failAt(Step.REGISTER_MEMORY, 2);
        Device device = fabric.client().device();

        device.allocate(64).close();
        assertThatThrownBy(() -> device.allocate(64)).hasMessageContaining("[memlock-limit]");
        device.allocate(64).close();
    }

    @RdmaTest
    void aKilledHostsListenerWakesAndItMakesNothingMore(Fabric fabric) throws Exception {
        Device device = fabric.server().device();
        FutureTask<ConnectionRequest> taking = new FutureTask<>(device.listen(7471)::take);
        Thread.startVirtualThread(taking);

        fabric.server().kill();

        assertThatThrownBy(() -> taking.get(30, TimeUnit.SECONDS)).hasMessageContaining("[device-fault]");
        assertThatThrownBy(() -> device.allocate(64)).hasMessageContaining("was killed");
    }

    @RdmaTest
    void whatWasSentArrivesBeforeTheNextFault(FabricOptions options) throws Exception {
        List<Consumer<Host>> faults = List.of(Host::kill, Host::takePortDown);
        for (int round = 0; round < 20; round++) {
            try (Fabric fabric = Fabric.open(options)) {
                Endpoints pair = fabric.connect();
                pair.client().send(new byte[] {1});

                faults.get(round % 2).accept(fabric.client());

                assertThat(pair.server().receive()).containsExactly(1);
            }
        }
    }
}
