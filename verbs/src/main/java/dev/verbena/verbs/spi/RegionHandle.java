package dev.verbena.verbs.spi;

/** Registered memory. */
public interface RegionHandle {
    long remoteAddress();

    int remoteKey();

    /** Returns only when the device can no longer reach the memory. */
    void close();
}
