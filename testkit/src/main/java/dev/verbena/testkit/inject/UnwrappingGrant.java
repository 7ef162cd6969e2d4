package dev.verbena.testkit.inject;

import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.spi.GrantHandle;
import dev.verbena.verbs.spi.RegionHandle;

/** A memory window that takes decorated regions. */
record UnwrappingGrant(GrantHandle real) implements GrantHandle {
    @Override
    public int nextKey(RegionHandle region, long offset, long length, int rights) throws RdmaException {
        return real.nextKey(CheckedRegion.unwrap(region), offset, length, rights);
    }

    @Override
    public void close() {
        real.close();
    }
}
