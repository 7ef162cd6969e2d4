package dev.verbena.soft.memory;

import static java.util.Objects.requireNonNull;

import dev.verbena.verbs.spi.WorkRequest;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import org.jspecify.annotations.Nullable;

/** A position in the scatter/gather list of a work request. Callers never move it past the end. */
public final class SgeCursor {
    private @Nullable WorkRequest request;
    private int entry;
    private long inEntry;
    private long position;
    private boolean resumed;

    @SuppressWarnings("ReferenceEquality")
    public void start(WorkRequest request) {
        if (this.request != request) {
            this.request = request;
        }
        entry = 0;
        inEntry = 0;
        position = 0;
        resumed = false;
    }

    /** Starts a list that is the rest of a message. */
    public void resume(WorkRequest rest) {
        start(rest);
        resumed = true;
    }

    /** Whether earlier bytes of the same message lie before this place. */
    public boolean isWithinMessage() {
        return position > 0 || resumed;
    }

    /** Starts in the middle of a list. */
    public void start(WorkRequest request, long from) {
        start(request);
        position = from;
        inEntry = from;
        while (entry < request.entries && inEntry > request.length(entry)) {
            inEntry -= request.length(entry++);
        }
    }

    /** The bytes passed so far. */
    public long position() {
        return position;
    }

    public long remaining() {
        return request().length - position;
    }

    /** The bytes from here that lie together in one region, at {@link #region} and {@link #offset}. 0 if inline. */
    public long contiguous() {
        WorkRequest list = request();
        while (entry < list.entries && inEntry == list.length(entry)) {
            entry++;
            inEntry = 0;
        }
        return entry < list.entries ? list.length(entry) - inEntry : 0;
    }

    public SoftMemoryRegion region() {
        return (SoftMemoryRegion) request().region(entry);
    }

    public long offset() {
        return request().offset(entry) + inEntry;
    }

    /** Passes bytes that {@link #contiguous} has just counted. */
    public void skip(int bytes) {
        inEntry += bytes;
        position += bytes;
    }

    public void gather(MemorySegment into, long at, int bytes) throws RegionUnavailable {
        if (request().inline) {
            MemorySegment.copy(request().inlineData, (int) position, into, ValueLayout.JAVA_BYTE, at, bytes);
            position += bytes;
            return;
        }
        for (int done = 0; done < bytes; ) {
            int piece = (int) Math.min(bytes - done, contiguous());
            ((Region) request().region(entry)).gather(this, into, at + done, piece);
            skip(piece);
            done += piece;
        }
    }

    public void scatter(MemorySegment from, long at, int bytes) throws RegionUnavailable {
        scatter(from, at, bytes, false);
    }

    /** If {@code more} of the message follows, these bytes may be placed only together with it. */
    public void scatter(MemorySegment from, long at, int bytes, boolean more) throws RegionUnavailable {
        for (int done = 0; done < bytes; ) {
            int piece = (int) Math.min(bytes - done, contiguous());
            ((Region) request().region(entry)).scatter(offset(), from, at + done, piece, more);
            skip(piece);
            done += piece;
        }
    }

    private WorkRequest request() {
        return requireNonNull(request);
    }
}
