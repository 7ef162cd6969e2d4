package dev.verbena.soft.roce.rc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.soft.roce.RoceRig;
import dev.verbena.soft.roce.RoceWire;
import dev.verbena.soft.roce.wire.BthOpcode;
import dev.verbena.soft.roce.wire.Psn;
import dev.verbena.soft.sim.Impairments;
import dev.verbena.soft.sim.Seeds;
import dev.verbena.soft.sim.Simulation;
import dev.verbena.verbs.Access;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.Completions;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RemoteRegion;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

/** Recovery when losses are rare enough for the window, and so the parts of a Read, to grow between them. */
class LargeWindowLossTest {
    private static final int MESSAGES = 8;
    private static final int PACKETS = 700;

    private final Set<Integer> partSizes = new HashSet<>();
    private int repeatedParts;

    @Test
    void dataThatIsWrittenAndReadBackIsIntactAndARepeatedReadKeepsItsBounds() {
        Seeds.forEach(30, this::run);

        if (!Seeds.isReplay()) {
            assertThat(partSizes).contains(32, 64, 128);
            assertThat(repeatedParts).isPositive();
        }
    }

    private void run(long seed) throws Exception {
        SplittableRandom random = new SplittableRandom(~seed);
        int mtu = 256 << random.nextInt(3);
        int length = PACKETS * mtu - random.nextInt(mtu);
        try (Simulation simulation = new Simulation(seed)) {
            double chance = random.nextDouble(0.001);
            Duration delay = Duration.ofNanos(10_000L << random.nextInt(10));
            simulation.datagrams().setImpairments(new Impairments(chance, chance, chance / 2, 0, delay));
            simulation.datagrams().setReceiveBuffer(Simulation.host(1), 208 << random.nextInt(10, 15));
            checkReadRequests(simulation, mtu);
            Device near = simulation.device(1, RoceRig.ROCE);
            Device far = simulation.device(2, RoceRig.ROCE);
            CompletionQueue queue = near.createCompletionQueue(2 * MESSAGES);
            int depth = 1 << random.nextInt(6);
            QueuePairOptions options = QueuePairOptions.defaults().withReadDepths(depth, depth);
            QueuePair requester = near.domain().createQueuePair(queue, options);
            QueuePair responder = far.domain().createQueuePair(far.createCompletionQueue(1), options);
            RoceRig.join(requester, far.portAddress(), responder.number(), 0, mtu);
            RoceRig.join(responder, near.portAddress(), requester.number(), 0, mtu);
            byte[] data = new byte[MESSAGES * length];
            random.nextBytes(data);
            MemoryRegion source = near.allocate(data.length);
            source.memory().copyFrom(MemorySegment.ofArray(data));
            MemoryRegion sink = near.allocate(data.length, Access.READ_SINK);
            RemoteRegion remote = far.allocate(data.length, Access.values()).remote();

            for (long at = 0; at < data.length; at += length) {
                requester.postWrite(0, source, at, length, remote.address() + at, remote.key());
                requester.postRead(0, sink, at, length, remote.address() + at, remote.key());
            }
            Completions done = new Completions(1);
            for (int count = 0; count < 2 * MESSAGES; count++) {
                queue.await(done, Duration.ofMinutes(1));
                assertThat(done.next() && done.succeeded()).isTrue();
            }

            assertThat(sink.memory().mismatch(source.memory())).isEqualTo(-1);
        }
    }

    /** A request for PSNs that were asked for before must end where their first request did. */
    private void checkReadRequests(Simulation simulation, int mtu) {
        TreeSet<Integer> ends = new TreeSet<>();
        simulation.datagrams().setFilter(datagram -> {
            RoceWire.Seen packet = new RoceWire.Seen(datagram.payload());
            if (packet.opcode() == BthOpcode.READ_REQUEST) {
                int psn = packet.word(8) & Psn.MASK;
                int packets = Math.ceilDiv(packet.word(24), mtu);
                Integer earlier = ends.higher(psn);
                if (earlier == null) {
                    ends.add(psn + packets);
                    partSizes.add(packets);
                } else {
                    assertThat(psn + packets).isEqualTo(earlier);
                    repeatedParts++;
                }
            }
            return true;
        });
    }
}
