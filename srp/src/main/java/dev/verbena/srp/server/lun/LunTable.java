package dev.verbena.srp.server.lun;

import dev.verbena.srp.block.BlockDevice;
import dev.verbena.srp.scsi.LogicalUnits;
import dev.verbena.srp.scsi.Nexus;
import dev.verbena.srp.server.event.TargetEventSink;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.support.Addresses;
import dev.verbena.verbs.support.Threads;
import dev.verbena.verbs.support.UnexpectedErrors;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.SortedMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLongArray;

/**
 * The target's logical units, each with its {@link LunWorkers}. They are addressed by index, in the order of their
 * LUNs.
 */
public final class LunTable {
    private static final long ERROR_REPORT_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final LogicalUnits logicalUnits;
    private final TargetEventSink events;
    private final List<LunWorkers> workers;
    private final AtomicLongArray nextReportAt;
    private final long epoch = System.nanoTime();

    public LunTable(SortedMap<Integer, BlockDevice> disks, TargetEventSink events) {
        this.events = events;
        logicalUnits = new LogicalUnits(disks);
        workers = disks.entrySet().stream()
                .map(disk -> new LunWorkers(disk.getKey(), disk.getValue().mayBlock()))
                .toList();
        nextReportAt = new AtomicLongArray(disks.size());
    }

    public Nexus newNexus() {
        return logicalUnits.newNexus();
    }

    /** The index of the logical unit with this eight-byte LUN, or -1 if there is none. */
    public int indexOf(long lun) {
        return logicalUnits.indexOf(lun);
    }

    /** The LUN of the unit with this index. They differ where the LUNs have gaps. */
    public int numberOf(int lunIndex) {
        return logicalUnits.numberOf(lunIndex);
    }

    public void reset(int lunIndex) {
        logicalUnits.reset(lunIndex);
    }

    public LunWorkers workers(int lunIndex) {
        return workers.get(lunIndex);
    }

    public void reportDiskError(int lunIndex, InetSocketAddress initiator, Throwable error) {
        long now = System.nanoTime() - epoch;
        long until = nextReportAt.get(lunIndex);
        if (now >= until && nextReportAt.compareAndSet(lunIndex, until, now + ERROR_REPORT_INTERVAL_NANOS)) {
            String text = "met an error on LUN " + numberOf(lunIndex) + ": " + error;
            // Report on another thread, because the caller holds a channel's lock and the observer may call the target.
            Runnable report = () -> events.onDiskError(initiator, text);
            try {
                Threads.start(Thread.ofVirtual().name("verbena-srp-error").unstarted(report));
            } catch (RdmaException noThread) {
                UnexpectedErrors.log(Addresses.format(initiator) + " " + text, error);
            }
        }
    }

    public void close() {
        workers.forEach(LunWorkers::close);
    }
}
