package dev.verbena.verbs;

import static java.util.Objects.requireNonNull;

import dev.verbena.verbs.spi.AccessFlags;
import dev.verbena.verbs.spi.DomainHandle;
import dev.verbena.verbs.support.ArenaCloser;
import dev.verbena.verbs.support.Checks;
import dev.verbena.verbs.support.Failures;
import dev.verbena.verbs.support.PrivateRegions;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A set of memory regions, and the queue pairs that may access them. C name: {@code ibv_pd}. */
public final class ProtectionDomain implements AutoCloseable {

    // This thread is never started, so a segment is accessible by it only if the segment is not confined.
    static final Thread OTHER_THREAD =
            Thread.ofPlatform().inheritInheritableThreadLocals(false).unstarted(() -> {});

    static {
        PrivateRegions.install((domain, length, access) -> domain.allocate(ArenaCloser::closeSoon, length, access));
    }

    final DomainHandle handle;
    final Lifetime lifetime;
    private final Device device;

    /** Replaced under the device's lock, and read with none. */
    volatile List<BufferPool> pools = List.of();

    ProtectionDomain(Device device) throws RdmaException {
        this.device = device;
        handle = device.handle.createDomain();
        lifetime = new Lifetime(Lifetime.Kind.PROTECTION_DOMAIN, handle::close, device.lifetime);
    }

    public Device device() {
        return device;
    }

    /** Registers new, zeroed memory, which the region owns and frees when it closes. The length may be 0. */
    public MemoryRegion allocate(long length, Access... access) throws RdmaException {
        return allocate(Arena::close, length, access);
    }

    private MemoryRegion allocate(Consumer<Arena> free, long length, Access... access) throws RdmaException {
        Checks.between("length", length, 0, device.info().limit(Limit.REGION_BYTES));
        int rights = rightsOf(access);
        Arena arena = Arena.ofShared();
        try {
            MemorySegment memory = handle.allocate(arena, length);
            return lifetime.createChild(() -> new MemoryRegion(this, memory, rights, () -> free.accept(arena)));
        } catch (OutOfMemoryError e) {
            arena.close();
            throw Failure.of(
                            Cause.RESOURCE_LIMIT,
                            "Allocating a region of " + Failures.bytes(length) + " failed",
                            "The system has no more memory to give.")
                    .toException();
        } catch (RdmaException | RuntimeException e) {
            arena.close();
            throw e;
        }
    }

    /**
     * Registers the caller's memory, which may be a mapped file, and may be empty. C name: {@code ibv_reg_mr}.
     *
     * <p>The caller must keep the memory's arena open until the region is closed. A software provider fails a queue
     * pair that touches freed memory, but an adapter cannot detect that.
     *
     * @throws IllegalArgumentException for memory that is on the heap, confined to a thread or freed, or that is
     *     read-only and to be written
     */
    public MemoryRegion register(MemorySegment memory, Access... access) throws RdmaException {
        int rights = rightsOf(access);
        if (!memory.isNative()) {
            throw new IllegalArgumentException("memory is on the heap, where it can move. Use native memory.");
        }
        if (!memory.isAccessibleBy(OTHER_THREAD)) {
            throw new IllegalArgumentException("memory is confined to one thread. Use Arena.ofShared().");
        }
        if (!memory.scope().isAlive()) {
            throw new IllegalArgumentException("memory has been freed: its arena is closed");
        }
        if (memory.isReadOnly() && (rights & AccessFlags.LOCAL_WRITE) != 0) {
            throw new IllegalArgumentException("memory is read-only, but access is " + Arrays.toString(access));
        }
        Checks.between(
                "the length of memory", memory.byteSize(), 0, device.info().limit(Limit.REGION_BYTES));
        return lifetime.createChild(() -> new MemoryRegion(this, memory, rights, null));
    }

    /** Allocates and registers a pool of this many bytes, up to 64 GiB, for the domain's connections. */
    public BufferPool createBufferPool(long bytes) throws RdmaException {
        Checks.between("bytes", bytes, 1, BufferPool.MAX_BYTES);
        MemoryRegion region = allocate(BufferPool.roundUp(bytes), Access.READ_SINK);
        BufferPool pool = new BufferPool(region);
        return lifetime.createChild(() -> {
            pools = Stream.concat(pools.stream(), Stream.of(pool)).toList();
            region.onClosed = () -> {
                pools = pools.stream().filter(other -> !other.equals(pool)).toList();
                pool.serveTakersLater();
            };
            return pool;
        });
    }

    /** Makes a queue pair with default options, whose sends and receives complete on one queue. */
    public QueuePair createQueuePair(CompletionQueue completions) throws RdmaException {
        return createQueuePair(completions, completions, QueuePairOptions.defaults());
    }

    /** Makes a queue pair whose sends and receives complete on one queue. */
    public QueuePair createQueuePair(CompletionQueue completions, QueuePairOptions options) throws RdmaException {
        return createQueuePair(completions, completions, options);
    }

    /**
     * Makes a queue pair, ready to take receives. Its completion queues must be in one progress group.
     * C name: {@code ibv_create_qp}.
     */
    public QueuePair createQueuePair(CompletionQueue sends, CompletionQueue receives, QueuePairOptions options)
            throws RdmaException {
        if (!sends.device().equals(device) || !receives.device().equals(device)) {
            throw new IllegalArgumentException("A completion queue belongs to another device");
        }
        if (sends.group() != receives.group()) {
            throw new IllegalArgumentException(
                    "sends is in progress group " + sends.group() + ", but receives is in " + receives.group());
        }
        options.checkAgainst(this);
        return lifetime.createChild(() -> new QueuePair(this, sends, receives, options));
    }

    /**
     * Makes a receive queue that this domain's queue pairs can share. C name: {@code ibv_create_srq}.
     *
     * @see Capability#SHARED_RECEIVE_QUEUE
     */
    public SharedReceiveQueue createSharedReceiveQueue(int depth, int scatterEntries) throws RdmaException {
        DeviceInfo info = device.info();
        info.require(Capability.SHARED_RECEIVE_QUEUE);
        Checks.between("depth", depth, 1, info.limit(Limit.SHARED_RECEIVE_DEPTH));
        Checks.between("scatterEntries", scatterEntries, 1, info.limit(Limit.SHARED_RECEIVE_ENTRIES));
        return lifetime.createChild(() -> new SharedReceiveQueue(this, depth, scatterEntries));
    }

    /**
     * Makes an address handle, for sending datagrams to a port. C name: {@code ibv_create_ah}.
     *
     * @see Capability#DATAGRAMS
     */
    public AddressHandle createAddressHandle(PortAddress address) throws RdmaException {
        device.info().require(Capability.DATAGRAMS);
        requireNonNull(address, "address");
        return lifetime.createChild(() -> new AddressHandle(this, address));
    }

    private int rightsOf(Access... access) {
        int rights = AccessFlags.of(access);
        if ((rights & AccessFlags.REMOTE_ATOMIC) != 0) {
            device.info().require(Capability.ATOMICS);
        }
        return rights;
    }

    /** Closes the domain's connections, queue pairs, shared receive queues and regions. */
    @Override
    public void close() {
        lifetime.close();
    }
}
