package dev.verbena.verbs.progress;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class YieldPolicyTest {
    private static final long TIME_SLICE = 3_000_000;

    private final YieldPolicy policy = new YieldPolicy();
    private long now = System.nanoTime();

    @Test
    void yieldingEndsByItselfSoThatAPlainSpinIsTriedAgain() {
        assertThat(policy.isYielding()).isFalse();
        assertThat(policy.start(now)).isTrue();

        for (int i = 0; i < 1000; i++) {
            policy.onAnswered();
        }

        assertThat(policy.isYielding()).isFalse();
    }

    @Test
    void slowYieldsThatAreFarApartChangeNothing() {
        assertThat(policy.start(now)).isTrue();

        for (int i = 0; i < 100; i++) {
            yieldFor(i % 10 == 0 ? TIME_SLICE : 5_000);
        }

        assertThat(policy.isYielding()).isTrue();
    }

    @Test
    void twoSlowYieldsInARowSuspendYieldingForAWhile() {
        assertThat(policy.start(now)).isTrue();

        yieldFor(TIME_SLICE);
        yieldFor(TIME_SLICE);

        assertThat(policy.isYielding()).isFalse();
        assertThat(policy.start(now + TIME_SLICE)).isFalse();
        assertThat(policy.start(now + 100 * TIME_SLICE)).isTrue();
    }

    private void yieldFor(long nanos) {
        policy.onYielded(now, now + nanos);
        now += nanos;
    }
}
