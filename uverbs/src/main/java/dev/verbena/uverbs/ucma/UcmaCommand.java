package dev.verbena.uverbs.ucma;

import dev.verbena.uverbs.abi.Member;
import dev.verbena.uverbs.abi.RdmaUserCm.CmdHdr;
import dev.verbena.uverbs.abi.Struct;
import dev.verbena.uverbs.ipc.Call;
import dev.verbena.uverbs.linux.Errno;
import dev.verbena.uverbs.linux.ErrnoException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** One command whose header has been checked, and the way to the memory of the program that wrote it. */
final class UcmaCommand {
    private final Call call;
    private final Arena arena;
    private final MemorySegment body;
    private final int code;
    private final int responseBytes;

    UcmaCommand(Call call, Arena arena) throws ErrnoException {
        this.call = call;
        this.arena = arena;
        MemorySegment whole = call.command();
        long bodyBytes = whole.byteSize() - CmdHdr.STRUCT.size();
        if (bodyBytes < 0 || CmdHdr.IN.get(whole) > bodyBytes) {
            throw new ErrnoException(Errno.EINVAL, "The command is shorter than its header says");
        }
        body = whole.asSlice(CmdHdr.STRUCT.size(), CmdHdr.IN.get(whole));
        code = CmdHdr.CMD.getInt(whole);
        responseBytes = CmdHdr.OUT.getInt(whole);
    }

    int code() {
        return code;
    }

    Call call() {
        return call;
    }

    MemorySegment body(Struct struct) throws ErrnoException {
        return body(struct.size());
    }

    /** For a struct that has grown, so that an older librdmacm leaves out its members from this one on. */
    MemorySegment bodyUpTo(Member firstOptional) throws ErrnoException {
        return body(firstOptional.offset());
    }

    private MemorySegment body(int bytes) throws ErrnoException {
        if (body.byteSize() < bytes) {
            throw new ErrnoException(
                    Errno.EINVAL, "Command " + code + " has " + body.byteSize() + " bytes, and needs " + bytes);
        }
        return body;
    }

    /** Zeros to fill in, once it is known that the program has room for them. */
    MemorySegment newResponse(Struct struct) throws ErrnoException {
        return newResponse(struct, struct.size());
    }

    MemorySegment newResponse(Struct struct, Member firstOptional) throws ErrnoException {
        return newResponse(struct, firstOptional.offset());
    }

    private MemorySegment newResponse(Struct struct, int least) throws ErrnoException {
        if (responseBytes < least) {
            throw new ErrnoException(Errno.ENOSPC, "The response to command " + code + " needs " + least + " bytes");
        }
        return arena.allocate(struct.size());
    }

    void respond(long address, MemorySegment response) throws ErrnoException {
        int bytes = (int) Math.min(responseBytes, response.byteSize());
        checkMapped(call.caller().memory().write(address, response, 0, bytes), address);
    }

    MemorySegment read(long address, int bytes) throws ErrnoException {
        MemorySegment copy = arena.allocate(bytes, Long.BYTES);
        checkMapped(call.caller().memory().read(address, copy, 0, bytes), address);
        return copy;
    }

    private static void checkMapped(boolean mapped, long address) throws ErrnoException {
        if (!mapped) {
            throw new ErrnoException(Errno.EFAULT, "Address 0x" + Long.toHexString(address) + " is not mapped");
        }
    }
}
