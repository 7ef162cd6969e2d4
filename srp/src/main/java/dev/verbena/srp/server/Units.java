package dev.verbena.srp.server;

import dev.verbena.srp.block.BlockDevice;
import dev.verbena.srp.scsi.LogicalUnits;
import dev.verbena.srp.scsi.Nexus;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.support.Addresses;
import dev.verbena.verbs.support.Threads;
import dev.verbena.verbs.support.UnexpectedErrors;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.SortedMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLongArray;

/** The target's logical units, each with the threads that wait for its disk. */
final class Units {
    private static final long ERROR_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final LogicalUnits scsi;
    private final Reporter reporter;
    private final List<Workers> workers;
    private final AtomicLongArray quietUntil;
    private final long epoch = System.nanoTime();

    Units(SortedMap<Integer, BlockDevice> disks, Reporter reporter) {
        this.reporter = reporter;
        scsi = new LogicalUnits(disks);
        workers = disks.entrySet().stream()
                .map(disk -> new Workers(disk.getKey(), disk.getValue().mayBlock()))
                .toList();
        quietUntil = new AtomicLongArray(disks.size());
    }

    Nexus newNexus() {
        return scsi.newNexus();
    }

    /** Or -1, if there is no such unit. */
    int indexOf(long lun) {
        return scsi.indexOf(lun);
    }

    /** The LUN of the unit with this index. They differ where the LUNs have gaps. */
    int numberOf(int unit) {
        return scsi.numberOf(unit);
    }

    void reset(int unit) {
        scsi.reset(unit);
    }

    Workers workers(int unit) {
        return workers.get(unit);
    }

    void tellError(int unit, InetSocketAddress initiator, Throwable error) {
        long now = System.nanoTime() - epoch;
        long until = quietUntil.get(unit);
        if (now >= until && quietUntil.compareAndSet(unit, until, now + ERROR_PAUSE_NANOS)) {
            String text = "met an error on LUN " + numberOf(unit) + ": " + error;
            // The caller has a channel's lock, and the observer may call the target.
            Runnable tell = () -> reporter.tell(TargetEvent.Kind.DISK_ERROR, initiator, text);
            try {
                Threads.start(Thread.ofVirtual().name("verbena-srp-error").unstarted(tell));
            } catch (RdmaException noThread) {
                UnexpectedErrors.log(Addresses.format(initiator) + " " + text, error);
            }
        }
    }

    void close() {
        workers.forEach(Workers::close);
    }
}
