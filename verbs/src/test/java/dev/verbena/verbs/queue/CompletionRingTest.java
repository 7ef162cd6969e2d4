package dev.verbena.verbs.queue;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.Status;
import dev.verbena.verbs.spi.CompletionList;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CompletionRingTest {
    private final CompletionRing ring = new CompletionRing(3);
    private final List<Long> freed = new ArrayList<>();

    @Test
    void aPollTakesWhatFitsAndFreesOnlyThoseSlots() {
        add(1, 2, 3);
        assertThat(ring.isFull()).isTrue();

        assertThat(poll(2)).containsExactly(1L, 2L);

        assertThat(freed).containsExactly(1L, 2L);
        assertThat(ring.size()).isEqualTo(1);
    }

    @Test
    void resizingARingThatHasWrappedKeepsTheOrder() {
        add(1, 2, 3);
        poll(2);
        add(4, 5);

        ring.resize(4);
        add(6);

        assertThat(poll(8)).containsExactly(3L, 4L, 5L, 6L);
    }

    @Test
    void itRefusesToShrinkBelowWhatItHolds() {
        add(1, 2);

        assertThatIllegalArgumentException()
                .isThrownBy(() -> ring.resize(1))
                .withMessage("capacity is 1, but the queue holds 2 completions");

        assertThat(poll(8)).containsExactly(1L, 2L);
    }

    @Test
    void clearingFreesEverySlot() {
        add(1, 2);

        ring.clear();

        assertThat(freed).containsExactly(1L, 2L);
        assertThat(poll(1)).isEmpty();
    }

    private void add(long... ids) {
        for (long id : ids) {
            ring.add(null, _ -> freed.add(id), 1).set(id, Opcode.RECEIVE, Status.SUCCESS, 0);
        }
    }

    private List<Long> poll(int most) {
        CompletionList into = new CompletionList(most);
        ring.poll(into);
        return IntStream.range(0, into.size()).mapToObj(at -> into.get(at).id).toList();
    }
}
