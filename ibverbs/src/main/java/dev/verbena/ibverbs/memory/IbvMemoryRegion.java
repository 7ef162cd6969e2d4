package dev.verbena.ibverbs.memory;

import dev.verbena.ibverbs.ffi.NativeLibrary;
import dev.verbena.ibverbs.ffi.Verbs;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.spi.RegionHandle;
import dev.verbena.verbs.sync.ProgressLock;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** An {@code ibv_mr}. */
public final class IbvMemoryRegion implements RegionHandle {
    /** Holding the segment also keeps memory of an automatic arena from being freed. */
    private final MemorySegment memory;

    private final long mr;
    private final long address;
    private final int lkey;
    private final int rkey;
    private final ProgressLock lock = new ProgressLock();
    private final Set<RegionUser> users = new LinkedHashSet<>();
    private volatile boolean open = true;

    public IbvMemoryRegion(NativeProtectionDomain domain, MemorySegment memory, int rights) throws RdmaException {
        // ibv_reg_mr refuses a length of 0, so an empty region registers one byte of its own and gets a real key. Its
        // address is the end of that byte, where only a request of no bytes is in range.
        boolean empty = memory.byteSize() == 0;
        this.memory = empty ? Arena.ofAuto().allocate(1) : memory;
        address = this.memory.address() + (empty ? 1 : 0);
        mr = domain.registerMemory(this.memory.address(), this.memory.byteSize(), rights, this.memory.isMapped());
        lkey = Verbs.Mr.LKEY.getInt(mr);
        rkey = Verbs.Mr.RKEY.getInt(mr);
    }

    /** For a user of the region, the pointer stays valid under its group's lock if {@link #isOpen} was true there. */
    long pointer() {
        return mr;
    }

    public long address() {
        return address;
    }

    public int localKey() {
        return lkey;
    }

    boolean isMappedFile() {
        return memory.isMapped();
    }

    public boolean isOpen() {
        return open;
    }

    /** Returns false if the region is closed. */
    boolean addUser(RegionUser user) {
        try (var _ = lock.hold()) {
            return open && users.add(user);
        }
    }

    void removeUser(RegionUser user) {
        try (var _ = lock.hold()) {
            users.remove(user);
        }
    }

    @Override
    public long remoteAddress() {
        return address;
    }

    @Override
    public int remoteKey() {
        return rkey;
    }

    @Override
    public void close() {
        List<RegionUser> all;
        try (var _ = lock.hold()) {
            open = false;
            all = List.copyOf(users);
            users.clear();
        }
        // A region cannot be deregistered while a window is bound to it.
        all.forEach(user -> user.onRegionClosing(this));
        NativeLibrary.IBVERBS.call("ibv_dereg_mr", mr);
    }
}
