package dev.verbena.ibverbs;

import dev.verbena.ibverbs.Verbs.SendWr;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.spi.WorkRequest;
import org.jspecify.annotations.Nullable;

/** A grant as a memory window of type 2, whose key is the window's index above 8 bits that we count up. */
final class WindowGrant extends AdapterGrant {
    private static final int OUR_BITS = 0xFF;

    // For BoundWindows. A window counts as bound from when that is posted until its end is posted or seen.
    boolean bound;
    int boundKey;

    @Nullable
    WindowGrant nextInBucket;

    private long mw;
    private int preparedKey;

    private long boundBy = -1;
    private long revokedBy = -1;
    private @Nullable AdapterRegion region;

    /** Another region, which the window may stay on until the latest bind has run. */
    private boolean mayBeElsewhere;

    WindowGrant(AdapterQueuePair queuePair) throws RdmaException {
        super(queuePair);
        allocate();
    }

    private void allocate() throws RdmaException {
        try {
            AdapterDomain domain = queuePair.domain;
            mw = Library.create(
                    domain.device().adapter.operations.allocateWindow(),
                    "ibv_alloc_mw",
                    domain.pd(),
                    Verbs.IBV_MW_TYPE_2);
        } catch (Errno e) {
            throw e.refused("Making a grant");
        }
        boundKey = Verbs.Mw.RKEY.getInt(mw);
        preparedKey = boundKey;
    }

    @Override
    int prepare(AdapterRegion region, long offset, long length, int rights) throws RdmaException {
        if (mw == 0) {
            allocate();
        }
        preparedKey = (preparedKey & ~OUR_BITS) | ((preparedKey + 1) & OUR_BITS);
        return preparedKey;
    }

    /** Fills in the request with this number, or returns false if the window has been freed since it was built. */
    boolean writeBind(long wr, WorkRequest request, long number) {
        if (mw == 0 || (request.remoteKey & ~OUR_BITS) != (boundKey & ~OUR_BITS)) {
            return false;
        }
        AdapterRegion target = (AdapterRegion) request.region(0);
        // The library reads the key that the window has had from here, and leaves keeping it current to us.
        Verbs.Mw.RKEY.set(mw, boundKey);
        SendWr.OPCODE.set(wr, Verbs.IBV_WR_BIND_MW);
        SendWr.BIND_MW.set(wr, mw);
        SendWr.BIND_RKEY.set(wr, request.remoteKey);
        SendWr.BIND_MR.set(wr, target.mr);
        SendWr.BIND_ADDR.set(wr, target.address + request.offset(0));
        SendWr.BIND_LENGTH.set(wr, request.length(0));
        SendWr.BIND_MW_ACCESS_FLAGS.set(wr, queuePair.domain.device().access(request.rights));
        mayBeElsewhere = isElsewhere() || (region != null && !region.equals(target));
        region = target;
        boundKey = request.remoteKey;
        boundBy = number;
        queuePair.windows.add(this);
        return true;
    }

    /** Whether the latest bind is this request or a later one. */
    boolean isBoundSince(long number) {
        return boundBy >= number;
    }

    /** Returns false if the window is not bound. Linux's rxe panics on being asked to invalidate such a one. */
    boolean writeRevoke(long wr, long number) {
        if (!bound) {
            return false;
        }
        SendWr.OPCODE.set(wr, Verbs.IBV_WR_LOCAL_INV);
        SendWr.INVALIDATE_RKEY.set(wr, boundKey);
        revokedBy = number;
        queuePair.windows.remove(boundKey);
        return true;
    }

    private boolean isElsewhere() {
        return mayBeElsewhere && !queuePair.sends.hasCompleted(boundBy);
    }

    @Override
    void withdraw(AdapterRegion closing) {
        boolean mayBeOpen = bound || !queuePair.sends.hasCompleted(revokedBy);
        if ((mayBeOpen && closing.equals(region)) || isElsewhere()) {
            release();
        }
    }

    @Override
    void release() {
        if (bound) {
            queuePair.windows.remove(boundKey);
        }
        if (mw != 0) {
            Library.call(queuePair.domain.device().adapter.operations.freeWindow(), mw);
        }
        mw = 0;
        region = null;
        mayBeElsewhere = false;
    }
}
