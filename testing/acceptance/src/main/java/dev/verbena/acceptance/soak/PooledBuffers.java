package dev.verbena.acceptance.soak;

import dev.verbena.acceptance.gauges.Gauges;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.management.JMException;

/**
 * The large transmit buffers that this JVM's progress groups keep for reuse. A group takes each when it first needs it,
 * which may be in any round. They are counted, because enough slack for those of every group would hide a leak.
 */
final class PooledBuffers {
    private static final int KEPT_BY_A_GROUP = 2;
    private static final long BUFFER_BYTES = 17 * (64L << 10);
    private static final Pattern INSTANCES = Pattern.compile("(\\d+) +\\d+ +\\S+\\.ddp\\.TxBuffer\\s");

    private PooledBuffers() {}

    /** Any buffers beyond what the groups may keep are a leak, and are left out of this. */
    static long bytes() throws JMException {
        long groups = Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("verbena-progress-"))
                .count();
        Matcher live = INSTANCES.matcher(Gauges.diagnosticCommand("gcClassHistogram"));
        return live.find() ? Math.min(Long.parseLong(live.group(1)), groups * KEPT_BY_A_GROUP) * BUFFER_BYTES : 0;
    }
}
