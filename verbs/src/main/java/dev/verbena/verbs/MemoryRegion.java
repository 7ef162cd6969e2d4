package dev.verbena.verbs;

import dev.verbena.verbs.spi.AccessFlags;
import dev.verbena.verbs.spi.RegionHandle;
import dev.verbena.verbs.support.Failures;
import java.lang.foreign.MemorySegment;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Memory that is registered with a device. C name: {@code ibv_mr}.
 *
 * <p>A completion makes the request's data visible to the thread that took it. A peer's Write has no completion here.
 * Its bytes are placed in no set order, but only after those of the peer's earlier Writes. So to poll memory for data,
 * have the peer write the data and then a flag of one byte, and read the flag with
 * {@code ValueLayout.JAVA_BYTE.varHandle().getAcquire}. A thread that also polls a completion queue in that loop sees
 * the flag soonest.
 */
public final class MemoryRegion implements AutoCloseable {
    final RegionHandle handle;
    final Lifetime lifetime;
    final int rights;

    /** Set and run under the device's lock. */
    @Nullable
    Runnable onClosed;

    private final ProtectionDomain domain;
    private final MemorySegment memory;
    private final long length;

    /** Frees the memory, if the region owns it. */
    private final @Nullable Runnable free;

    MemoryRegion(ProtectionDomain domain, MemorySegment memory, int rights, @Nullable Runnable free)
            throws RdmaException {
        this.domain = domain;
        this.memory = memory;
        this.rights = rights;
        this.free = free;
        length = memory.byteSize();
        handle = domain.handle.register(memory, rights);
        lifetime = new Lifetime(Lifetime.Kind.REGION, this::release, domain.lifetime);
    }

    public ProtectionDomain domain() {
        return domain;
    }

    public MemorySegment memory() {
        return memory;
    }

    public long length() {
        return length;
    }

    /** The rights that were asked for, with those that they imply. */
    public Set<Access> access() {
        return AccessFlags.toSet(rights);
    }

    /** The address, rkey and length that a peer needs to access the region. */
    public RemoteRegion remote() {
        lifetime.checkOpen();
        return new RemoteRegion(handle.remoteAddress(), handle.remoteKey(), length);
    }

    /**
     * Deregisters the memory, and then frees it if the region owns it. A request that still needs it fails its queue
     * pair. On some adapters a posted receive does that at once, and not when its message comes.
     * C name: {@code ibv_dereg_mr}.
     */
    @Override
    public void close() {
        lifetime.close();
    }

    private void release() {
        handle.close();
        if (onClosed != null) {
            onClosed.run();
        }
        if (free == null) {
            return;
        }
        try {
            free.run();
        } catch (IllegalStateException e) {
            // Throwing here would leave the rest of a closing device open.
            System.getLogger(MemoryRegion.class.getName())
                    .log(
                            System.Logger.Level.WARNING,
                            "A region of {0} bytes was closed while the program was doing I/O on it, so it stays allocated",
                            length);
        }
    }

    @Override
    public String toString() {
        return "region of " + Failures.range(length, handle.remoteAddress(), handle.remoteKey()) + " " + access();
    }
}
