package dev.verbena.ibverbs;

import dev.verbena.ibverbs.Verbs.SendWr;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.spi.WorkRequest;
import org.jspecify.annotations.Nullable;

/** A grant as a memory window of type 2, whose key is the window's index above 8 bits that we count up. */
final class WindowGrant extends AdapterGrant {
    private static final int OUR_BITS = 0xFF;

    private long mw;
    private int preparedKey;
    private int boundKey;
    private long boundBy = -1;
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
        return true;
    }

    /** Returns false if there is no window to revoke. */
    boolean writeRevoke(long wr) {
        SendWr.OPCODE.set(wr, Verbs.IBV_WR_LOCAL_INV);
        SendWr.INVALIDATE_RKEY.set(wr, boundKey);
        return mw != 0 && region != null;
    }

    private boolean isElsewhere() {
        return mayBeElsewhere && !queuePair.sends.hasCompleted(boundBy);
    }

    @Override
    boolean uses(AdapterRegion closing) {
        return closing.equals(region) || isElsewhere();
    }

    @Override
    void release() {
        if (mw != 0) {
            Library.call(queuePair.domain.device().adapter.operations.freeWindow(), mw);
        }
        mw = 0;
        region = null;
        mayBeElsewhere = false;
    }
}
