package dev.verbena.soft.memory;

import dev.verbena.verbs.spi.WorkRequest;

/** The R_Keys that one queue pair's peer may use. */
public interface RemoteKeys {
    /** Checks a peer's key, range and right, and makes that range the only entry of {@code target}. */
    void resolve(int key, long address, long length, int right, WorkRequest target) throws AccessViolation;

    /** Invalidates a memory window for a peer's Send with Invalidate. */
    void invalidate(int key) throws AccessViolation;
}
