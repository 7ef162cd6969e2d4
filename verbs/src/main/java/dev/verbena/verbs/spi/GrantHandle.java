package dev.verbena.verbs.spi;

import dev.verbena.verbs.RdmaException;

/** A memory window, which can be bound and invalidated many times. */
public interface GrantHandle {
    /** The rkey that the window will have once a bind request with these arguments has run. */
    int nextKey(RegionHandle region, long offset, long length, int rights) throws RdmaException;

    void close();
}
