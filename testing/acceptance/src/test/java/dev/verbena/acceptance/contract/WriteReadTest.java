package dev.verbena.acceptance.contract;

import static dev.verbena.verbs.Access.LOCAL_WRITE;
import static dev.verbena.verbs.Access.READ_SINK;
import static dev.verbena.verbs.Access.REMOTE_READ;
import static dev.verbena.verbs.Access.REMOTE_WRITE;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.Limit;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RemoteRegion;
import dev.verbena.verbs.SendBatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The server's end is never polled here: one-sided requests go on while its program sleeps. */
class WriteReadTest extends DataContract {
    @ParameterizedTest
    @MethodSource("lengths")
    void aWriteChangesItsRangeAndNothingElse(int length) throws Exception {
        Pair pair = fabric.pair();
        MemoryRegion source = pair.client().random(length + 5);
        MemoryRegion target = pair.server().zeros(length + 20, REMOTE_WRITE);
        RemoteRegion remote = target.remote();

        assertThat(pair.client().queuePair().postWrite(1, source, 5, length, remote.address() + 3, remote.key()))
                .isTrue();

        pair.client().sent(1).assertMoved(Opcode.WRITE, length);
        pair.client().awaitDelivery();
        assertThat(Bytes.of(target)).isEqualTo(Bytes.amidZeros(target.length(), 3, Bytes.of(source, 5, length)));
        Done.assertNone(pair.server().receives());
    }

    @ParameterizedTest
    @MethodSource("lengths")
    void aReadFillsItsRangeAndNothingElse(int length) throws Exception {
        Pair pair = fabric.pair();
        MemoryRegion source = pair.server().random(length + 5, REMOTE_READ);
        MemoryRegion sink = pair.client().zeros(length + 20, READ_SINK);
        RemoteRegion remote = source.remote();

        assertThat(pair.client().queuePair().postRead(1, sink, 3, length, remote.address() + 5, remote.key()))
                .isTrue();

        pair.client().sent(1).assertMoved(Opcode.READ, length);
        assertThat(Bytes.of(sink)).isEqualTo(Bytes.amidZeros(sink.length(), 3, Bytes.of(source, 5, length)));
        Done.assertNone(pair.server().sends());
    }

    @Test
    void aWriteGathersTheLongestListThatTheDeviceAllows() throws Exception {
        int entries = fabric.limit(Limit.GATHER_ENTRIES);
        int piece = LARGE / entries;
        Pair pair = fabric.pair(QueuePairOptions.defaults().withGatherEntries(entries));
        MemoryRegion source = pair.client().random(entries * piece);
        MemoryRegion target = pair.server().zeros(source.length(), REMOTE_WRITE);

        SendBatch batch = pair.client()
                .batch()
                .write(1, target.remote().address(), target.remote().key());
        for (long i = entries - 1L; i >= 0; i--) {
            batch.from(source, i * piece, piece);
        }
        End.post(batch);

        pair.client().sent(1).assertMoved(Opcode.WRITE, source.length());
        pair.client().awaitDelivery();
        assertReversed(target, source, piece);
    }

    @Test
    void aReadScattersOverTheLongestListThatTheDeviceAllows() throws Exception {
        int entries = fabric.limit(Limit.READ_LIST_ENTRIES);
        int piece = LARGE / entries;
        Pair pair = fabric.pair(QueuePairOptions.defaults().withGatherEntries(entries));
        MemoryRegion source = pair.server().random(entries * piece, REMOTE_READ);
        MemoryRegion sink = pair.client().zeros(source.length(), READ_SINK);

        SendBatch batch = pair.client()
                .batch()
                .read(1, source.remote().address(), source.remote().key());
        for (long i = entries - 1L; i >= 0; i--) {
            batch.into(sink, i * piece, piece);
        }
        End.post(batch);

        pair.client().sent(1).assertMoved(Opcode.READ, source.length());
        assertReversed(sink, source, piece);
    }

    private static void assertReversed(MemoryRegion copy, MemoryRegion source, int piece) {
        for (long offset = 0; offset < source.length(); offset += piece) {
            assertThat(Bytes.of(copy, offset, piece))
                    .isEqualTo(Bytes.of(source, source.length() - offset - piece, piece));
        }
    }

    @Test
    void aMessageArrivesAfterTheWritesBeforeIt() throws Exception {
        Pair pair = fabric.pair();
        MemoryRegion source = pair.client().random(LARGE);
        MemoryRegion target = pair.server().zeros(LARGE, REMOTE_WRITE);
        pair.server().receive(1, pair.server().zeros(1, LOCAL_WRITE));

        pair.client().write(2, source, target.remote());
        pair.client().send(3, source, 0, 1);

        pair.server().received(1);
        assertThat(Bytes.of(target)).isEqualTo(Bytes.of(source));
    }

