package dev.verbena.ibverbs.event;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.Failure;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class DeadlinesTest {
    private static final class Handler implements EventHandler {
        @Override
        public void onFailure(Failure failure) {
            throw new AssertionError(failure);
        }
    }

    private final Deadlines deadlines = new Deadlines();
    private final EventHandler first = new Handler();
    private final EventHandler second = new Handler();
    private final List<EventHandler> ran = new ArrayList<>();

    @Test
    void aDeadlineRunsOnceAndNotBeforeItsTime() {
        deadlines.set(first, 1_000_000);
        deadlines.set(second, 2_500_000);

        deadlines.runDue(1_000_000, ran::add);
        deadlines.runDue(1_000_000, ran::add);

        assertThat(ran).containsExactly(first);
        assertThat(deadlines.millisToNext(1_000_000)).isEqualTo(2);
    }

    @Test
    void aDeadlineThatAnEarlierActionCancelsDoesNotRun() {
        deadlines.set(first, 1);
        deadlines.set(second, 1);

        deadlines.runDue(1, handler -> {
            ran.add(handler);
            deadlines.cancel(first);
            deadlines.cancel(second);
        });

        assertThat(ran).hasSize(1);
        assertThat(deadlines.millisToNext(1)).isEqualTo(-1);
    }
}
