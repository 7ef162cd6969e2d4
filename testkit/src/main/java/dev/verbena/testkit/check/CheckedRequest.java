package dev.verbena.testkit.check;

import java.util.List;
import java.util.OptionalLong;

/** A work request, as far as {@link StrictChecker} needs to know it. It never changes. */
public interface CheckedRequest {
    /** What the device does with a request's local buffers. */
    enum BufferUse {
        /** A Send or Write that is not inline. */
        READ,
        /** A receive, Read or atomic. */
        WRITTEN,
        NONE
    }

    /** A range of some memory. Two ranges can overlap only if their memories are equal. */
    record Buffer(Object memory, long offset, long length) {
        boolean overlaps(Buffer other) {
            return offset < other.offset + other.length
                    && other.offset < offset + length
                    && memory.equals(other.memory);
        }
    }

    BufferUse bufferUse();

    List<Buffer> buffers();

    boolean isSignalled();

    boolean isFenced();

    /** The checksum of what the buffers hold now. It is empty if they are gone, which is reported separately. */
    OptionalLong checksum();
}
