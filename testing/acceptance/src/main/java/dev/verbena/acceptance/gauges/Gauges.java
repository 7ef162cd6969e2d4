package dev.verbena.acceptance.gauges;

import com.sun.management.ThreadMXBean;
import com.sun.management.UnixOperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import javax.management.JMException;
import javax.management.ObjectName;

/** What a JVM can measure of itself. It needs {@code -XX:NativeMemoryTracking=summary}. */
public final class Gauges {
    public static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    // Arenas and direct buffers are both tracked under this heading.
    private static final Pattern NATIVE = Pattern.compile("Other \\(reserved=\\d+, committed=(\\d+)");

    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private Gauges() {}

    public static void report(String name, Number value) {
        System.out.println(name + " = " + value);
    }

    /** The live heap, and the native memory that Java code has allocated. */
    public static long memoryBytes() throws JMException, InterruptedException {
        long last = Long.MAX_VALUE;
        // A collected direct buffer is freed a little later, by another thread.
        for (long now = collectAndCount(); now < last; now = collectAndCount()) {
            last = now;
            Thread.sleep(20);
        }
        return last;
    }

    private static long collectAndCount() throws JMException {
        System.gc();
        long heap = ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getCollectionUsage() != null)
                .mapToLong(pool -> pool.getCollectionUsage().getUsed())
                .sum();
        return heap + nativeBytes(diagnosticCommand("vmNativeMemory", "summary", "scale=1"));
    }

    /** What one of {@code jcmd}'s commands prints for this JVM. The name is that of the MBean's operation. */
    public static String diagnosticCommand(String name, String... arguments) throws JMException {
        return (String) ManagementFactory.getPlatformMBeanServer()
                .invoke(
                        new ObjectName("com.sun.management:type=DiagnosticCommand"),
                        name,
                        new Object[] {arguments},
                        new String[] {String[].class.getName()});
    }

    /** The native memory that Java code has allocated, from any JVM's {@code VM.native_memory summary scale=1}. */
    public static long nativeBytes(String summary) {
        Matcher other = NATIVE.matcher(summary);
        if (!other.find()) {
            throw new IllegalStateException("No figure for native memory in: " + summary);
        }
        return Long.parseLong(other.group(1));
    }

    public static long descriptors() {
        return ((UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getOpenFileDescriptorCount();
    }

    public static Set<Long> threadIds() {
        return LongStream.of(THREADS.getAllThreadIds()).boxed().collect(Collectors.toCollection(HashSet::new));
    }

    /** Reads a gauge once it is down to a level, or when the wait for that is over. */
    public static long settled(LongSupplier gauge, long level) throws InterruptedException {
        return settled(gauge, level, PATIENCE, Duration.ofMillis(10));
    }

    /** The same for a gauge that is slow to fall, or costly to read. */
    public static long settled(LongSupplier gauge, long level, Duration patience, Duration interval)
            throws InterruptedException {
        long deadline = System.nanoTime() + patience.toNanos();
        long reading = gauge.getAsLong();
        while (reading > level && deadline - System.nanoTime() > 0) {
            Thread.sleep(interval);
            reading = gauge.getAsLong();
        }
        return reading;
    }
}
