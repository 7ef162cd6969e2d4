package dev.verbena.acceptance.contract;

import static dev.verbena.acceptance.contract.KernelFault.SIW_CANNOT_FENCE_READS;
import static dev.verbena.acceptance.contract.KernelFault.SIW_DEADLOCKS_ON_CROSSED_READS;
import static dev.verbena.acceptance.contract.KernelFault.SIW_MISHANDLES_EMPTY_READS;
import static dev.verbena.verbs.Access.LOCAL_WRITE;
import static dev.verbena.verbs.Access.READ_SINK;
import static dev.verbena.verbs.Access.REMOTE_READ;
import static dev.verbena.verbs.Access.REMOTE_WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.Limit;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.SendBatch;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Both ends post seeded batches of every kind of request at once, and a model says what memory must then hold. */
class RandomMixTest extends DataContract {
    private static final int BATCH = 12;
    private static final int SLOT = 1 << 17;

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2, 3, 4})
    void memoryAndCompletionsMatchTheModel(long seed) throws Exception {
        Random random = new Random(seed);
        int readDepth = random.nextInt(1, 5);
        Pair pair = fabric.pair(QueuePairOptions.defaults()
                .withSendDepth(BATCH + 1)
                .withReceiveDepth(BATCH)
                .withGatherEntries(Math.min(3, fabric.limit(Limit.LIST_ENTRIES)))
                .withInlineBytes(Math.min(64, fabric.limit(Limit.INLINE_BYTES)))
                .withReadDepths(readDepth, readDepth));
        List<Requester> both = List.of(
                new Requester(pair.client(), pair.server(), random),
                new Requester(pair.server(), pair.client(), random));

        for (int round = 0; round < 25; round++) {
            for (Requester requester : both) {
                requester.postBatch();
                if (fabric.suffers(SIW_DEADLOCKS_ON_CROSSED_READS)) {
                    requester.verify();
                }
            }
            for (Requester requester : both) {
                requester.verify();
            }
        }
    }

    private interface Check {
        void run() throws Exception;
    }

    /** One direction of the traffic, with memory of its own on both ends. */
    private static final class Requester {
        private final End self;
        private final End peer;
        private final Random random;
        private final SendBatch batch;
        private final MemoryRegion source;
        private final MemoryRegion sinks;
        private final MemoryRegion target;
        private final MemoryRegion inboxes;
        private final byte[] model = new byte[SLOT];
        private final List<Check> completions = new ArrayList<>();
        private final List<Check> effects = new ArrayList<>();
        private long nextId;

        Requester(End self, End peer, Random random) throws RdmaException {
            this.self = self;
            this.peer = peer;
            this.random = random;
            batch = self.batch();
            source = Bytes.fill(self.zeros(SLOT), random.nextLong());
            sinks = self.zeros(BATCH * SLOT, READ_SINK);
            target = peer.zeros(SLOT, REMOTE_READ, REMOTE_WRITE);
            inboxes = peer.zeros(BATCH * SLOT, LOCAL_WRITE);
        }

        void postBatch() {
            boolean readUnderWay = false;
            for (int slot = random.nextInt(BATCH); slot < BATCH; slot++) {
                long id = nextId++;
                int drawn = random.nextInt(1 << random.nextInt(18));
                Opcode opcode = List.of(Opcode.SEND, Opcode.WRITE, Opcode.READ).get(random.nextInt(3));
                int length = opcode == Opcode.READ && SIW_MISHANDLES_EMPTY_READS.afflicts(peer.device())
                        ? Math.max(1, drawn)
                        : drawn;
                switch (opcode) {
                    case SEND -> send(id, (long) slot * SLOT, length);
                    case READ -> read(id, (long) slot * SLOT, length);
                    default -> write(id, length);
                }
                // Without a fence, a Write may overtake the answer to an earlier Read.
                boolean canFence = opcode != Opcode.READ || !SIW_CANNOT_FENCE_READS.afflicts(self.device());
                if ((opcode == Opcode.WRITE && readUnderWay) || (random.nextInt(10) == 0 && canFence)) {
                    batch.fenced();
                    readUnderWay = false;
                }
                readUnderWay |= opcode == Opcode.READ;
                if (random.nextInt(3) == 0) {
                    batch.unsignalled();
                } else {
                    completions.add(() -> self.sent(id).assertMoved(opcode, length));
                }
                if (random.nextInt(4) == 0) {
                    End.post(batch);
                }
            }
            End.post(batch);
        }

        private void send(long id, long inbox, int length) {
            peer.receive(id, inboxes, inbox, SLOT);
            batch.send(id);
            byte[] payload = addPayload(length);
            effects.add(() -> {
                peer.received(id).assertMoved(Opcode.RECEIVE, length);
                assertThat(Bytes.of(inboxes, inbox, length)).as("Send %d", id).isEqualTo(payload);
            });
        }

        private void write(long id, int length) {
            int offset = random.nextInt(SLOT - length);
            batch.write(id, target.remote().address() + offset, target.remote().key());
            System.arraycopy(addPayload(length), 0, model, offset, length);
        }

        private void read(long id, long sink, int length) {
            int offset = random.nextInt(SLOT - length);
            batch.read(id, target.remote().address() + offset, target.remote().key())
                    .into(sinks, sink, length);
            byte[] expected = Arrays.copyOfRange(model, offset, offset + length);
            effects.add(() ->
                    assertThat(Bytes.of(sinks, sink, length)).as("Read %d", id).isEqualTo(expected));
        }

        private byte[] addPayload(int length) {
            QueuePairOptions options = self.queuePair().options();
            if (length <= options.inlineBytes() && random.nextBoolean()) {
                byte[] payload = Bytes.random(random.nextLong(), length);
                batch.inline(MemorySegment.ofArray(payload), 0, length);
                return payload;
            }
            byte[] payload = {};
            for (int entries = 1 + random.nextInt(options.gatherEntries()); entries > 0; entries--) {
                int left = length - payload.length;
                int piece = entries == 1 ? left : random.nextInt(left + 1);
                int offset = random.nextInt(SLOT - piece);
                batch.from(source, offset, piece);
                payload = Bytes.join(payload, Bytes.of(source, offset, piece));
            }
            return payload;
        }

        void verify() throws Exception {
            run(completions);
            self.awaitDelivery();
            run(effects);
            assertThat(Bytes.of(target))
                    .as("the memory after request %d", nextId - 1)
                    .isEqualTo(model);
        }

        private static void run(List<Check> checks) throws Exception {
            for (Check check : checks) {
                check.run();
            }
            checks.clear();
        }
    }
}