    @Test
    void aThreadThatSeesTheFlagSeesTheDataWrittenBeforeIt() throws Exception {
        Pair pair = fabric.pair();
        MemoryRegion source = pair.client().zeros(LARGE);
        MemoryRegion raised = pair.client().zeros(1);
        MemoryRegion target = pair.server().zeros(LARGE, REMOTE_WRITE);
        MemoryRegion flag = pair.server().zeros(1, REMOTE_WRITE);

        for (int i = 1; i <= 5; i++) {
            byte round = (byte) i;
            raised.memory().fill(round);
            pair.client().write(1, Bytes.fill(source, round), target.remote());
            pair.client().write(2, raised, flag.remote());

            Task.until("the flag is up", () -> (byte) JAVA_BYTE.varHandle().getAcquire(flag.memory(), 0L) == round);
            assertThat(Bytes.of(target)).isEqualTo(Bytes.of(source));
            pair.client().sent(1);
            pair.client().sent(2);
        }
    }

    @Test
    void aFencedSendCarriesWhatTheReadBeforeItFetched() throws Exception {
        Pair pair = fabric.pair();
        MemoryRegion source = pair.server().random(LARGE, REMOTE_READ);
        MemoryRegion inbox = pair.server().zeros(LARGE, LOCAL_WRITE);
        MemoryRegion relay = pair.client().zeros(LARGE, READ_SINK);
        pair.server().receive(1, inbox);

        SendBatch batch = pair.client().batch();
        batch.read(2, source.remote().address(), source.remote().key()).into(relay, 0, LARGE);
        End.post(batch.send(3).from(relay, 0, LARGE).fenced());

        pair.server().received(1);
        assertThat(Bytes.of(inbox)).isEqualTo(Bytes.of(source));
    }

    @Test
    void aFencedWriteDoesNotChangeWhatTheReadBeforeItSees() throws Exception {
        Pair pair = fabric.pair();
        MemoryRegion target = pair.server().random(4 << 20, REMOTE_READ, REMOTE_WRITE);
        MemoryRegion sink = pair.client().zeros(4 << 20, READ_SINK);
        RemoteRegion tail = target.remote().slice(target.length() - 64, 64);
        byte[] before = Bytes.of(target);

        SendBatch batch = pair.client().batch();
        batch.read(1, target.remote().address(), tail.key()).into(sink, 0, sink.length());
        End.post(batch.write(2, tail.address(), tail.key())
                .from(pair.client().zeros(64), 0, 64)
                .fenced());

        pair.client().sent(1);
        pair.client().sent(2);
        pair.client().awaitDelivery();
        assertThat(Bytes.of(sink)).isEqualTo(before);
        assertThat(Bytes.of(target, target.length() - 64, 64)).isEqualTo(new byte[64]);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void readsBeyondTheReadDepthWaitTheirTurn(int depth) throws Exception {
        Pair pair = fabric.pair(QueuePairOptions.defaults().withReadDepths(depth, depth));
        MemoryRegion source = pair.server().random(40 * 9000, REMOTE_READ);
        MemoryRegion sink = pair.client().zeros(source.length(), READ_SINK);

        SendBatch batch = pair.client().batch();
        for (long i = 0; i < 40; i++) {
            batch.read(i, source.remote().address() + i * 9000, source.remote().key())
                    .into(sink, i * 9000, 9000);
        }
        End.post(batch);

        for (int i = 0; i < 40; i++) {
            pair.client().sent(i);
        }
        assertThat(Bytes.of(sink)).isEqualTo(Bytes.of(source));
    }

    @ParameterizedTest
    @ValueSource(ints = {1000, LARGE})
    void aReadOfMemoryBeingRewrittenMayBeTornButSucceeds(int length) throws Exception {
        Pair pair = fabric.pair();
        MemoryRegion source = pair.server().zeros(length, REMOTE_READ);
        MemoryRegion sink = pair.client().zeros(length, READ_SINK);
        AtomicBoolean reading = new AtomicBoolean(true);
        AtomicLong rewrites = new AtomicLong();
        Task<Void> rewriter = fabric.start(() -> {
            while (reading.get()) {
                source.memory().fill((byte) (rewrites.incrementAndGet() % 100));
            }
            return null;
        });

        Task.until("the rewriting has begun", () -> rewrites.get() > 0);
        for (int i = 0; i < 50; i++) {
            sink.memory().fill((byte) -1);
            pair.client().read(i, source.remote(), sink);
            pair.client().sent(i);
            byte[] seen = Bytes.of(sink);
            assertThat(IntStream.range(0, length)
                            .filter(at -> seen[at] < 0 || seen[at] >= 100)
                            .count())
                    .as("bytes that the source never held")
                    .isZero();
        }
        reading.set(false);

        rewriter.result();
        pair.assertWorks();
    }
}
