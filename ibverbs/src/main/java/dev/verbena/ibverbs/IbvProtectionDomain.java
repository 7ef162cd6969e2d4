package dev.verbena.ibverbs;

import dev.verbena.ibverbs.cm.RdmaCmSettings;
import dev.verbena.ibverbs.cq.IbvCompletionQueue;
import dev.verbena.ibverbs.cq.QueuePairGroup;
import dev.verbena.ibverbs.event.DeviceServices;
import dev.verbena.ibverbs.ffi.ErrnoException;
import dev.verbena.ibverbs.ffi.Libc;
import dev.verbena.ibverbs.ffi.NativeLibrary;
import dev.verbena.ibverbs.memory.IbvMemoryRegion;
import dev.verbena.ibverbs.memory.NativeProtectionDomain;
import dev.verbena.ibverbs.qp.IbvQueuePair;
import dev.verbena.ibverbs.qp.QueuePairSetup;
import dev.verbena.ibverbs.wq.IbvAddressHandle;
import dev.verbena.ibverbs.wq.IbvSharedReceiveQueue;
import dev.verbena.verbs.PortAddress;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.SharedReceiveQueue;
import dev.verbena.verbs.spi.AddressVectorHandle;
import dev.verbena.verbs.spi.CompletionQueueHandle;
import dev.verbena.verbs.spi.DomainHandle;
import dev.verbena.verbs.spi.QueuePairHandle;
import dev.verbena.verbs.spi.RegionHandle;
import dev.verbena.verbs.spi.SharedReceiveQueueHandle;
import dev.verbena.verbs.sync.CarrierPinning;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A protection domain as the API sees it. It creates regions, queue pairs, shared receive queues and address handles.
 */
final class IbvProtectionDomain implements DomainHandle {
    private final DeviceServices device;
    private final RdmaCmSettings cmSettings;
    private final List<QueuePairGroup> groups;
    private final NativeProtectionDomain domain;

    IbvProtectionDomain(DeviceServices device, RdmaCmSettings cmSettings, List<QueuePairGroup> groups)
            throws RdmaException {
        this.device = device;
        this.cmSettings = cmSettings;
        this.groups = groups;
        domain = new NativeProtectionDomain(device);
    }

    /**
     * Maps pages of their own, and does not use malloc. Linux's siw goes on with a Read after its region has been
     * deregistered. That would corrupt reused heap memory, but an unmapped page that is still pinned is never reused.
     */
    @Override
    public MemorySegment allocate(Arena arena, long length) {
        if (length == 0) {
            return arena.allocate(0);
        }
        long address = NativeLibrary.LIBC.call(
                "mmap", 0, length, Libc.PROT_READ | Libc.PROT_WRITE, Libc.MAP_PRIVATE | Libc.MAP_ANONYMOUS, -1, 0);
        if (address == -1) {
            throw new OutOfMemoryError(ErrnoException.strerror(NativeLibrary.errno()));
        }
        return MemorySegment.ofAddress(address)
                .reinterpret(length, arena, _ -> NativeLibrary.LIBC.call("munmap", address, length));
    }

    @Override
    public RegionHandle register(MemorySegment memory, int rights) throws RdmaException {
        return new IbvMemoryRegion(domain, memory, rights);
    }

    @Override
    public QueuePairHandle createQueuePair(
            QueuePair owner,
            CompletionQueueHandle sends,
            CompletionQueueHandle receives,
            @Nullable SharedReceiveQueueHandle shared,
            QueuePairOptions options)
            throws RdmaException {
        QueuePairSetup setup = new QueuePairSetup(
                owner,
                domain,
                (IbvCompletionQueue) sends,
                (IbvCompletionQueue) receives,
                (IbvSharedReceiveQueue) shared,
                options);
        // The device's lock is held, and allocating native memory may block in the JDK.
        return CarrierPinning.call(() -> new IbvQueuePair(device, cmSettings, setup));
    }

    @Override
    public SharedReceiveQueueHandle createSharedReceiveQueue(SharedReceiveQueue owner, int depth, int scatterEntries)
            throws RdmaException {
        return new IbvSharedReceiveQueue(device, domain, owner, depth, scatterEntries);
    }

    @Override
    public AddressVectorHandle createRoute(PortAddress address) throws RdmaException {
        // A post holds its group's lock, so taking every lock once waits for the posts that are under way.
        return new IbvAddressHandle(
                device.port(),
                domain,
                address,
                () -> groups.forEach(group -> group.hold().close()));
    }

    @Override
    public void close() {
        domain.references().release();
    }
}
