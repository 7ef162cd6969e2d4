package dev.verbena.ibverbs;

import java.lang.foreign.Arena;

/** A C struct, by its name in the headers. */
record Struct(String name, long size) {
    /** A zeroed one, by its address. */
    long in(Arena arena) {
        return arena.allocate(size, Long.BYTES).address();
    }
}
