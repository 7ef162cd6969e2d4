package dev.verbena.testkit.inject;

import dev.verbena.verbs.spi.RegionHandle;

/** A region that strict mode checks for outstanding requests when it closes. */
final class CheckedRegion implements RegionHandle {
    private final RegionHandle real;
    private final FaultInjector injector;

    CheckedRegion(RegionHandle real, FaultInjector injector) {
        this.real = real;
        this.injector = injector;
    }

    static RegionHandle unwrap(RegionHandle region) {
        return ((CheckedRegion) region).real;
    }

    @Override
    public void close() {
        injector.beforeRegionCloses(real);
        real.close();
    }

    @Override
    public long remoteAddress() {
        return real.remoteAddress();
    }

    @Override
    public int remoteKey() {
        return real.remoteKey();
    }

    @Override
    public String toString() {
        return real.toString();
    }
}
