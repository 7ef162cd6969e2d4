package dev.verbena.ibverbs.memory;

/** Something through which a region's memory could still be reached once its key is gone. */
public interface RegionUser {
    /** Returns once that is no longer so. It is called with no lock held but the device's, and may block. */
    void onRegionClosing(IbvMemoryRegion region);
}
