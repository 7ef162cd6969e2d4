package dev.verbena.acceptance.soak;

import dev.verbena.acceptance.gauges.Gauges;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.management.JMException;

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
    static long bytes() throws JMException {
        long groups = Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("verbena-progress-"))
                .count();
        String histogram = Gauges.diagnosticCommand("gcClassHistogram");
        long buffers = Math.min(instances(histogram, ".ddp.TxBuffer"), groups * BUFFERS_OF_A_GROUP);
        long entries = Math.min(instances(histogram, ".MadDemux$TimeWaitKey"), TIME_WAIT_ENTRIES);
        return buffers * BUFFER_BYTES + entries * TIME_WAIT_BYTES;
    }

    private static long instances(String histogram, String endOfName) {
        String row = "(\\d+) +\\d+ +\\S+" + Pattern.quote(endOfName) + "\\s";
        Matcher count = Pattern.compile(row).matcher(histogram);
        return count.find() ? Long.parseLong(count.group(1)) : 0;
    }
}
