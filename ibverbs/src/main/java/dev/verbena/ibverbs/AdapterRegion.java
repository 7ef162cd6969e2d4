package dev.verbena.ibverbs;

import dev.verbena.verbs.spi.RegionHandle;
import java.lang.foreign.MemorySegment;

/** Registered memory. */
final class AdapterRegion implements RegionHandle {
    /** Valid while a group's lock is held, if the region was {@linkplain #isOpen open} under that lock. */
    final long mr;

    final long address;
    final int localKey;

    /** Also keeps memory of an automatic arena from being freed. */
    final MemorySegment memory;

    private final AdapterDevice device;
    private final int remoteKey;
    private volatile boolean open = true;

    AdapterRegion(AdapterDevice device, long mr, MemorySegment memory) {
        this.device = device;
        this.mr = mr;
        this.memory = memory;
        address = memory.address();
        localKey = Verbs.Mr.LKEY.getInt(mr);
        remoteKey = Verbs.Mr.RKEY.getInt(mr);
    }

    boolean isOpen() {
        return open;
    }

    @Override
    public long remoteAddress() {
        return address;
    }

    @Override
    public int remoteKey() {
        return remoteKey;
    }

    @Override
    public void close() {
        open = false;
        device.forEachQueuePair(queuePair -> queuePair.withdraw(this));
        Library.VERBS.call("ibv_dereg_mr", mr);
    }
}
