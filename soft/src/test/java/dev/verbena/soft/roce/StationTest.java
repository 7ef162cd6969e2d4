package dev.verbena.soft.roce;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.soft.engine.Keys;
import dev.verbena.soft.engine.ProgressGroup;
import dev.verbena.soft.sim.Simulation;
import java.lang.foreign.Arena;
import org.junit.jupiter.api.Test;

/** What becomes of a station's native buffers when its device closes. */
class StationTest {
    @Test
    void closingFreesItsBuffersAtOnceAndALateDatagramIsNotSent() throws Exception {
        try (Simulation simulation = new Simulation(0)) {
            Keys keys = new Keys(new byte[32]);
            Port port = new Ports(simulation.datagrams()::bind).acquire(Simulation.host(1), keys);
            ProgressGroup group = simulation.newGroup(0);
            Station station = new Station(group, port, keys, Rig.ROCE);
            simulation.datagrams().setFilter(_ -> {
                throw new AssertionError("A closed station sent a packet");
            });

            group.run(station::close);
            group.run(() -> station.send(Cm.message(Cm.DREQ, 1, 2, 3), new Route(Simulation.host(2))));

            assertThat(station.outgoing.memory.scope().isAlive()).isFalse();
        }
    }

    @Test
    void aClosedInboxTakesNoPacketFromAnotherDevice() {
        Inbox inbox;
        try (Arena arena = Arena.ofShared()) {
            inbox = new Inbox(arena);
            assertThat(inbox.put(new Packet(Arena.ofAuto()))).isTrue();
            inbox.close();
        }

        assertThat(inbox.put(new Packet(Arena.ofAuto()))).isFalse();
        assertThat(inbox.holdsAny()).isFalse();
    }
}
