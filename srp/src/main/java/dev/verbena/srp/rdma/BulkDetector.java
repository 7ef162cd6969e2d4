package dev.verbena.srp.rdma;

/**
 * Tells whether a channel is in a bulk transfer, in which a wait may spin for longer. The peer then takes more than a
 * short spin over each batch, and a sleep between two batches would cost two hand-offs. A slow disk ends small commands
 * one at a time, and so causes no such spinning.
 */
public final class BulkDetector {
    /** The information units in one poll that make a batch. */
    private static final int MIN_BATCH = 8;

    private static final int MIN_LARGE_BYTES = 256 << 10;

    /** How many polls with small, lone units end a bulk transfer. */
    private static final int QUIET_POLLS = 16;

    private int units;
    private int pollsLeft;

    /** An information unit has arrived, for a command with this much data. */
    public void onUnit(long dataBytes) {
        units += dataBytes >= MIN_LARGE_BYTES ? MIN_BATCH : 1;
    }

    /** All the completions of one poll have been handled. */
    public void onPollHandled() {
        if (units >= MIN_BATCH) {
            pollsLeft = QUIET_POLLS;
        } else if (units > 0 && pollsLeft > 0) {
            pollsLeft--;
        }
        units = 0;
    }

    public boolean isBulk() {
        return pollsLeft > 0;
    }
}
