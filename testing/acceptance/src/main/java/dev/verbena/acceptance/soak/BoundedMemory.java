package dev.verbena.acceptance.soak;

/**
 * What this JVM keeps on purpose, and may take in any round: each progress group's large transmit buffers, and RoCE's
 * records of ended connections. They are counted, because enough slack for all of them would hide a leak.
 */
final class BoundedMemory {
    private static final int BUFFERS_OF_A_GROUP = 2;
    private static final long BUFFER_BYTES = 17 * (64L << 10);

    /** One RoCE port is at our address, and the socket channels' callers have another. */
    private static final int TIME_WAIT_ENTRIES = 2 * 4096;

    /** A MAD, with its views, key and place in the table. */
    private static final long TIME_WAIT_BYTES = 480;

    private BoundedMemory() {}

    /** Whatever exceeds the bounds is a leak, and is left out of this. */
    static long bytes() {
        long groups = Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("verbena-progress-"))
                .count();
        ClassHistogram histogram = ClassHistogram.take();
        long buffers =
                Math.min(histogram.instances("dev.verbena.soft.iwarp.ddp.TxBuffer"), groups * BUFFERS_OF_A_GROUP);
        long entries =
                Math.min(histogram.instances("dev.verbena.soft.roce.port.MadDemux$TimeWaitKey"), TIME_WAIT_ENTRIES);
        return buffers * BUFFER_BYTES + entries * TIME_WAIT_BYTES;
    }
}
