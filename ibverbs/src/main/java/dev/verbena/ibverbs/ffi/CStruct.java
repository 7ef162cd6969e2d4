package dev.verbena.ibverbs.ffi;

import java.lang.foreign.Arena;

/** A C struct, by its name in the headers. */
public record CStruct(String name, long size) {
    /** Allocates a zeroed instance, and returns its address. */
    public long allocate(Arena arena) {
        return arena.allocate(size, Long.BYTES).address();
    }
}
