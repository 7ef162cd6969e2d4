package dev.verbena.verbs.spi;

import static java.util.Objects.requireNonNull;

import dev.verbena.verbs.Opcode;
import org.jspecify.annotations.Nullable;

/** One reusable slot for a work request, in a batch or in a queue. */
public final class WorkRequest {
    public Opcode opcode = Opcode.SEND;
    public long id;
    public boolean signalled;
    public boolean fenced;
    public boolean solicited;

    /** A Send that also invalidates {@link #remoteKey}. */
    public boolean invalidates;

    public boolean hasImmediate;
    public int immediate;

    /** An atomic's value to add or to compare with. C name: {@code compare_add}. */
    public long operand;

    public long swap;
    /** A Write of the 8 bytes of {@link #swap}, in big-endian order, that is placed at once and answered as a Read is. */
    public boolean atomicWrite;

    /**
     * The address handle for a datagram to the queue pair {@link #remoteQueuePair}, whose Q_Key is {@link #remoteKey}.
     */
    public @Nullable AddressVectorHandle route;

    public int remoteQueuePair;
    public long remoteAddress;

    /** The peer's key, or the new key of a window that is being bound. */
    public int remoteKey;

    /** The bytes in all entries, or in {@link #inlineData}. */
    public long length;

    public int entries;
    public boolean inline;
    public final byte[] inlineData;

    /** The memory window to bind to entry 0 with {@link #rights}, or to invalidate. */
    public @Nullable GrantHandle grant;

    public int rights;

    // Most requests have room for one entry, and so need no arrays.
    private @Nullable RegionHandle firstRegion;
    private long firstOffset;
    private long firstLength;
    private final @Nullable RegionHandle[] laterRegions;
    private final long[] laterRanges;

    private static final byte[] NO_BYTES = {};
    private static final RegionHandle[] NO_REGIONS = {};
    private static final long[] NO_RANGES = {};

    public WorkRequest(int maxEntries, int maxInline) {
        laterRegions = maxEntries > 1 ? new RegionHandle[maxEntries - 1] : NO_REGIONS;
        laterRanges = maxEntries > 1 ? new long[2 * (maxEntries - 1)] : NO_RANGES;
        inlineData = maxInline == 0 ? NO_BYTES : new byte[maxInline];
    }

    public int maxEntries() {
        return 1 + laterRegions.length;
    }

    public void reset(Opcode opcode, long id) {
        setOpcode(opcode);
        this.id = id;
        signalled = true;
        fenced = false;
        solicited = false;
        invalidates = false;
        atomicWrite = false;
        hasImmediate = false;
        route = null;
        inline = false;
        length = 0;
        entries = 0;
    }

    public void addEntry(RegionHandle region, long offset, long bytes) {
        setRegion(entries, region);
        if (entries == 0) {
            firstOffset = offset;
            firstLength = bytes;
        } else {
            laterRanges[2 * entries - 2] = offset;
            laterRanges[2 * entries - 1] = bytes;
        }
        entries++;
        length += bytes;
    }

    public RegionHandle region(int entry) {
        return requireNonNull(entry == 0 ? firstRegion : laterRegions[entry - 1]);
    }

    public boolean uses(RegionHandle region) {
        for (int entry = 0; entry < entries; entry++) {
            if (region.equals(region(entry))) {
                return true;
            }
        }
        return false;
    }

    public long offset(int entry) {
        return entry == 0 ? firstOffset : laterRanges[2 * entry - 2];
    }

    public long length(int entry) {
        return entry == 0 ? firstLength : laterRanges[2 * entry - 1];
    }

    public void copyFrom(WorkRequest other) {
        setOpcode(other.opcode);
        id = other.id;
        atomicWrite = false;
        signalled = other.signalled;
        fenced = other.fenced;
        solicited = other.solicited;
        invalidates = other.invalidates;
        remoteAddress = other.remoteAddress;
        remoteKey = other.remoteKey;
        hasImmediate = other.hasImmediate;
        immediate = other.immediate;
        operand = other.operand;
        swap = other.swap;
        if (route != null || other.route != null) {
            route = other.route;
            remoteQueuePair = other.remoteQueuePair;
        }
        if (opcode == Opcode.GRANT || opcode == Opcode.REVOKE) {
            grant = other.grant;
            rights = other.rights;
        }
        copyDataFrom(other);
    }

    private void copyDataFrom(WorkRequest other) {
        length = other.length;
        entries = other.entries;
        inline = other.inline;
        if (inline) {
            System.arraycopy(other.inlineData, 0, inlineData, 0, (int) length);
        } else if (entries > 0) {
            setRegion(0, other.region(0));
            firstOffset = other.firstOffset;
            firstLength = other.firstLength;
        }
        if (entries > 1) {
            System.arraycopy(other.laterRegions, 0, laterRegions, 0, entries - 1);
            System.arraycopy(other.laterRanges, 0, laterRanges, 0, 2 * (entries - 1));
        }
    }

    // A slot usually gets the same opcode and region again, and skipping the store saves a GC write barrier.
    private void setOpcode(Opcode opcode) {
        if (this.opcode != opcode) {
            this.opcode = opcode;
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private void setRegion(int entry, RegionHandle region) {
        if (entry == 0) {
            if (firstRegion != region) {
                firstRegion = region;
            }
        } else if (laterRegions[entry - 1] != region) {
            laterRegions[entry - 1] = region;
        }
    }
}
