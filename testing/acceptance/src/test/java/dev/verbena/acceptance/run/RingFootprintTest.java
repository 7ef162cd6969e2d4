package dev.verbena.acceptance.run;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.verbena.soft.ib.IbSendWr;
import dev.verbena.soft.ib.IbWc;
import dev.verbena.uverbs.abi.RdmaUserRxe.QueueBuf;
import dev.verbena.uverbs.verbs.ring.CompletionRing;
import dev.verbena.uverbs.verbs.ring.RingFile;
import dev.verbena.uverbs.verbs.ring.SendRing;
import java.lang.management.ManagementFactory;
import org.junit.jupiter.api.Test;

@NativeTest
class RingFootprintTest {
    private static final int ROUNDS = 20_000;

    @Test
    void aRequestGoesFromItsRingToACompletionWithNoAllocation() throws Exception {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        try (RingFile file = new RingFile(0)) {
            // The first ring is at the start of the file.
            SendRing requests = new SendRing(file, 1, 1, null);
            CompletionRing completions = new CompletionRing(file, 2 * ROUNDS, true);
            IbSendWr request = new IbSendWr(1, requests.maxInline());
            IbWc completion = new IbWc();
            long before = 0;
            int completed = 0;
            for (int round = -ROUNDS; round < ROUNDS; round++) {
                before = round == 0 ? threads.getCurrentThreadAllocatedBytes() : before;
                QueueBuf.PRODUCER_INDEX.set(file.memory(), (round + 1) & 1);
                completed += requests.take(request) && completions.add(completion) ? 1 : 0;
                requests.retire(1);
            }

            assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(ROUNDS);
            assertThat(completed).isEqualTo(2 * ROUNDS);
        }
    }
}
