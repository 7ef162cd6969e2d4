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

/** What becomes of a station's native buffers when its device closes. */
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
                throw new AssertionError("A closed station sent a packet");
            });

            group.run(worker::close);
            group.run(() ->
                    worker.send(CmMessage.message(CmMessage.DREQ, 1, 2, 3), new AddressVector(Simulation.host(2))));

            assertThat(worker.outgoing().memory.scope().isAlive()).isFalse();
        }
    }

    @Test
    void aClosedHandoffQueueTakesNoPacketFromAnotherDevice() {
        HandoffQueue queue;
        try (Arena arena = Arena.ofShared()) {
            queue = new HandoffQueue(arena);
            assertThat(queue.put(new RocePacket(Arena.ofAuto()))).isEqualTo(HandoffQueue.Outcome.FIRST);
            queue.close();
        }

        assertThat(queue.put(new RocePacket(Arena.ofAuto()))).isEqualTo(HandoffQueue.Outcome.NO_ROOM);
        assertThat(queue.holdsAny()).isFalse();
    }
}
