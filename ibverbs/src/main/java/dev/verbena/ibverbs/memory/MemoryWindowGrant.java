package dev.verbena.ibverbs.memory;

import dev.verbena.ibverbs.ffi.ErrnoException;
import dev.verbena.ibverbs.ffi.Verbs;
import dev.verbena.ibverbs.ffi.Verbs.SendWr;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.spi.WorkRequest;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A grant that is a memory window of type 2. The upper 24 bits of its remote key are the window's index. The lower 8
 * are counted up for each bind, as {@code ibv_inc_rkey} does.
 */
public final class MemoryWindowGrant extends IbvGrant {
    private static final int KEY_TAG_MASK = 0xFF;

    private final NativeProtectionDomain domain;
    private final BoundWindowTable boundWindows;
    private final BoundWindowTable.Entry entry = new BoundWindowTable.Entry();
    private final LongPredicate sendCompleted;
    private long mw;
    private int boundKey;
    private int preparedKey;
    private long lastBindWrId = -1;
    private long lastInvalidateWrId = -1;
    private @Nullable IbvMemoryRegion region;

    /** Whether the latest bind moved the window from another region. It may stay there until that bind has run. */
    private boolean movedFromOtherRegion;

    MemoryWindowGrant(
            QueuePairGrants grants,
            NativeProtectionDomain domain,
            BoundWindowTable boundWindows,
            LongPredicate sendCompleted)
            throws RdmaException {
        super(grants);
        this.domain = domain;
        this.boundWindows = boundWindows;
        this.sendCompleted = sendCompleted;
        adopt(allocate());
    }

    private long allocate() throws RdmaException {
        try {
            return domain.allocateWindow();
        } catch (ErrnoException e) {
            throw e.toResourceException("Making a grant");
        }
    }

    private void adopt(long window) {
        mw = window;
        boundKey = Verbs.Mw.RKEY.getInt(mw);
        preparedKey = boundKey;
    }

    /** The window is deallocated when a region that it may be bound to closes. */
    @Override
    boolean needsDriver() {
        return mw == 0;
    }

    @Override
    long createNative(IbvMemoryRegion region, long offset, long length, int rights) throws RdmaException {
        return allocate();
    }

    @Override
    int prepareKey(IbvMemoryRegion region, long created) {
        if (created != 0) {
            adopt(created);
        }
        preparedKey = (preparedKey & ~KEY_TAG_MASK) | ((preparedKey + 1) & KEY_TAG_MASK);
        return preparedKey;
    }

    public boolean isBound() {
        return entry.isBound();
    }

    /** Whether the latest bind is the request with this {@code wr_id} or a later one. */
    public boolean isBoundSince(long wrId) {
        return lastBindWrId >= wrId;
    }

    /** Writes an IBV_WR_BIND_MW. Returns false if the window has been deallocated since the request was built. */
    public boolean writeBind(long wr, WorkRequest request, long wrId) {
        if (mw == 0 || (request.remoteKey & ~KEY_TAG_MASK) != (boundKey & ~KEY_TAG_MASK)) {
            return false;
        }
        IbvMemoryRegion target = (IbvMemoryRegion) request.region(0);
        // The library reads the window's previous key from ibv_mw.rkey, and for type 2 it is we who must update that.
        Verbs.Mw.RKEY.set(mw, boundKey);
        SendWr.OPCODE.set(wr, Verbs.IBV_WR_BIND_MW);
        SendWr.BIND_MW.set(wr, mw);
        SendWr.BIND_RKEY.set(wr, request.remoteKey);
        SendWr.BIND_MR.set(wr, target.pointer());
        SendWr.BIND_ADDR.set(wr, target.address() + request.offset(0));
        SendWr.BIND_LENGTH.set(wr, request.length(0));
        SendWr.BIND_MW_ACCESS_FLAGS.set(wr, domain.accessFlags(request.rights));
        movedFromOtherRegion = mayBeOnOtherRegion() || (region != null && !region.equals(target));
        region = target;
        boundKey = request.remoteKey;
        lastBindWrId = wrId;
        boundWindows.add(entry, boundKey);
        return true;
    }

    /**
     * Writes an IBV_WR_LOCAL_INV. Returns false if the window is not bound, because Linux's rxe panics when it is asked
     * to invalidate an unbound window.
     */
    public boolean writeLocalInvalidate(long wr, long wrId) {
        if (!isBound()) {
            return false;
        }
        SendWr.OPCODE.set(wr, Verbs.IBV_WR_LOCAL_INV);
        SendWr.INVALIDATE_RKEY.set(wr, boundKey);
        lastInvalidateWrId = wrId;
        boundWindows.remove(boundKey);
        return true;
    }

    private boolean mayBeOnOtherRegion() {
        return movedFromOtherRegion && !sendCompleted.test(lastBindWrId);
    }

    @Override
    void revokeOn(IbvMemoryRegion closing) {
        boolean mayBeBound = isBound() || !sendCompleted.test(lastInvalidateWrId);
        if ((mayBeBound && closing.equals(region)) || mayBeOnOtherRegion()) {
            release();
        }
    }

    @Override
    void release() {
        if (isBound()) {
            boundWindows.remove(boundKey);
        }
        long window = mw;
        if (window != 0) {
            grants.freeLater(() -> domain.deallocateWindow(window));
        }
        mw = 0;
        region = null;
        movedFromOtherRegion = false;
    }
}
