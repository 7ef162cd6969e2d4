package dev.verbena.ibverbs.memory;

import dev.verbena.ibverbs.control.RefCount;
import dev.verbena.ibverbs.device.IbvPort;
import dev.verbena.ibverbs.event.DeviceServices;
import dev.verbena.ibverbs.ffi.ErrnoException;
import dev.verbena.ibverbs.ffi.Libc;
import dev.verbena.ibverbs.ffi.NativeLibrary;
import dev.verbena.ibverbs.ffi.Verbs;
import dev.verbena.verbs.Capability;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.host.Memlock;
import dev.verbena.verbs.host.read.HostView;
import dev.verbena.verbs.host.read.MemlockReader;
import dev.verbena.verbs.support.Failures;
import java.util.OptionalLong;

/** An {@code ibv_pd}, and the calls that create memory regions and memory windows in it. */
public final class NativeProtectionDomain {
    private final IbvPort port;
    private final long pd;
    private final RefCount references;

    /** {@code ibv_reg_mr_iova2} drops the flag if the kernel does not know it. Older libraries lack both. */
    private final boolean relaxedOrdering;

    public NativeProtectionDomain(DeviceServices device) throws RdmaException {
        port = device.port();
        relaxedOrdering = port.options().relaxedOrdering() && NativeLibrary.IBVERBS.has("ibv_reg_mr_iova2");
        try {
            pd = NativeLibrary.IBVERBS.callForPointer("ibv_alloc_pd", port.contextPointer());
        } catch (ErrnoException e) {
            throw e.toResourceException("Making a protection domain");
        }
        device.references().retain();
        references = new RefCount(() -> {
            NativeLibrary.IBVERBS.call("ibv_dealloc_pd", pd);
            device.references().release();
        });
    }

    /** A queue pair or shared receive queue holds one until it is destroyed, which may be after the domain is closed. */
    public RefCount references() {
        return references;
    }

    public long pointer() {
        return pd;
    }

    /** Returns the address of the new {@code ibv_mr}. */
    long registerMemory(long address, long length, int rights, boolean mappedFile) throws RdmaException {
        try {
            int flags = accessFlags(rights);
            return relaxedOrdering
                    ? NativeLibrary.IBVERBS.callForPointer(
                            "ibv_reg_mr_iova2", pd, address, length, address, flags | Verbs.IBV_ACCESS_RELAXED_ORDERING)
                    : NativeLibrary.IBVERBS.callForPointer("ibv_reg_mr", pd, address, length, flags);
        } catch (ErrnoException e) {
            throw registrationFailed(length, mappedFile, e);
        }
    }

    boolean hasMemoryWindows() {
        return port.has(Capability.MEMORY_WINDOWS);
    }

    /** Returns the address of a new {@code ibv_mw} of type 2. */
    long allocateWindow() throws ErrnoException {
        return NativeLibrary.callForPointer(port.ops().allocMw(), "ibv_alloc_mw", pd, Verbs.IBV_MW_TYPE_2);
    }

    void deallocateWindow(long mw) {
        NativeLibrary.call(port.ops().deallocMw(), mw);
    }

    int accessFlags(int rights) {
        return IbvAccessFlags.of(rights, port.isIwarp(), hasMemoryWindows());
    }

    private static RdmaException registrationFailed(long length, boolean mappedFile, ErrnoException error) {
        Memlock memlock = MemlockReader.read(HostView.ofThisProcess().process());
        OptionalLong limit = memlock.limit();
        String summary = "Registering " + Failures.bytes(length) + " failed";
        String fact = limit.isPresent()
                ? "The limit on locked memory is " + Failures.bytes(limit.getAsLong())
                        + ", for all regions and queues together."
                : "There is no limit on locked memory.";
        boolean overLimit = limit.isPresent()
                && (error.errno() == Libc.ENOMEM || error.errno() == Libc.EPERM)
                && !memlock.exempt().orElse(false);
        Failure failure = Failure.of(
                overLimit ? Cause.MEMLOCK_LIMIT : error.cause(Cause.BAD_LOCAL_BUFFER), summary, error.fact(), fact);
        if (mappedFile && error.errno() == Libc.EFAULT) {
            failure = failure.withAdvice(
                    "Check the file system: Linux lets a device write to mapped files only on tmpfs and hugetlbfs.");
        }
        return failure.toException();
    }
}
