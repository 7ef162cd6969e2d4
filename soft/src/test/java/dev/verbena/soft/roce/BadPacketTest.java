package dev.verbena.soft.roce;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.soft.net.DatagramBatch;
import dev.verbena.soft.roce.wire.AddressVector;
import dev.verbena.soft.roce.wire.Icrc;
import dev.verbena.soft.roce.wire.RocePacket;
import dev.verbena.soft.sim.Datagram;
import dev.verbena.soft.sim.Simulation;
import dev.verbena.verbs.Access;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RemoteRegion;
import java.lang.foreign.Arena;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.Function;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Packets that are dropped, counted, and never reach memory. */
class BadPacketTest {

    private static byte[] write(RoceRig rig) {
        return rig.packet(
                0x0A, RoceWire.ASKS | RoceRig.FIRST, RoceWire.range(rig.memory.remote(), 0, 4), RoceWire.filled(4, 7));
    }

    private static void assertDropped(String counter, Function<byte[], Datagram> damage) throws Exception {
        try (RoceRig rig = RoceRig.connected()) {
            assertThat(rig.send(damage.apply(write(rig)))).isEmpty();
            assertThat(rig.counted(counter)).isOne();
            assertThat(rig.bytes(0, 4)).containsOnly(0);

            assertThat(RoceRig.names(rig.send(write(rig)))).containsExactly("11@100/1f");
        }
    }

    private static Datagram sealed(byte[] packet) {
        return RoceWire.seal(RoceRig.PEER, RoceRig.DEVICE, 1234, packet);
    }

    @ParameterizedTest(name = "{3}")
    @CsvSource({
        "0, 0x1F, dropped_malformed, an unknown opcode",
        "0, 0x20, dropped_malformed, the unreliable connection service",
        "0, 0x8B, dropped_malformed, a congestion notice",
        "0, 0x06, dropped_malformed, a Read with a payload",
        "1, 0x01, dropped_malformed, another version",
        "0, 0x6E, dropped_misaddressed, a datagram for a reliable queue pair",
        "3, 0x01, dropped_misaddressed, another partition",
        "5, 0x01, dropped_misaddressed, a queue pair with the same low bits",
        "7, 0x01, dropped_misaddressed, an unknown queue pair"
    })
    void aPacketWithAWrongHeaderIsDropped(int at, int flip, String counter, String what) throws Exception {
        assertDropped(counter, packet -> {
            packet[at] ^= (byte) flip;
            return sealed(packet);
        });
    }

