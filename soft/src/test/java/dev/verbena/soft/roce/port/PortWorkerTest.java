package dev.verbena.soft.roce.port;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.soft.memory.RandomKeys;
import dev.verbena.soft.net.Network;
import dev.verbena.soft.roce.wire.AddressVector;
import dev.verbena.soft.roce.wire.CmMessage;
import dev.verbena.soft.roce.wire.RocePacket;
import dev.verbena.soft.sim.Simulation;
import dev.verbena.verbs.DeviceOptions;
import java.lang.foreign.Arena;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How much a worker's native buffers hold, and what becomes of them when its device closes. */
class PortWorkerTest {
    @Test
    void closingFreesItsBuffersAtOnceAndALateDatagramIsNotSent() throws Exception {
        try (Simulation simulation = new Simulation(0)) {
            RandomKeys keys = new RandomKeys(new byte[32]);
            Network network = simulation.newNetwork(1);
            RocePort port = new RocePorts().acquire(network, Simulation.host(1), keys);
            ProgressGroup group = network.groups().getFirst();
            PortWorker worker = new PortWorker(network, group, port, keys, DeviceOptions.defaults());
            simulation.datagrams().setFilter(_ -> {
                throw new AssertionError("A closed worker sent a packet");
            });

            group.run(worker::close);
            group.run(() ->
                    worker.send(CmMessage.message(CmMessage.DREQ, 1, 2, 3), new AddressVector(Simulation.host(2))));

            assertThat(worker.outgoing().memory.scope().isAlive()).isFalse();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {208 << 10, 1664 << 10, 4 << 20})
    void aHandoffQueueIsBoundedButHoldsAllThatAPeerOnAShortPathHasInFlight(int receiveBufferBytes) {
        try (Simulation simulation = new Simulation(0);
                Arena arena = Arena.ofConfined()) {
            ProgressGroup group = simulation.newNetwork(1).groups().getFirst();
            SharedSendWindow.Share peer =
                    new SharedSendWindow(group, receiveBufferBytes, () -> {}).join(1024, () -> {});
            for (long sentAt = 0; sentAt < 1_000_000; sentAt += 10_000) {
                peer.hold(peer.room());
                peer.hold(0);
                peer.onRoundTrip(sentAt, sentAt + 10_000);
            }
            HandoffQueue queue = new HandoffQueue(arena, receiveBufferBytes);
            RocePacket packet = new RocePacket(arena);

            int held = 0;
            while (held < 10_000 && queue.put(packet) != HandoffQueue.Outcome.NO_ROOM) {
                held++;
            }

            assertThat(held).isBetween(peer.room(), 2048);
        }
    }

    @Test
    void aClosedHandoffQueueTakesNoPacketFromAnotherDevice() {
        HandoffQueue queue;
        try (Arena arena = Arena.ofShared()) {
            queue = new HandoffQueue(arena, 208 * 1024);
            assertThat(queue.put(new RocePacket(Arena.ofAuto()))).isEqualTo(HandoffQueue.Outcome.FIRST);
            queue.close();
        }

        assertThat(queue.put(new RocePacket(Arena.ofAuto()))).isEqualTo(HandoffQueue.Outcome.NO_ROOM);
        assertThat(queue.holdsAny()).isFalse();
    }
}
