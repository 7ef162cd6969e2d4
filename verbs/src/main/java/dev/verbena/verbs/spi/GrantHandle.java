package dev.verbena.verbs.spi;

import dev.verbena.verbs.RdmaException;

/** A window that can be opened onto part of a region, again and again. */
public interface GrantHandle {
    /** The key that the window will have once a request that opens it with these arguments has run. */
    int nextKey(RegionHandle region, long offset, long length, int rights) throws RdmaException;

    void close();
}
