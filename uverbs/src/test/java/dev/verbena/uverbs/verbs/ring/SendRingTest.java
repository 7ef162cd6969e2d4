package dev.verbena.uverbs.verbs.ring;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.soft.ib.IbSendWr;
import dev.verbena.uverbs.abi.RdmaUserRxe.QueueBuf;
import dev.verbena.uverbs.abi.RdmaUserRxe.SendWqe;
import dev.verbena.uverbs.linux.ErrnoException;
import java.lang.foreign.MemorySegment;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(OS.LINUX)
class SendRingTest {
    private static final int MAX_SGE = 2;

    private final RingFile file = new RingFile(0);
    private final SendRing ring = new SendRing(file, 5, MAX_SGE, null);
    private final MemorySegment memory = file.memory();
    private int producer;

    SendRingTest() throws ErrnoException {}

    @AfterEach
    void close() {
        file.close();
    }

    /** Posts as rxe's provider does. Returns false if the ring is full. */
    private boolean post(long id, long sges, long length) {
        int next = (producer + 1) & QueueBuf.INDEX_MASK.getInt(memory);
        if (next == QueueBuf.CONSUMER_INDEX.getInt(memory)) {
            return false;
        }
        long at = QueueBuf.STRUCT.size() + ((long) producer << QueueBuf.LOG2_ELEM_SIZE.getInt(memory));
        SendWqe.WR_ID.set(memory, at, id);
        SendWqe.NUM_SGE.set(memory, at, sges);
        SendWqe.LENGTH.set(memory, at, length);
        producer = next;
        QueueBuf.PRODUCER_INDEX.set(memory, producer);
        return true;
    }

    private @Nullable IbSendWr take() {
        IbSendWr request = new IbSendWr(MAX_SGE, ring.maxInline());
        return ring.take(request) ? request : null;
    }

    @Test
    void requestsComeInOrderAndKeepTheirSlotsUntilTheyAreRetired() {
        SplittableRandom random = new SplittableRandom(1);
        long posted = 0;
        long taken = 0;
        long retired = 0;
        for (int step = 0; step < 10_000; step++) {
            int action = random.nextInt(3);
            if (action == 0) {
                boolean hasRoom = posted - retired < ring.capacity();
                assertThat(post(posted, 1, 0)).isEqualTo(hasRoom);
                posted += hasRoom ? 1 : 0;
            } else if (action == 1 && taken < posted) {
                assertThat(take()).extracting("wrId", "malformed").containsExactly(taken++, null);
            } else if (action == 1) {
                assertThat(take()).isNull();
            } else if (retired < taken) {
                ring.retire(1);
                retired++;
            }
        }
    }

    @Test
    void aLengthWithNoEntriesIsInlineData() {
        post(1, 0, ring.maxInline());

        assertThat(take()).extracting("sendFlags", "inlineLength").containsExactly(IbSendWr.INLINE, ring.maxInline());
    }

    @Test
    void moreEntriesOrInlineDataThanASlotHoldsAreMalformed() {
        post(1, MAX_SGE + 1, 0);
        post(2, -1, 0);
        post(3, 0, ring.maxInline() + 1);

        assertThat(take()).extracting("malformed").asString().contains("entries");
        assertThat(take()).extracting("malformed").asString().contains("entries");
        assertThat(take()).extracting("malformed").asString().contains("inline data");
    }

    @Test
    void aProducerIndexOutOfRangeOrMovedBackIsOneMalformedRequest() {
        post(1, 0, 0);
        take();
        for (int index : new int[] {ring.capacity() + 1, -1, 0}) {
            QueueBuf.PRODUCER_INDEX.set(memory, index);

            assertThat(take()).extracting("malformed").asString().contains("producer index");
            assertThat(take()).isNull();
        }
    }

    @Test
    void noContentsMakeItThrowOrGiveMoreRequestsThanItHasSlots() {
        SplittableRandom random = new SplittableRandom(2);
        for (int round = 0; round < 500; round++) {
            for (int word = 0; word < 1200; word++) {
                memory.setAtIndex(JAVA_INT, word, random.nextInt(4) == 0 ? random.nextInt() : random.nextInt(10));
            }
            int taken = 0;
            while (take() != null) {
                assertThat(++taken).isLessThanOrEqualTo(ring.capacity());
            }
            ring.retire(taken);
        }
    }
}
