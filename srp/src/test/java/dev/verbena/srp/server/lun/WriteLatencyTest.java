package dev.verbena.srp.server.lun;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class WriteLatencyTest {
    private static final long CACHED = 2_000;
    private static final long MINUTE = 60_000_000_000L;

    private final WriteLatency latency = new WriteLatency();

    private void record(int writes, long nanos) {
        for (int write = 0; write < writes; write++) {
            latency.record(nanos);
        }
    }

    @Test
    void aDiskIsNotQuickUntilItHasShownIt() {
        assertThat(latency.isQuick()).isFalse();
        record(1, CACHED);
        assertThat(latency.isQuick()).isTrue();
    }

    @Test
    void oneStallAmongManyQuickWritesChangesNothing() {
        record(1000, CACHED);
        record(1, MINUTE);
        assertThat(latency.isQuick()).isTrue();
    }

    @Test
    void aFewSlowWritesOutweighAnyHistory() {
        record(1_000_000, CACHED);
        record(5, MINUTE);
        assertThat(latency.isQuick()).isFalse();
    }

    @Test
    void aHundredQuickWritesOutweighAnyHistory() {
        record(1000, MINUTE);
        record(100, CACHED);
        assertThat(latency.isQuick()).isTrue();
    }

    @Test
    void aDiskThatStallsOnEveryTenthWriteIsNeverQuick() {
        for (int round = 0; round < 100; round++) {
            record(1, 5_000_000);
            record(9, CACHED);
            assertThat(latency.isQuick()).isFalse();
        }
    }
}
