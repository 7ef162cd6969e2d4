package dev.verbena.ibverbs;

import dev.verbena.verbs.Cause;
import dev.verbena.verbs.PortAddress;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.SharedReceiveQueue;
import dev.verbena.verbs.spi.CompletionQueueHandle;
import dev.verbena.verbs.spi.DomainHandle;
import dev.verbena.verbs.spi.QueuePairHandle;
import dev.verbena.verbs.spi.RegionHandle;
import dev.verbena.verbs.spi.RouteHandle;
import dev.verbena.verbs.spi.SharedReceiveQueueHandle;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A protection domain. */
record AdapterDomain(AdapterDevice device, long pd) implements DomainHandle {
    /**
     * Pages of its own, and not the heap's. Linux's siw goes on with a Read after its region is deregistered, and an
     * unmapped page that is still pinned is never given to anyone else.
     */
    @Override
    public MemorySegment allocate(Arena arena, long length) {
        long address = Library.C.call(
                "mmap", 0, length, Libc.PROT_READ | Libc.PROT_WRITE, Libc.MAP_PRIVATE | Libc.MAP_ANONYMOUS, -1, 0);
        if (address == -1) {
            throw new OutOfMemoryError(Errno.text(Library.errno()));
        }
        return MemorySegment.ofAddress(address)
                .reinterpret(length, arena, _ -> Library.C.call("munmap", address, length));
    }

    @Override
    public RegionHandle register(MemorySegment memory, int rights) throws RdmaException {
        long mr = register(memory.address(), memory.byteSize(), rights, memory.isMapped());
        return new AdapterRegion(device, mr, memory);
    }

    long register(long address, long length, int rights, boolean mapped) throws RdmaException {
        try {
            return Library.VERBS.create("ibv_reg_mr", pd, address, length, device.access(rights));
        } catch (Errno e) {
            throw Memlock.registrationFailed(length, mapped, e);
        }
    }

    @Override
    public QueuePairHandle createQueuePair(
            QueuePair owner,
            CompletionQueueHandle sends,
            CompletionQueueHandle receives,
            @Nullable SharedReceiveQueueHandle shared,
            QueuePairOptions options)
            throws RdmaException {
        AdapterCompletionQueue sendQueue = (AdapterCompletionQueue) sends;
        synchronized (sendQueue.group) {
            return new AdapterQueuePair(
                    owner,
                    this,
                    sendQueue,
                    (AdapterCompletionQueue) receives,
                    (AdapterSharedReceiveQueue) shared,
                    options);
        }
    }

    @Override
    public SharedReceiveQueueHandle createSharedReceiveQueue(SharedReceiveQueue owner, int depth, int scatterEntries)
            throws RdmaException {
        return new AdapterSharedReceiveQueue(this, owner, depth, scatterEntries);
    }

    @Override
    public RouteHandle createRoute(PortAddress address) throws RdmaException {
        try (Arena arena = Arena.ofConfined()) {
            long attributes = Verbs.AhAttr.STRUCT.in(arena);
            device.describeWay(attributes, address);
            return new AdapterRoute(device, Library.VERBS.create("ibv_create_ah", pd, attributes));
        } catch (Errno e) {
            throw e.failure("Finding the way to " + address + " failed", Cause.BAD_ADDRESS_CONFIG)
                    .toException();
        }
    }

    @Override
    public void close() {
        Library.VERBS.call("ibv_dealloc_pd", pd);
    }
}
