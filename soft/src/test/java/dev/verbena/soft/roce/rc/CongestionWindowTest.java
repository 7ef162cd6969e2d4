package dev.verbena.soft.roce.rc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.soft.roce.RoceRig;
import dev.verbena.soft.sim.Impairments;
import dev.verbena.soft.sim.Simulation;
import dev.verbena.verbs.Access;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.Completions;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.PortAddress;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.RemoteRegion;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Large transfers between two of our devices, whose sockets have a stock kernel's buffers. */
class CongestionWindowTest {
    private static final int BYTES = 4 << 20;

    /** Moves the bytes over so many connections, and returns the packets sent for each one that the data needs. */
    private static double move(Simulation simulation, Opcode opcode, int mtu, int connections) throws Exception {
        Device near = simulation.device(1, RoceRig.ROCE);
        Device far = simulation.device(2, RoceRig.ROCE);
        CompletionQueue queue = near.createCompletionQueue(connections);
        int each = BYTES / connections;
        MemoryRegion local = near.allocate(each, Access.READ_SINK);
        RemoteRegion remote =
                far.allocate(each, Access.REMOTE_READ, Access.REMOTE_WRITE).remote();
        for (int id = 0; id < connections; id++) {
            QueuePair requester = near.domain().createQueuePair(queue);
            QueuePair responder = far.domain().createQueuePair(far.createCompletionQueue(1));
            RoceRig.join(requester, far.portAddress(), responder.number(), 0, mtu);
            RoceRig.join(responder, near.portAddress(), requester.number(), 0, mtu);
            assertThat(
                            opcode == Opcode.READ
                                    ? requester.postRead(id, local, 0, each, remote.address(), remote.key())
                                    : requester.postWrite(id, local, 0, each, remote.address(), remote.key()))
                    .isTrue();
        }

        Completions done = new Completions(1);
        for (int id = 0; id < connections; id++) {
            queue.await(done, Duration.ofMinutes(1));
            assertThat(done.next() && done.succeeded()).isTrue();
        }
        return (near.counters().get("frames_sent") + far.counters().get("frames_sent")) * (double) mtu / BYTES;
    }

    @ParameterizedTest
    @CsvSource({"WRITE, 1024", "WRITE, 4096", "READ, 1024", "READ, 4096"})
    void manyConnectionsToOneHostTakeTurnsAndOverrunNothing(Opcode opcode, int mtu) throws Exception {
        try (Simulation simulation = new Simulation(0)) {
            assertThat(move(simulation, opcode, mtu, 32)).isBetween(1.0, 1.2);
            assertThat(simulation.datagrams().outcomes()).isEmpty();
        }
    }

    @ParameterizedTest
    @CsvSource({"WRITE", "READ"})
    void aPathThatCarriesOnlySmallPacketsFailsTheRequestAlthoughThePeerKeepsAnswering(Opcode opcode) throws Exception {
        try (Simulation simulation = new Simulation(0)) {
            simulation.datagrams().setImpairments(new Impairments(0, 0, 0, 0, Duration.ofMillis(1)));
            simulation.datagrams().setFilter(datagram -> datagram.payload().length < 1024);
            Device near = simulation.device(1, RoceRig.ROCE);
            Device far = simulation.device(2, RoceRig.ROCE);
            QueuePair requester = near.domain().createQueuePair(near.createCompletionQueue(8));
            QueuePair responder = far.domain().createQueuePair(far.createCompletionQueue(1));
            RoceRig.join(requester, far.portAddress(), responder.number(), 0, 1024);
            RoceRig.join(responder, near.portAddress(), requester.number(), 0, 1024);
            MemoryRegion local = near.allocate(1024, Access.READ_SINK);
            RemoteRegion remote =
                    far.allocate(1024, Access.REMOTE_READ, Access.REMOTE_WRITE).remote();
            for (int length : new int[] {1024, 8, 8}) {
                assertThat(
                                opcode == Opcode.READ
                                        ? requester.postRead(1, local, 0, length, remote.address(), remote.key())
                                        : requester.postWrite(1, local, 0, length, remote.address(), remote.key()))
                        .isTrue();
            }
            simulation.runFor(Duration.ofSeconds(4));
            assertThat(requester.failure()).isEmpty();
            simulation.runFor(Duration.ofSeconds(1));
            assertThat(requester.failure().map(Failure::toString))
                    .hasValueSatisfying(text ->
                            assertThat(text).contains("RETRY_EXC_ERR", "mtu-mismatch", "payloads of 1024 bytes"));
        }
    }

    @Test
    void aDeadPeerIsNoticedAlthoughALaterRequestCanNoLongerBeSent() throws Exception {
        try (RoceRig rig = RoceRig.connected()) {
            MemoryRegion gone = rig.device.allocate(8);
            rig.queuePair
                    .sendBatch(2)
                    .write(1, 0, 1)
                    .write(2, 0, 1)
                    .from(gone, 0, 8)
                    .post();
            gone.close();
            rig.after(Duration.ofSeconds(5));
            assertThat(rig.completions()).containsExactly("1 RETRY_EXC_ERR", "2 WR_FLUSH_ERR");
        }
    }

    @Test
    void connectionsWhosePeersHaveGoneHoldNoOtherUpForLong() throws Exception {
        try (RoceRig rig = RoceRig.connected()) {
            for (int count = 0; count < 10; count++) {
                QueuePair orphan = rig.device.domain().createQueuePair(rig.queue);
                RoceRig.join(orphan, PortAddress.of(RoceRig.PEER.getAddress()), 99, 5000, RoceRig.MTU);
                orphan.postWrite(0, rig.memory, 0, 4096, 0, 1);
            }
            rig.queuePair.postWrite(1, rig.memory, 0, 8, 0, 1);

            assertThat(rig.sent()).hasSize(80).doesNotContain("0a@100");
            assertThat(RoceRig.names(rig.after(Duration.ofMillis(100)))).contains("0a@100");
        }
    }

    @ParameterizedTest
    @CsvSource({"WRITE, 256", "WRITE, 2048", "WRITE, 4096", "READ, 256", "READ, 2048", "READ, 4096"})
    void noSocketIsOverrunAndNothingIsSentTwice(Opcode opcode, int mtu) throws Exception {
        try (Simulation simulation = new Simulation(0)) {
            assertThat(move(simulation, opcode, mtu, 1)).isBetween(1.0, 1.08);
            assertThat(simulation.datagrams().outcomes()).isEmpty();
        }
    }

    @ParameterizedTest
    @CsvSource({"WRITE, 0.01, 1.5", "WRITE, 0.1, 2.3", "READ, 0.01, 1.3", "READ, 0.1, 2.3"})
    void underLossTheWindowShrinksSoThatLittleIsWasted(Opcode opcode, double loss, double most) throws Exception {
        try (Simulation simulation = new Simulation(0)) {
            simulation.datagrams().setImpairments(Impairments.losing(loss));

            assertThat(move(simulation, opcode, 4096, 1)).isBetween(1.08, most);
        }
    }
}
