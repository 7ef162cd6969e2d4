package dev.verbena.soft.ib;

import dev.verbena.soft.memory.AccessViolation;
import dev.verbena.soft.memory.RemoteKeys;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.spi.WorkRequest;

/** Checks the R_Keys that one queue pair's peer sends, against the regions and windows of its protection domain. */
final class IbRemoteKeys implements RemoteKeys {
    private final IbQp qp;
    private final KeyTable keys;

    IbRemoteKeys(IbQp qp) {
        this.qp = qp;
        keys = qp.pd().device().keys();
    }

    @Override
    public void resolve(int key, long address, long length, int right, WorkRequest target) throws AccessViolation {
        KeyTable.Entry entry = find(key);
        target.reset(Opcode.WRITE, 0);
        if (entry instanceof IbMr region) {
            check(region, region.access(), region.contains(address, length), right);
            target.addEntry(region, address - region.iova(), length);
        } else {
            ((IbMw) entry).resolve(qp, address, length, right, target);
        }
    }

    /** The entry is a region or a window, and {@code within} says whether the request stays within it. */
    static void check(KeyTable.Entry entry, int access, boolean within, int right) throws AccessViolation {
        int needed = IbAccess.fromRight(right);
        if ((access & needed) != 0 && within) {
            return;
        }
        String what = (entry instanceof IbMr ? "region of " : "memory window of ") + entry;
        throw (access & needed) == 0
                ? new AccessViolation(
                        AccessViolation.Kind.RIGHT, "The " + what + " lacks " + IbAccess.describe(needed) + ".")
                : new AccessViolation(AccessViolation.Kind.RANGE, "That is not within the " + what + ".");
    }

    @Override
    public void invalidate(int key) throws AccessViolation {
        IbMw window = findType2(key);
        window.checkBoundBy(qp);
        window.unbind();
    }

    /** A local request may come from any queue pair of the window's domain. */
    void invalidateLocally(int key) throws AccessViolation {
        findType2(key).unbind();
    }

    private IbMw findType2(int key) throws AccessViolation {
        if (!(find(key) instanceof IbMw window) || !window.canBeInvalidated()) {
            throw new AccessViolation(
                    AccessViolation.Kind.NOT_A_WINDOW, "Only a type 2 memory window can be invalidated.");
        }
        return window;
    }

    private KeyTable.Entry find(int key) throws AccessViolation {
        KeyTable.Entry entry = keys.find(key);
        if (entry == null) {
            throw new AccessViolation(AccessViolation.Kind.KEY, keys.explainMissing(key));
        }
        IbPd pd = entry instanceof IbMr region ? region.pd() : ((IbMw) entry).pd();
        if (!pd.equals(qp.pd())) {
            throw new AccessViolation(AccessViolation.Kind.DOMAIN, qp.pd().explainForeign(key, pd));
        }
        return entry;
    }
}
