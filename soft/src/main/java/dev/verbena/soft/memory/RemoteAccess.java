package dev.verbena.soft.memory;

import static java.util.Objects.requireNonNull;

import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.verbs.Access;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.spi.AccessFlags;
import dev.verbena.verbs.spi.DomainHandle;
import dev.verbena.verbs.spi.WorkRequest;
import dev.verbena.verbs.support.Failures;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Checks the R_Keys that one queue pair's peer sends, against the regions of its protection domain and its own memory
 * windows.
 */
public final class RemoteAccess implements RemoteKeys {
    private final DomainHandle domain;
    private final RegionTable regions;
    private final RandomKeys keys;
    private final ProgressGroup group;
    private final Runnable returnLentMemory;
    private final List<@Nullable SoftMemoryWindow> windows = new ArrayList<>(0);
    private final BitSet taken = new BitSet(0);

    /** {@code returnLentMemory} is run before a window is invalidated, to stop zero-copy sends from it. */
    public RemoteAccess(
            DomainHandle domain, RegionTable regions, RandomKeys keys, ProgressGroup group, Runnable returnLentMemory) {
        this.regions = regions;
        this.keys = keys;
        this.group = group;
        this.returnLentMemory = returnLentMemory;
        this.domain = domain;
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public void resolve(int key, long address, long length, int right, WorkRequest target) throws AccessViolation {
        SoftMemoryRegion region;
        if (SoftMemoryWindow.isWindowKey(key)) {
            SoftMemoryWindow window = boundWindow(key);
            region = requireNonNull(window.region());
            if (!region.isOpen()) {
                throw new AccessViolation(AccessViolation.Kind.KEY, "The grant's region of " + region + " was closed.");
            }
            check("grant", region.address + window.offset(), window.length(), window.rights(), address, length, right);
        } else {
            region = regions.find(key);
            if (region == null) {
                throw new AccessViolation(AccessViolation.Kind.KEY, regions.explainMissing(key));
            }
            if (region.domain != domain) {
                throw new AccessViolation(
                        AccessViolation.Kind.DOMAIN, "That key's region belongs to another protection domain.");
            }
            check("region", region.address, region.length, region.rights, address, length, right);
        }
        target.reset(Opcode.WRITE, 0);
        target.addEntry(region, address - region.address, length);
    }

    /** Checks a range and a right against those of a region or a window, which {@code what} names. */
    private static void check(String what, long start, long size, int rights, long address, long length, int right)
            throws AccessViolation {
        if ((rights & right) == 0) {
            String has = "The " + what + " of " + Failures.bytes(size) + " at 0x" + Long.toHexString(start) + " lacks ";
            throw new AccessViolation(AccessViolation.Kind.RIGHT, has + nameOf(right) + ".");
        }
        if (!fits(address - start, length, size)) {
            boolean wraps = Long.compareUnsigned(address + length - 1, address) < 0;
            throw new AccessViolation(
                    wraps ? AccessViolation.Kind.WRAP : AccessViolation.Kind.RANGE,
                    "The " + what + " has only " + Failures.bytes(size) + " at 0x" + Long.toHexString(start) + ".");
        }
    }

    private static Access nameOf(int right) {
        return switch (right) {
            case AccessFlags.REMOTE_READ -> Access.REMOTE_READ;
            case AccessFlags.REMOTE_ATOMIC -> Access.REMOTE_ATOMIC;
            default -> Access.REMOTE_WRITE;
        };
    }

    private static boolean fits(long offset, long length, long size) {
        return offset >= 0 && length <= size - offset;
    }

    @Override
    public void invalidate(int key) throws AccessViolation {
        if (!SoftMemoryWindow.isWindowKey(key) && regions.find(key) != null) {
            throw new AccessViolation(
                    AccessViolation.Kind.NOT_A_WINDOW, "That key is a region's, and only a grant can be invalidated.");
        }
        boundWindow(key).invalidate();
    }

    private SoftMemoryWindow boundWindow(int key) throws AccessViolation {
        int slot = SoftMemoryWindow.slotOf(key);
        SoftMemoryWindow window = slot < windows.size() ? windows.get(slot) : null;
        if (window == null || window.key() != key || key == 0) {
            throw new AccessViolation(
                    AccessViolation.Kind.KEY,
                    "No grant of this connection has that key: it was revoked or closed, or was never granted here.");
        }
        if (window.region() == null) {
            throw new AccessViolation(
                    AccessViolation.Kind.KEY, "The grant of " + Failures.bytes(window.length()) + " was revoked.");
        }
        return window;
    }

    public SoftMemoryWindow add() throws RdmaException {
        int slot = taken.nextClearBit(0);
        if (slot == SoftMemoryWindow.MAX_PER_QUEUE_PAIR) {
            throw DeviceLimits.reached("Making a grant", slot + " grants for one queue pair");
        }
        if (slot == windows.size()) {
            windows.add(null);
        }
        SoftMemoryWindow window = new SoftMemoryWindow(this, keys, group, slot);
        taken.set(slot);
        windows.set(slot, window);
        return window;
    }

    void remove(SoftMemoryWindow window) {
        taken.clear(window.slot());
        windows.set(window.slot(), null);
    }

    void returnLentMemory() {
        returnLentMemory.run();
    }
}
