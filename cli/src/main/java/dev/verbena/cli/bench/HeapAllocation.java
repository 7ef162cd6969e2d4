package dev.verbena.cli.bench;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;

/** Counts what the process allocates on the heap. */
public final class HeapAllocation {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    private HeapAllocation() {}

    /** Since the JVM started, on all its threads. */
    public static long bytesSoFar() {
        return THREADS.getTotalThreadAllocatedBytes();
    }
}
