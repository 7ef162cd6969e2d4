package dev.verbena.acceptance.contract;

import static dev.verbena.acceptance.contract.KernelFault.RXE_IGNORES_WINDOW_BOUNDS;
import static dev.verbena.verbs.Access.GRANT;
import static dev.verbena.verbs.Access.LOCAL_WRITE;
import static dev.verbena.verbs.Access.READ_SINK;
import static dev.verbena.verbs.Access.REMOTE_READ;
import static dev.verbena.verbs.Access.REMOTE_WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.Capability;
import dev.verbena.verbs.Grant;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.ProtectionDomain;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RemoteRegion;
import dev.verbena.verbs.Status;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The design's promises that show through the API. */
class PromiseTest extends DataContract {
    private static final int SLOT = 50_000;

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8})
    void everyAcceptedSignalledRequestCompletesExactlyOnceInOrder(int seed) throws Exception {
        Random random = new Random(seed);
        Pair pair = fabric.pair();
        End client = pair.client();
        MemoryRegion local = client.zeros(64 * SLOT, READ_SINK);
        MemoryRegion far = pair.server().zeros(SLOT, REMOTE_READ, REMOTE_WRITE);
        RemoteRegion remote = far.remote();
        int endAt = random.nextInt(10, 50);

        for (int id = 0; id < 64; id++) {
            if (id == endAt) {
                switch (seed % 4) {
                    case 0 -> client.queuePair().disconnect();
                    case 1 -> pair.server().queuePair().disconnect();
                    case 2 -> far.close();
                    default -> fabric.server().close();
                }
            }
            long length = random.nextInt(1, SLOT);
            boolean posted = (id == 63 || random.nextBoolean())
                    ? client.queuePair().postRead(id, local, (long) id * SLOT, length, remote.address(), remote.key())
                    : client.queuePair().postWrite(id, local, (long) id * SLOT, length, remote.address(), remote.key());
            assertThat(posted).isTrue();
            client.receive(id, local, 0, 0);
        }

        List<Done> sends = Done.next(client.sends(), 64);
        assertThat(sends).extracting(Done::id).isEqualTo(Done.ids(64));
        assertThat(sends.stream()
                        .map(Done::status)
                        .dropWhile(Status.SUCCESS::equals)
                        .toList())
                .as("the statuses from the first failure on")
                .isNotEmpty()
                .doesNotContain(Status.SUCCESS);
        assertThat(Done.next(client.receives(), 64)).extracting(Done::id).isEqualTo(Done.ids(64));
        client.queuePair().close();
        Done.assertNone(client.sends());
        Done.assertNone(client.receives());
    }

    @ParameterizedTest(name = "after {0} messages")
    @ValueSource(ints = {0, 1, 7})
    void whenThePeerGoesDataArrivesIntactOrTheConnectionReportsFailure(int messages) throws Exception {
        Pair pair = fabric.pair();
        MemoryRegion source = pair.client().random(LARGE + 32);
        byte[] content = Bytes.of(source);
        MemoryRegion inbox = pair.server().zeros(33 * LARGE, LOCAL_WRITE);
        IntStream.range(0, 33).forEach(id -> pair.server().receive(id, inbox, (long) id * LARGE, LARGE));

        IntStream.range(0, 32).forEach(id -> pair.client().send(id, source, id, LARGE));
        Done.next(pair.client().sends(), messages);
        fabric.client().close();

        List<Done> all = Done.next(pair.server().receives(), 33);
        int intact = (int)
                all.stream().takeWhile(done -> done.status() == Status.SUCCESS).count();
        assertThat(intact).isBetween(messages, 32);
        for (int id = 0; id < intact; id++) {
            all.get(id).assertIs(id, Status.SUCCESS).assertMoved(Opcode.RECEIVE, LARGE);
            assertThat(Bytes.of(inbox, (long) id * LARGE, LARGE))
                    .isEqualTo(Arrays.copyOfRange(content, id, id + LARGE));
        }
        assertThat(all.subList(intact, 33))
                .allSatisfy(done -> assertThat(done.failure()).isPresent());
    }

    @Test
    void noPeerTouchesMemoryOutsideAGrantOrDisturbsAnotherConnection() throws Exception {
        fabric.assumeNo(RXE_IGNORES_WINDOW_BOUNDS);
        Random random = new Random(1);
        Pair bystander = fabric.pair();
        MemoryRegion region = fabric.server().allocate(3 * SLOT, GRANT, LOCAL_WRITE);
        MemoryRegion ones = fabric.client().allocate(3 * SLOT);
        ones.memory().fill((byte) 1);

        for (int round = 0; round < 30; round++) {
            Pair pair = fabric.pair();
            pair.assertWorks();
            Grant grant = pair.server().grant(region, SLOT, SLOT, REMOTE_WRITE);
            long start = random.nextInt(-SLOT, SLOT);
            long pastTheEnd = SLOT - start + random.nextInt(1, SLOT);
            RemoteRegion aim = switch (round % 3) {
                case 0 -> new RemoteRegion(grant.address() + start, grant.key(), pastTheEnd);
                case 1 -> new RemoteRegion(grant.address() + (1L << random.nextInt(31, 64)), grant.key(), SLOT);
                default ->
                    new RemoteRegion(grant.address() + start, region.remote().key(), SLOT);
            };

            pair.client().write(round, ones, aim);

            pair.assertAccessRefused();
            assertThat(Bytes.of(region, 0, SLOT))
                    .as("round %d", round)
                    .isEqualTo(new byte[SLOT])
                    .isEqualTo(Bytes.of(region, 2 * SLOT, SLOT));
            bystander.assertWorks();
        }
    }

    @Test
    void keysCannotBeGuessedFromEarlierOnes() throws Exception {
        fabric.assume(Capability.RANDOM_KEYS);
        List<Integer> regionKeys = new ArrayList<>();
        List<Integer> otherDevicesKeys = new ArrayList<>();
        List<Integer> grantKeys = new ArrayList<>();
        End end = fabric.pair().client();
        Grant grant = end.queuePair().createGrant();
        MemoryRegion granted = end.zeros(8, GRANT);
        for (int i = 0; i < 200; i++) {
            try (MemoryRegion here = fabric.client().register(granted.memory(), REMOTE_READ);
                    MemoryRegion there = fabric.server().register(granted.memory(), REMOTE_READ)) {
                regionKeys.add(here.remote().key());
                otherDevicesKeys.add(there.remote().key());
            }
            End.post(end.batch()
                    .grant(1, grant, granted, 0, 8, REMOTE_READ)
                    .unsignalled()
                    .revoke(2, grant));
            end.sent(2);
            grantKeys.add(grant.key());
        }

        assertLooksRandom(regionKeys, 30);
        // A grant's key may spend bits on naming the grant: only one connection can try it, and only once.
        assertLooksRandom(grantKeys, 16);
        assertThat(regionKeys.stream().filter(otherDevicesKeys::contains).count())
                .as("keys that two devices share")
                .isLessThan(5);
    }

    /** A counter or a table's index shows as steps that repeat, or as bits that hardly change. */
    private static void assertLooksRandom(List<Integer> keys, int leastBits) {
        assertThat(IntStream.range(1, keys.size())
                        .map(i -> keys.get(i) - keys.get(i - 1))
                        .distinct()
                        .count())
                .as("distinct steps from one key to the next")
                .isGreaterThan(190);
        assertThat(IntStream.range(0, 32)
                        .filter(bit -> {
                            long flips = IntStream.range(1, keys.size())
                                    .filter(i -> ((keys.get(i) ^ keys.get(i - 1)) >>> bit & 1) == 1)
                                    .count();
                            return flips > 50 && flips < 150;
                        })
                        .count())
                .as("bits that flip about half of the time")
                .isGreaterThanOrEqualTo(leastBits);
    }

    @ParameterizedTest
    @EnumSource(names = {"WRITE", "READ"})
    void memoryIsNeverFreedWhileTheDeviceCanReachIt(Opcode opcode) throws Exception {
        MemoryRegion local = fabric.client().allocate(LARGE, READ_SINK);
        for (int round = 0; round < 6; round++) {
            ProtectionDomain domain = fabric.server().createDomain();
            End client = fabric.connect(End.on(fabric.client()), End.in(domain, QueuePairOptions.defaults(), 0))
                    .client();
            MemoryRegion busy = domain.allocate(LARGE, REMOTE_READ, REMOTE_WRITE);
            busy.memory().fill((byte) 1);
            local.memory().fill((byte) 1);
            for (int id = 0; id < 32; id++) {
                if (opcode == Opcode.WRITE) {
                    client.write(id, local, busy.remote());
                } else {
                    client.read(id, busy.remote(), local);
                }
            }
            Done.next(client.sends(), round);

            (round % 2 == 0 ? busy : domain).close();

            // The allocator is likely to hand the same memory out again.
            assertThat(busy.memory().scope().isAlive()).isFalse();
            try (MemoryRegion successor = fabric.server().allocate(LARGE)) {
                Done.next(client.sends(), 32 - round);
                assertThat(Bytes.of(successor)).as("the next owner's memory").isEqualTo(new byte[LARGE]);
                assertThat(Bytes.of(local)).as("what was read").containsOnly(1);
            }
        }
    }

    @Test
    void onceARegionIsClosedWritesUnderWayNoLongerChangeItsMemory() throws Exception {
        MemoryRegion owner = fabric.server().allocate(LARGE);
        MemoryRegion source = Bytes.fill(fabric.client().allocate(LARGE), 1);
        for (int round = 0; round < 6; round++) {
            Pair pair = fabric.pair();
            MemoryRegion region = fabric.server().register(owner.memory(), REMOTE_WRITE);
            RemoteRegion remote = region.remote();
            IntStream.range(0, 32).forEach(id -> pair.client().write(id, source, remote));
            Done.next(pair.client().sends(), round);

            region.close();
            owner.memory().fill((byte) 0);

            pair.client().write(32, source, remote);
            pair.assertAccessRefused();
            assertThat(Bytes.of(owner)).isEqualTo(new byte[LARGE]);
        }
    }
}
