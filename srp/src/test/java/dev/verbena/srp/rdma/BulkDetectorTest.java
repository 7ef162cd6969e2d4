package dev.verbena.srp.rdma;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class BulkDetectorTest {
    private final BulkDetector detector = new BulkDetector();

    private void poll(int polls, int units, long bytes) {
        for (int poll = 0; poll < polls; poll++) {
            for (int unit = 0; unit < units; unit++) {
                detector.onUnit(bytes);
            }
            detector.onPollHandled();
        }
    }

    @Test
    void smallCommandsThatEndOneAtATimeAreNoBulkTransfer() {
        poll(1000, 1, 4096);
        assertThat(detector.isBulk()).isFalse();
    }

    @Test
    void oneLargeCommandBeginsABulkTransfer() {
        poll(1, 1, 1 << 20);
        assertThat(detector.isBulk()).isTrue();
    }

    @Test
    void aBatchBeginsABulkTransferThatOnlyARunOfLoneCommandsEnds() {
        poll(1, 16, 4096);
        poll(100, 0, 0);
        poll(2, 1, 4096);
        assertThat(detector.isBulk()).isTrue();

        poll(16, 1, 4096);
        assertThat(detector.isBulk()).isFalse();
    }
}
