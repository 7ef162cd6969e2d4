package dev.verbena.uverbs.ipc;

import dev.verbena.uverbs.linux.ErrnoException;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A program's write to a device file. It is valid until {@link DeviceFile#write} returns. */
public interface Call {
    /** The bytes that the program wrote, aligned to 8. They are our own copy. */
    MemorySegment command();

    /** The writer. A response is written straight to its memory. */
    Caller caller();

    /** Tells the writer's threads apart. The program may have made it up. */
    default int thread() {
        return 0;
    }

    /** Our copy of the descriptor that the program wrote to. It is closed after the call. */
    int descriptor();

    /**
     * Takes a copy of the one other descriptor that the command names by its number, for the file to close. The first
     * time, this throws to have the shim repeat the call with that descriptor. So it must come before any change.
     */
    int takeNamedDescriptor(int number) throws ErrnoException;

    /** The open device file that a descriptor of ours refers to, or null. */
    @Nullable
    DeviceFile fileOf(int descriptor) throws ErrnoException;

    /** If the call succeeds, the program gets a copy of the descriptor, and its number is stored at that address. */
    void returnDescriptor(int descriptor, long address);

    /** Has a descriptor of ours closed once the reply has been sent. */
    void closeAfterReply(int descriptor);
}
