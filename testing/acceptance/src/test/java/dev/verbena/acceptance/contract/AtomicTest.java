package dev.verbena.acceptance.contract;

import static dev.verbena.verbs.Access.LOCAL_WRITE;
import static dev.verbena.verbs.Access.REMOTE_ATOMIC;
import static dev.verbena.verbs.Access.REMOTE_READ;
import static dev.verbena.verbs.Access.REMOTE_WRITE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.verbena.verbs.Capability;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.SendBatch;
import dev.verbena.verbs.Status;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class AtomicTest extends Contract {
    private static final long START = 0x0102_0304_FFFF_FFFFL;

    private Pair pair;
    private End client;
    private MemoryRegion words;
    private MemoryRegion old;
    private long address;
    private int key;

    @BeforeEach
    void connect() throws Exception {
        fabric.assume(Capability.ATOMICS);
        pair = fabric.pair();
        client = pair.client();
        old = client.zeros(24, LOCAL_WRITE);
        words = pair.server().zeros(24, REMOTE_ATOMIC);
        words.memory().setAtIndex(JAVA_LONG, 1, START);
        address = words.remote().address() + 8;
        key = words.remote().key();
    }

    @Test
    void aFetchAddGivesTheOldValueAndChangesOneWord() throws Exception {
        SendBatch batch = client.batch();
        batch.fetchAdd(1, address, key, 1).into(old, 0, 8);
        End.post(batch.fetchAdd(2, address, key, -5).into(old, 8, 8));

        client.sent(1).assertMoved(Opcode.FETCH_ADD, 8);
        client.sent(2);
        assertThat(longsOf(old)).containsExactly(START, START + 1, 0);
        assertThat(longsOf(words)).containsExactly(0, START - 4, 0);
    }

    @Test
    void aCompareSwapReplacesOnlyTheExpectedValue() throws Exception {
        SendBatch batch = client.batch();
        batch.compareSwap(1, address, key, START + 1, 7).into(old, 0, 8);
        batch.compareSwap(2, address, key, START, Long.MIN_VALUE + 9).into(old, 8, 8);
        End.post(batch.compareSwap(3, address, key, START, 11).into(old, 16, 8));

        for (int id = 1; id <= 3; id++) {
            client.sent(id).assertMoved(Opcode.COMPARE_SWAP, 8);
        }
        assertThat(longsOf(old)).containsExactly(START, START, Long.MIN_VALUE + 9);
        assertThat(longsOf(words)).containsExactly(0, Long.MIN_VALUE + 9, 0);
    }

    @Test
    void connectionsThatAddAtOnceEachDrawDifferentValues() throws Exception {
        List<Task<long[]>> drawers = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            End end = fabric.pair().client();
            drawers.add(fabric.start(() -> draw(end, 50)));
        }

        List<Long> drawn = new ArrayList<>();
        for (Task<long[]> drawer : drawers) {
            LongStream.of(drawer.result()).forEach(value -> drawn.add(value - START));
        }
        assertThat(drawn.stream().sorted().toList()).isEqualTo(Done.ids(150));
        assertThat(longsOf(words)).containsExactly(0, START + 150, 0);
    }

    private long[] draw(End end, int count) throws Exception {
        MemoryRegion values = end.zeros(8L * count, LOCAL_WRITE);
        SendBatch batch = end.batch();
        for (long id = 0; id < count; id++) {
            batch.fetchAdd(id, address, key, 1).into(values, 8 * id, 8);
        }
        End.post(batch);
        assertThat(Done.next(end.sends(), count)).extracting(Done::status).containsOnly(Status.SUCCESS);
        return longsOf(values);
    }

    @Test
    void theRightToWriteDoesNotAllowIt() throws Exception {
        MemoryRegion plain = pair.server().zeros(8, REMOTE_READ, REMOTE_WRITE);

        End.post(client.batch()
                .fetchAdd(1, plain.remote().address(), plain.remote().key(), 1)
                .into(old, 0, 8));

        Done.next(client.sends()).assertIs(1, Status.REM_ACCESS_ERR).assertMoved(Opcode.FETCH_ADD, 0);
        client.assertEnds(Cause.BAD_REMOTE_BUFFER);
        assertThat(longsOf(plain)).containsExactly(0);
    }

    @Test
    void itNeedsAnAlignedAddressAndOneBufferOfEightBytes() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> client.batch().fetchAdd(1, address + 4, key, 1))
                .withMessageContaining("remoteAddress");
        assertThatIllegalStateException()
                .isThrownBy(client.batch().fetchAdd(1, address, key, 1)::post)
                .withMessageContaining("8 bytes");
        assertThatIllegalStateException()
                .isThrownBy(client.batch().compareSwap(1, address, key, 0, 1).into(old, 0, 4)::post)
                .withMessageContaining("8 bytes");
    }

    private static long[] longsOf(MemoryRegion region) {
        return region.memory().toArray(JAVA_LONG);
    }
}
