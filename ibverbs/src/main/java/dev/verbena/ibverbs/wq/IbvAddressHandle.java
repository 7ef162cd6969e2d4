package dev.verbena.ibverbs.wq;

import dev.verbena.ibverbs.device.IbvPort;
import dev.verbena.ibverbs.ffi.ErrnoException;
import dev.verbena.ibverbs.ffi.NativeLibrary;
import dev.verbena.ibverbs.ffi.Verbs;
import dev.verbena.ibverbs.memory.NativeProtectionDomain;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.PortAddress;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.spi.AddressVectorHandle;
import java.lang.foreign.Arena;

/** An {@code ibv_ah}, which a datagram's send request names as its destination. */
public final class IbvAddressHandle implements AddressVectorHandle {
    private final Runnable awaitPosts;
    private volatile long ah;

    /**
     * Creates the address handle.
     *
     * @param awaitPosts returns once every post that was under way has finished
     */
    public IbvAddressHandle(IbvPort port, NativeProtectionDomain domain, PortAddress destination, Runnable awaitPosts)
            throws RdmaException {
        this.awaitPosts = awaitPosts;
        try (Arena arena = Arena.ofConfined()) {
            long attributes = Verbs.AhAttr.STRUCT.allocate(arena);
            port.writeAhAttr(attributes, destination, true);
            ah = NativeLibrary.IBVERBS.callForPointer("ibv_create_ah", domain.pointer(), attributes);
        } catch (ErrnoException e) {
            throw e.failure("Finding the way to " + destination + " failed", Cause.BAD_ADDRESS_CONFIG)
                    .toException();
        }
    }

    /** Returns 0 once the handle is closed. Any other pointer stays valid while the caller holds its group's lock. */
    long pointer() {
        return ah;
    }

    @Override
    public void close() {
        long closing = ah;
        ah = 0;
        // A post may have just read the pointer.
        awaitPosts.run();
        NativeLibrary.IBVERBS.call("ibv_destroy_ah", closing);
    }
}