    @Test
    void aPacketCutShortAnywhereInItsHeadersIsDropped() throws Exception {
        for (int length = 0; length < 32; length++) {
            int kept = length;
            assertDropped(
                    "dropped_malformed",
                    packet -> new Datagram(
                            RoceRig.PEER,
                            RoceRig.DEVICE,
                            Arrays.copyOf(sealed(packet).payload(), kept)));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {28 + 4100, 9000, 65_000})
    void aPacketLongerThanAnyMtuIsDropped(int length) throws Exception {
        assertDropped("dropped_malformed", packet -> sealed(Arrays.copyOf(packet, length)));
    }

    @Test
    void aPacketFromAnyAddressButThePeersIsDropped() throws Exception {
        InetSocketAddress stranger = new InetSocketAddress(Simulation.host(3), RoceRig.PEER.getPort());
        assertDropped("dropped_misaddressed", packet -> RoceWire.seal(stranger, RoceRig.DEVICE, 0, packet));
    }

    @Test
    void aFlipOfAnyBitOfTheRangeThePayloadOrTheIcrcIsCaught() throws Exception {
        for (int bit = 12 * 8; bit < 36 * 8; bit++) {
            int flipped = bit;
            assertDropped("crc_errors", packet -> {
                Datagram datagram = sealed(packet);
                datagram.payload()[flipped / 8] ^= (byte) (1 << flipped % 8);
                return datagram;
            });
        }
    }

    @Test
    void aPeerOnAnOrdinarySocketIsHeldToIpIdZero() throws Exception {
        InetSocketAddress socket = new InetSocketAddress(RoceRig.PEER.getAddress(), 4791);
        assertDropped("crc_errors", packet -> RoceWire.seal(socket, RoceRig.DEVICE, 1, packet));
    }

    @Property(tries = 200)
    void anIntactPacketOfAnyLengthAndIpIdIsTaken(
            @ForAll @IntRange(max = 4096) int length, @ForAll @IntRange(max = 0xFFFF) int ipId) throws Exception {
        try (RoceRig rig = new RoceRig(QueuePairOptions.defaults().withDatagrams(9))) {
            MemoryRegion inbox = rig.device.allocate(40 + 4096, Access.LOCAL_WRITE);
            rig.queuePair.postReceive(1, inbox, 0, inbox.length());

            rig.send(RoceWire.seal(
                    RoceRig.PEER,
                    RoceRig.DEVICE,
                    ipId,
                    rig.packet(0x64, 0, RoceWire.words(9, 3), RoceWire.filled(length, 7))));

            assertThat(rig.completions()).containsExactly("1 SUCCESS");
            assertThat(inbox.memory().asSlice(32, 4).toArray(JAVA_BYTE))
                    .isEqualTo(RoceRig.PEER.getAddress().getAddress());
        }
    }

    /** The congestion notice of a ConnectX-4 Lx, from Scapy's tests. */
    @Test
    void theIcrcOfAnAdapterIsGood() throws Exception {
        InetSocketAddress from = new InetSocketAddress(InetAddress.ofLiteral("10.0.17.1"), 0);
        InetSocketAddress to = new InetSocketAddress(InetAddress.ofLiteral("10.0.18.1"), 4791);
        byte[] payload = HexFormat.of().parseHex("8100ffff4000011800000000" + "00".repeat(16) + "82fd002a");
        RocePacket packet = new RocePacket(Arena.ofAuto());
        packet.bytes.put(DatagramBatch.HEADROOM, payload);
        packet.wrap(DatagramBatch.HEADROOM, payload.length);
        packet.setSource(from, 0);
        AddressVector sender = new AddressVector(from.getAddress());
        AddressVector receiver = new AddressVector(to.getAddress());

        assertThat(new Icrc().check(packet, sender, receiver)).isTrue();
        assertThat(new Icrc().ipIdOf(packet, sender, receiver)).isEqualTo(0x718C);
    }

    @Property(tries = 300)
    void noPacketsFromThePeerCrashTheDeviceOrTouchWhatIsNotOpenToIt(@ForAll long seed) throws Exception {
        SplittableRandom random = new SplittableRandom(seed);
        try (RoceRig rig = RoceRig.connected()) {
            MemoryRegion whole = rig.device.allocate(3 * 512, Access.LOCAL_WRITE);
            RemoteRegion open = rig.device
                    .register(whole.memory().asSlice(512, 512), Access.values())
                    .remote();
            rig.queuePair.postReceive(1, rig.memory, 0, 600);
            rig.queuePair.postWrite(2, whole, 0, 300, 0, 1);
            rig.queuePair.postRead(3, rig.memory, 0, 300, 0, 1);
            for (int count = 0; count < 20; count++) {
                byte[] range = RoceWire.range(open, 8L * random.nextInt(-2, 66), 4 * random.nextInt(130));
                byte[] payload =
                        RoceWire.filled(List.of(0, 4, 12, 240, 252, 256).get(random.nextInt(6)), 7);
                rig.send(
                        random.nextInt(0x18),
                        random.nextInt(99, 104),
                        random.nextBoolean() ? range : new byte[0],
                        payload);
            }

            assertThat(rig.queuePair.failure().map(Failure::cause)).isNotEqualTo(Optional.of(Cause.DRIVER_BUG));
            assertThat(whole.memory().asSlice(0, 512).toArray(JAVA_BYTE)).containsOnly(0);
            assertThat(whole.memory().asSlice(1024).toArray(JAVA_BYTE)).containsOnly(0);
        }
    }
}
