package dev.verbena.ibverbs;

import dev.verbena.verbs.spi.RouteHandle;

/** An address handle. */
final class AdapterRoute implements RouteHandle {
    private final AdapterDevice device;
    private volatile long ah;

    AdapterRoute(AdapterDevice device, long ah) {
        this.device = device;
        this.ah = ah;
    }

    /** 0 once it is closed. Otherwise it stays valid while a group's lock is held. */
    long pointer() {
        return ah;
    }

    @Override
    public void close() {
        long closing = ah;
        ah = 0;
        // Waits for any post that has just read the pointer.
        device.forEachQueuePair(_ -> {});
        Library.VERBS.call("ibv_destroy_ah", closing);
    }
}
