package dev.verbena.uverbs.fuzz;

import dev.verbena.fuzzing.Input;
import dev.verbena.uverbs.abi.Member;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A struct that is being filled in. With an input, each member mostly gets its good value, and rarely another. */
record Fields(MemorySegment memory, @Nullable Input input) {
    Fields set(Member member, long good) {
        member.set(memory, input == null ? good : input.near(good));
        return this;
    }

    Fields set(Member member, byte[] good) {
        member.setBytes(memory, input == null ? good : Arrays.copyOf(input.spoil(good), good.length));
        return this;
    }

    /** The struct that begins at this member. */
    Fields from(Member member) {
        return from(member.offset());
    }

    Fields from(long offset) {
        return new Fields(memory.asSlice(offset), input);
    }
}
