package dev.verbena.soft.roce;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbena.soft.roce.port.PathMtuCache;
import dev.verbena.soft.roce.wire.BthOpcode;
import dev.verbena.soft.roce.wire.PathMtus;
import dev.verbena.soft.roce.wire.RocePacket;
import dev.verbena.soft.sim.DatagramNetwork;
import dev.verbena.soft.sim.Impairments;
import dev.verbena.soft.sim.Simulation;
import dev.verbena.verbs.Access;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.Completions;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Limit;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RemoteRegion;
import dev.verbena.verbs.Retries;
import java.lang.foreign.Arena;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How two devices agree on a path MTU, and what they report when the path does not carry it. */
class PathMtuTest {
    private static final Duration LONG = Duration.ofSeconds(20);
    private static final InetAddress CLIENT = Simulation.host(1);
    private static final InetAddress SERVER = Simulation.host(2);

    @AutoClose
    private final Simulation simulation = new Simulation(0);

    private final DatagramNetwork network = simulation.datagrams();

    /** A connection from host 1 to host 2. */
    private final class Ends {
        final CompletionQueue queue;
        final QueuePair client;
        final QueuePair server;
        private final MemoryRegion local;
        private final MemoryRegion far;

        Ends(Device near, Device remote, Retries retries) throws Exception {
            queue = near.createCompletionQueue(8);
            client = near.domain()
                    .createQueuePair(queue, QueuePairOptions.defaults().withRetries(retries));
            server = remote.domain().createQueuePair(remote.createCompletionQueue(8));
            local = near.allocate(10_000, Access.values());
            far = remote.allocate(10_000, Access.values());
            try (Listener listener = remote.listen(0)) {
                client.beginConnect(listener.address(), RoceRig.NOTHING, LONG);
                listener.take(LONG).accept(server, RoceRig.NOTHING);
            }
            simulation.runFor(Duration.ofSeconds(1));
        }

        void run(Opcode opcode, int bytes) {
            RemoteRegion target = far.remote();
            server.postReceive(1, far, 0, bytes);
            assertThat(
                            switch (opcode) {
                                case SEND -> client.postSend(1, local, 0, bytes);
                                case WRITE -> client.postWrite(1, local, 0, bytes, target.address(), target.key());
                                default -> client.postRead(1, local, 0, bytes, target.address(), target.key());
                            })
                    .isTrue();
            simulation.runFor(LONG);
        }

        /** Writes several packets, and returns the payload of the first. */
        int mtuOnTheWire() throws Exception {
            AtomicLong payload = new AtomicLong();
            network.setFilter(datagram -> {
                if (datagram.payload()[0] == BthOpcode.WRITE_FIRST) {
                    payload.set(datagram.payload().length - 32);
                }
                return true;
            });
            run(Opcode.WRITE, 10_000);
            Completions done = new Completions(1);
            assertThat(queue.poll(done) == 1 && done.next()).isTrue();
            done.throwIfFailed();
            return payload.intValue();
        }
    }

    private Ends connect(DeviceOptions client, DeviceOptions server) throws Exception {
        return new Ends(simulation.device(1, client), simulation.device(2, server), Retries.defaults());
    }

    private Ends connect() throws Exception {
        return connect(RoceRig.ROCE, RoceRig.ROCE);
    }

    private void dropPacketsOver(int ipBytes) {
        network.setFilter(datagram -> datagram.payload().length + 28 <= ipBytes);
    }

    private static void assertAdvises(QueuePair end, int mtu) {
        assertThat(end.failure().map(Failure::cause)).contains(Cause.MTU_MISMATCH);
        assertThat(end.failure().orElseThrow().advice()).contains("--mtu " + mtu + " ");
    }

