package dev.verbena.soft.roce;

import static dev.verbena.soft.roce.RoceRig.DEVICE;
import static dev.verbena.soft.roce.RoceRig.FIRST;
import static dev.verbena.soft.roce.RoceRig.MTU;
import static dev.verbena.soft.roce.RoceRig.PEER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.soft.sim.Datagram;
import dev.verbena.soft.sim.DatagramNetwork;
import dev.verbena.verbs.RdmaException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** GSO gives a message's packets the IP IDs 0, 1, 2 and so on, and the ICRC covers them. */
class SegmentationTest {
    private static final InetSocketAddress VERBENA = new InetSocketAddress(PEER.getAddress(), 4791);
    private static final int MIG_REQ = 0x40;

    @Test
    void aLongerFirstPacketTakesOnlyOneOtherWithIt() throws Exception {
        try (RoceRig rig = heardFrom(PEER, false)) {
            assertThat(ipIdsOfWrite(rig, 5 * MTU + 4)).containsExactly(0, 1, 0, 1, 2, 3);
            assertThat(rig.counted("gso_frames_sent")).isEqualTo(6);
        }
    }

    @Test
    void theFirstReleaseGetsOnlyIpIdZero() throws Exception {
        try (RoceRig rig = heardFrom(VERBENA, false)) {
            assertThat(ipIdsOfWrite(rig, 4 * MTU)).containsExactly(0, 0, 0, 0);
        }
    }

    @Test
    void aLaterReleaseIsKnownByMigReq() throws Exception {
        try (RoceRig rig = heardFrom(VERBENA, true)) {
            assertThat(ipIdsOfWrite(rig, 4 * MTU)).containsExactly(0, 1, 0, 1);
        }
    }

    @Test
    void aPeerThatHasSentNothingMayBeTheFirstRelease() throws Exception {
        try (RoceRig rig = RoceRig.connected()) {
            assertThat(ipIdsOfWrite(rig, 4 * MTU)).containsExactly(0, 0, 0, 0);
        }
    }

    @Test
    void packetsThatARouteRefusesToSegmentLeaveSinglyAndGsoIsTriedAgainLater() throws Exception {
        try (RoceRig rig = heardFrom(PEER, false)) {
            rig.simulation.datagrams().setOffload(DatagramNetwork.Offload.GSO_REFUSED);
            assertThat(ipIdsOfWrite(rig, 4 * MTU)).containsExactly(0, 0, 0, 0);

            rig.simulation.datagrams().setOffload(DatagramNetwork.Offload.GSO_AND_GRO);
            assertThat(ipIdsOfWrite(rig, 4 * MTU)).containsExactly(0, 0, 0, 0);
            rig.acknowledge(FIRST + 7, 0x1F);
            rig.after(Duration.ofSeconds(10));

            assertThat(ipIdsOfWrite(rig, 4 * MTU)).containsExactly(0, 1, 0, 1);
            assertThat(rig.counted("send_errors")).isZero();
        }
    }

    @Property(tries = 100)
    void whateverWaitedForAFullSocketLeavesOnceInOrderWithGoodIcrcs(
            @ForAll @Size(min = 1, max = 7) List<@IntRange(max = 4 * MTU) Integer> lengths) throws Exception {
        try (RoceRig rig = heardFrom(PEER, false)) {
            List<Datagram> sent = record(rig);
            rig.simulation.datagrams().setRefusals(1);
            lengths.forEach(length -> rig.queuePair.postWrite(1, rig.memory, 0, length, 0x1000, 5));
            assertThat(sent).isEmpty();

            rig.simulation.datagrams().setRefusals(0);
            rig.after(Duration.ofNanos(500_000));

            assertThat(sent)
                    .hasSize(lengths.stream()
                            .mapToInt(length -> Math.max(1, Math.ceilDiv(length, MTU)))
                            .sum());
            for (int index = 0; index < sent.size(); index++) {
                assertSealed(sent.get(index));
                assertThat(new RoceWire.Seen(sent.get(index).payload()).psn()).isEqualTo(FIRST + index);
            }
        }
    }

    @ParameterizedTest(name = "IP ID {0}, MigReq {1}: {2} dropped")
    @CsvSource({"0, false, 0", "1, false, 1", "0, true, 0", "63, true, 0", "64, true, 1", "256, true, 1"})
    void aVerbenaPeerIsHeldToTheIpIdsThatItsSocketGives(int ipId, boolean migReq, long dropped) throws Exception {
        try (RoceRig rig = RoceRig.connected()) {
            rig.send(RoceWire.seal(VERBENA, DEVICE, ipId, emptyWrite(rig, migReq)));

            assertThat(rig.counted("crc_errors")).isEqualTo(dropped);
            assertThat(rig.counted("frames_received")).isEqualTo(1 - dropped);
        }
    }

    @Test
    void oneDamagedPacketOfAGroMessageIsDroppedAlone() throws Exception {
        try (RoceRig rig = RoceRig.connected()) {
            for (int index = 0; index < 5; index++) {
                byte[] write = rig.packet(
                        0x0A, FIRST + index, RoceWire.range(rig.memory.remote(), 4L * index, 4), RoceWire.words(-1));
                Datagram datagram = RoceWire.seal(PEER, DEVICE, 1000 + index, write);
                datagram.payload()[28] ^= (byte) (index == 3 ? 1 : 0);
                rig.simulation.datagrams().send(datagram);
            }

            assertThat(RoceRig.names(rig.after(Duration.ofMillis(1)))).containsExactly("11@103/60");
            assertThat(rig.bytes(0, 20)).isEqualTo(Arrays.copyOf(RoceWire.filled(12, -1), 20));
            assertThat(rig.counted("gro_frames_received")).isEqualTo(5);
            assertThat(rig.counted("crc_errors")).isOne();
        }
    }

    private static byte[] emptyWrite(RoceRig rig, boolean migReq) {
        byte[] packet = rig.packet(0x0A, FIRST | RoceWire.ASKS, new byte[16]);
        packet[1] |= (byte) (migReq ? MIG_REQ : 0);
        return packet;
    }

    private static RoceRig heardFrom(InetSocketAddress peer, boolean migReq) throws RdmaException {
        RoceRig rig = RoceRig.connected();
        assertThat(rig.send(RoceWire.seal(peer, DEVICE, 0, emptyWrite(rig, migReq))))
                .hasSize(1);
        return rig;
    }

    private static List<Datagram> record(RoceRig rig) {
        List<Datagram> sent = new ArrayList<>();
        rig.simulation.datagrams().setFilter(datagram -> !datagram.from().equals(DEVICE) || !sent.add(datagram));
        return sent;
    }

    private static List<Integer> ipIdsOfWrite(RoceRig rig, int length) {
        List<Datagram> sent = record(rig);
        rig.queuePair.postWrite(1, rig.memory, 0, length, 0x1000, 5);
        rig.after(Duration.ofNanos(500_000));
        sent.forEach(SegmentationTest::assertSealed);
        return sent.stream().map(Datagram::ipId).toList();
    }

    private static void assertSealed(Datagram datagram) {
        byte[] packet = Arrays.copyOf(datagram.payload(), datagram.payload().length - 4);
        assertThat(packet[1] & MIG_REQ).isEqualTo(MIG_REQ);
        assertThat(datagram.payload())
                .isEqualTo(RoceWire.seal(datagram.from(), datagram.to(), datagram.ipId(), packet)
                        .payload());
    }
}
