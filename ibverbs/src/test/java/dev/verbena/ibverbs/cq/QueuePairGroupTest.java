package dev.verbena.ibverbs.cq;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.Failure;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class QueuePairGroupTest {
    private final QueuePairGroup group = new QueuePairGroup();

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void itFindsWhatAMapWouldAndRetiresAQueuePairWhoseNumberIsReused(int seed) {
        Random random = new Random(seed);
        Map<Integer, AttachedQueuePair> model = new HashMap<>();
        for (int step = 0; step < 20_000; step++) {
            int number = random.nextInt(500) << (8 * random.nextInt(2));
            if (random.nextInt(3) == 0) {
                group.remove(number);
                model.remove(number);
            } else {
                model.put(number, new Member(number));
                group.add(model.get(number));
            }
            int other = random.nextInt(500);
            assertThat(group.find(other)).isSameAs(model.get(other));
        }

        assertThat(group.queuePairs()).containsExactlyInAnyOrderElementsOf(model.values());
    }

    private final class Member implements AttachedQueuePair {
        private final int number;

        Member(int number) {
            this.number = number;
        }

        @Override
        public int number() {
            return number;
        }

        @Override
        public boolean uses(IbvCompletionQueue queue) {
            return false;
        }

        @Override
        public void onWorkCompletion(long wc) {}

        @Override
        public void fail(Failure reason) {}

        @Override
        public void onDestroyed() {
            group.remove(number);
        }
    }
}