    @ParameterizedTest
    @CsvSource({"9000, 9000, 4096", "1500, 9000, 1024", "9000, 1500, 1024", "2200, 600, 512"})
    void theEndsUseWhatBothRoutesCarry(int toServer, int toClient, int mtu) throws Exception {
        network.setRouteMtu(SERVER, toServer);
        network.setRouteMtu(CLIENT, toClient);

        assertThat(connect().mtuOnTheWire()).isEqualTo(mtu);
    }

    @Test
    void eachConnectionUsesTheInterfaceAsItIsThen() throws Exception {
        Device near = simulation.device(1, RoceRig.ROCE);
        Device far = simulation.device(2, RoceRig.ROCE);
        for (int[] sizes : new int[][] {{9000, 4096}, {1500, 1024}, {9000, 4096}}) {
            network.setMtu(SERVER, sizes[0]);

            assertThat(new Ends(near, far, Retries.defaults()).mtuOnTheWire()).isEqualTo(sizes[1]);
        }
    }

    @ParameterizedTest
    @CsvSource({"512, 4096, 512", "4096, 256, 256"})
    void theOptionOfEitherEndIsALimit(int client, int server, int mtu) throws Exception {
        Ends ends = connect(RoceRig.ROCE.withMtu(client), RoceRig.ROCE.withMtu(server));

        assertThat(ends.mtuOnTheWire()).isEqualTo(mtu);
        assertThat(ends.client.domain().device().info().limit(Limit.DATAGRAM_BYTES))
                .isEqualTo(client);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 128, 1500, 8192})
    void theOptionTakesOnlyInfinibandsSizes(int bytes) {
        assertThatIllegalArgumentException().isThrownBy(() -> RoceRig.ROCE.withMtu(bytes));
    }

    @Test
    void iwarpRefusesTheOption() {
        DeviceOptions options = DeviceOptions.defaults().withMtu(1024).withProvider("iwarp");

        assertThatThrownBy(() -> Device.at(InetAddress.getLoopbackAddress(), options))
                .isInstanceOf(UnsupportedOperationException.class)
                .hasMessageContaining("path MTU");
    }

    @ParameterizedTest
    @CsvSource({
        "SEND, 2000, 1500, 1024",
        "SEND, 10000, 1500, 1024",
        "WRITE, 2000, 1500, 1024",
        "WRITE, 8200, 2500, 2048",
        "READ, 2000, 1500, 1024",
        "READ, 8200, 1000, 512"
    })
    void aBlackHoleFailsBothEndsWithTheSizeThatPasses(Opcode opcode, int bytes, int carried, int mtu) throws Exception {
        Ends ends = connect();
        dropPacketsOver(carried);

        ends.run(opcode, bytes);

        assertAdvises(ends.client, mtu);
        assertAdvises(ends.server, mtu);
    }

    @Test
    void aBlackHoleIsFoundOnAPathThatAlsoLosesAtRandom() throws Exception {
        Ends ends = connect();
        network.setImpairments(new Impairments(0.05, 0.05, 0.05, 0, Duration.ofMillis(5)));
        dropPacketsOver(1500);

        ends.run(Opcode.WRITE, 4096);

        assertAdvises(ends.client, 1024);
    }

    @Test
    void aBlackHoleOnTheWayBackOnlyFailsARead() throws Exception {
        Ends ends = connect();
        network.setFilter(datagram -> datagram.to().getAddress().equals(SERVER) || datagram.payload().length < 1472);

        ends.run(Opcode.READ, 4096);

        assertAdvises(ends.client, 1024);
    }

    @ParameterizedTest
    @EnumSource(names = {"WRITE", "READ"})
    void aResponderGivesUpOnARequesterThatWouldGoOnMuchLonger(Opcode opcode) throws Exception {
        Retries patient = Retries.defaults().withTimeouts(7, Duration.ofSeconds(30));
        Ends ends = new Ends(simulation.device(1, RoceRig.ROCE), simulation.device(2, RoceRig.ROCE), patient);
        dropPacketsOver(1500);

        ends.run(opcode, 4100);

        assertAdvises(ends.server, 1024);
        assertAdvises(ends.client, 1024);
    }

    @Test
    void anInterfaceThatIsLoweredUnderAConnectionFailsItWithTheNewSize() throws Exception {
        Ends ends = connect();
        network.setMtu(CLIENT, 2200);

        ends.run(Opcode.SEND, 4096);

        assertAdvises(ends.client, 2048);
    }

    @Test
    void theNextConnectionProposesTheSizeThatPassed() throws Exception {
        Ends ends = connect();
        dropPacketsOver(1500);
        ends.run(Opcode.WRITE, 4096);

        assertThat(connect().mtuOnTheWire()).isEqualTo(1024);
    }

    @ParameterizedTest
    @EnumSource(names = {"SEND", "WRITE", "READ"})
    void aDeadPeerIsUnreachableWhateverTheSize(Opcode opcode) throws Exception {
        Ends ends = connect();
        network.partition(Duration.ZERO, Duration.ofDays(1));

        ends.run(opcode, 10_000);

        assertThat(ends.client.failure().map(Failure::cause)).contains(Cause.PEER_UNREACHABLE);
    }

    @ParameterizedTest
    @EnumSource(names = {"WRITE", "READ"})
    void anOutageIsNeverTakenForABlackHoleWheneverItEnds(Opcode opcode) throws Exception {
        for (int millis = 3500; millis <= 4400; millis += 50) {
            Ends ends = connect();
            network.partition(Duration.ZERO, Duration.ofMillis(millis));

            ends.run(opcode, 4096);

            assertThat(ends.client.failure().map(Failure::cause).stream()).isSubsetOf(Cause.PEER_UNREACHABLE);
        }
    }

    @Test
    void aLearnedSizeExpiresAndOnlySoManyAreKept() throws Exception {
        AtomicLong now = new AtomicLong();
        PathMtuCache learned = new PathMtuCache(now::get);
        learned.learn(CLIENT, 512);
        for (int host = 1; host < PathMtuCache.MAX_HOSTS; host++) {
            learned.learn(InetAddress.getByAddress(new byte[] {(byte) 240, 9, (byte) (host >> 8), (byte) host}), 256);
        }
        assertThat(learned.limitFor(CLIENT)).isEqualTo(512);

        learned.learn(SERVER, 1024);
        assertThat(learned.limitFor(CLIENT)).isEqualTo(4096);
        assertThat(learned.limitFor(SERVER)).isEqualTo(1024);

        now.set(PathMtuCache.LIFETIME_NANOS);
        assertThat(learned.limitFor(SERVER)).isEqualTo(4096);
    }

    @Test
    void aRouteProbeCarriesNothingOfAnEarlierPacket() {
        RocePacket packet = new RocePacket(Arena.ofAuto());
        packet.memory.fill((byte) 7);

        packet.beginRouteProbe(4096);

        assertThat(Arrays.copyOfRange(packet.toBytes(), 12, packet.length()))
                .hasSize(4120)
                .containsOnly(0);
    }

    @Test
    void aPeersRouteProbeIsNeitherAnsweredNorCounted() throws Exception {
        try (RoceRig rig = RoceRig.connected()) {
            var before = rig.device.counters();

            assertThat(rig.send(RoceWire.packet(0x0B, 0, 0, new byte[20 + 4096])))
                    .isEmpty();
            assertThat(rig.device.counters()).isEqualTo(before);
        }
    }

    @Property(tries = 100)
    void onlyANoticeOfASmallerSizeIsRead(@ForAll byte[] noise, @ForAll @IntRange(min = 8, max = 12) int log) {
        byte[] padded = Arrays.copyOf(PathMtus.notice(1 << log), 148);

        assertThat(PathMtus.inNotice(noise, 4096)).isEmpty();
        assertThat(PathMtus.inNotice(padded, 2048).orElse(0)).isEqualTo(log < 11 ? 1 << log : 0);
    }
}
