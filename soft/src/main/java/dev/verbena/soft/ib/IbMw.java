package dev.verbena.soft.ib;

import dev.verbena.soft.memory.AccessViolation;
import dev.verbena.soft.memory.RemoteKeys;
import dev.verbena.verbs.spi.WorkRequest;
import dev.verbena.verbs.support.Failures;
import org.jspecify.annotations.Nullable;

/**
 * A memory window. One of type 1 serves every queue pair of its domain, and is changed by binding it again. One of type
 * 2 serves only the queue pair that bound it, and must be invalidated before the next bind.
 */
public final class IbMw implements KeyTable.Entry {
    private static final int KEY_BYTE = 0xFF;

    private final IbPd pd;
    private final int type;
    private int key;
    private boolean allocated = true;

    /** Null while it is not bound. */
    private @Nullable IbMr region;

    private @Nullable IbQp boundBy;
    /** The address at which a peer reaches its start. */
    private long start;

    private long offsetInRegion;
    private long length;
    private int access;

    IbMw(IbPd pd, int type, int key) {
        this.pd = pd;
        this.type = type;
        this.key = key;
    }

    @Override
    public int rkey() {
        return key;
    }

    public void dealloc() {
        if (allocated) {
            allocated = false;
            unbind();
            pd.device().keys().remove(this, "The memory window with key " + Failures.key(key) + " was deallocated.");
            pd.release();
        }
    }

    IbPd pd() {
        return pd;
    }

    /** Runs a bind request, or returns a sentence that says why it cannot. A length of 0 unbinds a type 1 window. */
    @Nullable
    String bind(IbQp qp, IbSendWr request) {
        boolean zeroBased = (request.mwAccess & IbAccess.ZERO_BASED) != 0;
        if (type == 1 && zeroBased) {
            return "A type 1 window cannot be zero-based.";
        }
        if (type == 2 && (region != null || request.mwLength == 0)) {
            return region != null
                    ? "The type 2 window is still bound, and must be invalidated first."
                    : "A type 2 window cannot be bound to no bytes.";
        }
        IbMr target = request.mwLength == 0 ? null : pd.findMr(request.mrLkey);
        String problem = request.mwLength == 0 ? null : checkTarget(target, request);
        if (problem != null) {
            return problem;
        }
        unbind();
        key = (key & ~KEY_BYTE) | (request.rkey & KEY_BYTE);
        if (target != null) {
            region = target;
            target.addWindows(1);
            start = zeroBased ? 0 : request.mwAddr;
            offsetInRegion = request.mwAddr - target.iova();
            length = request.mwLength;
            access = request.mwAccess;
            if (type == 2) {
                boundBy = qp;
                qp.boundWindows().add(this);
            }
        }
        return null;
    }

    private @Nullable String checkTarget(@Nullable IbMr target, IbSendWr request) {
        if (target == null) {
            return pd.explainBadLkey(request.mrLkey);
        }
        if ((target.access() & IbAccess.MW_BIND) == 0) {
            return "The region of " + target + " lacks IBV_ACCESS_MW_BIND.";
        }
        if (IbAccess.letsPeerWrite(request.mwAccess) && (target.access() & IbAccess.LOCAL_WRITE) == 0) {
            return "The region of " + target + " lacks IBV_ACCESS_LOCAL_WRITE, which a window for writes needs.";
        }
        return target.contains(request.mwAddr, request.mwLength)
                ? null
                : "The window of %s at 0x%x is not within the region of %s."
                        .formatted(Failures.bytes(request.mwLength), request.mwAddr, target);
    }

    boolean canBeInvalidated() {
        return type == 2;
    }

    void unbind() {
        if (region != null) {
            pd.device().copier().flush();
            region.addWindows(-1);
            region = null;
        }
        if (boundBy != null) {
            boundBy.boundWindows().remove(this);
            boundBy = null;
        }
    }

    /** Only the peer of the queue pair that bound a type 2 window may use it, or invalidate it. */
    void checkBoundBy(IbQp qp) throws AccessViolation {
        if (boundBy != null && !boundBy.equals(qp)) {
            throw new AccessViolation(
                    AccessViolation.Kind.DOMAIN, "The type 2 window was bound by another queue pair.");
        }
    }

    /** As {@link RemoteKeys#resolve}, for a peer of a queue pair in the window's domain. */
    void resolve(IbQp qp, long address, long bytes, int right, WorkRequest target) throws AccessViolation {
        if (region == null) {
            throw new AccessViolation(AccessViolation.Kind.KEY, "The memory window is not bound, or was invalidated.");
        }
        checkBoundBy(qp);
        long offset = address - start;
        IbRemoteKeys.check(this, access, offset >= 0 && bytes <= length - offset, right);
        target.addEntry(region, offsetInRegion + address - start, bytes);
    }

    @Override
    public String toString() {
        return Failures.range(length, start, key) + " (" + IbAccess.describe(access) + ")";
    }
}
