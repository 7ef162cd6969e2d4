package dev.verbena.verbs.queue;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.Status;
import dev.verbena.verbs.spi.CompletionList;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class SendQueueSlotsTest {
    @Test
    void anUnsignalledRequestKeepsItsSlotUntilALaterCompletionIsPolled() {
        SendQueueSlots slots = new SendQueueSlots(3);
        CompletionRing ring = new CompletionRing(3);
        slots.post();
        slots.post();
        slots.complete();
        report(slots, ring, slots.complete(), Status.SUCCESS);
        assertThat(slots.room()).isEqualTo(1);

        ring.poll(new CompletionList(1));

        assertThat(slots.room()).isEqualTo(3);
    }

    @Test
    void aFlushGivesTheRequestAtFaultItsStatusAndDoesNotCountIt() {
        SendQueueSlots slots = new SendQueueSlots(3);
        slots.post();
        long failed = slots.post();
        slots.post();
        List<Status> statuses = new ArrayList<>();

        int flushed = slots.flush(failed, Status.REM_ACCESS_ERR, (_, status) -> statuses.add(status));

        assertThat(statuses).containsExactly(Status.WR_FLUSH_ERR, Status.REM_ACCESS_ERR, Status.WR_FLUSH_ERR);
        assertThat(flushed).isEqualTo(2);
        assertThat(slots.completed()).isEqualTo(3);
    }

    @Test
    void inAnyOrderOfCallsEachCompletionComesOnceAndFreesTheSlotsUpToItsRequest() {
        for (int seed = 0; seed < 200; seed++) {
            Random random = new Random(seed);
            int depth = random.nextInt(1, 10);
            SendQueueSlots slots = new SendQueueSlots(depth);
            CompletionRing ring = new CompletionRing(depth);
            ArrayDeque<Long> unpolled = new ArrayDeque<>();
            long posted = 0;
            long lastPolled = -1;
            for (int step = 0; step < 200; step++) {
                int choice = random.nextInt(20);
                if (choice < 8 && slots.room() > 0) {
                    assertThat(slots.post()).isEqualTo(posted++);
                } else if (choice < 14 && slots.completed() < posted) {
                    long number = slots.complete();
                    // A queue that is full of unsignalled requests would stay so.
                    if (random.nextBoolean() || slots.room() == 0) {
                        unpolled.add(number);
                        report(slots, ring, number, Status.SUCCESS);
                    }
                } else if (choice == 14) {
                    for (long number = slots.completed(); number < posted; number++) {
                        unpolled.add(number);
                    }
                    slots.flush(Fault.NO_REQUEST, Status.WR_FLUSH_ERR, (n, status) -> report(slots, ring, n, status));
                } else if (choice == 15) {
                    ring.resize(depth + random.nextInt(3));
                } else {
                    CompletionList polled = new CompletionList(random.nextInt(1, 4));
                    ring.poll(polled);
                    for (int index = 0; index < polled.size(); index++) {
                        lastPolled = polled.get(index).id;
                        assertThat(lastPolled).as("seed %d", seed).isEqualTo(unpolled.remove());
                    }
                }
                assertThat(ring.size()).as("seed %d", seed).isEqualTo(unpolled.size());
                assertThat(slots.room()).as("seed %d", seed).isEqualTo(depth - (posted - 1 - lastPolled));
            }
        }
    }

    private static void report(SendQueueSlots slots, CompletionRing ring, long number, Status status) {
        ring.add(null, slots, slots.report()).set(number, Opcode.SEND, status, 0);
    }
}
