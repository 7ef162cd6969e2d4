package dev.verbena.ibverbs.memory;

import java.util.HashSet;
import java.util.Set;

/**
 * The regions that will tell one user when they close, so that closing a region visits only its own users. The user's
 * lock guards it.
 */
public final class UsedRegions {
    private final RegionUser user;
    private final Set<IbvMemoryRegion> regions = new HashSet<>();

    public UsedRegions(RegionUser user) {
        this.user = user;
    }

    /** Returns false if the region is closed. It allocates only at the first use of a region. */
    public boolean add(IbvMemoryRegion region) {
        if (!regions.contains(region) && region.addUser(user)) {
            regions.add(region);
        }
        return region.isOpen();
    }

    public void remove(IbvMemoryRegion closing) {
        regions.remove(closing);
    }

    public void clear() {
        regions.forEach(region -> region.removeUser(user));
        regions.clear();
    }
}
