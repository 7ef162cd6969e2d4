package dev.verbena.uverbs.verbs;

import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_COMMAND_MASK;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_FLAG_EXTENDED;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.verbena.uverbs.abi.IbUserVerbs.CmdHdr;
import dev.verbena.uverbs.abi.IbUserVerbs.ExCmdHdr;
import dev.verbena.uverbs.abi.Member;
import dev.verbena.uverbs.abi.Struct;
import dev.verbena.uverbs.ipc.Call;
import dev.verbena.uverbs.linux.Errno;
import dev.verbena.uverbs.linux.ErrnoException;
import java.lang.foreign.MemorySegment;

/**
 * A command as a program wrote it, with its header checked, and its response. A handler asks for each part by its
 * struct before it changes anything, since that checks the part's size and address.
 */
final class Command {
    /** No response of ours is longer. */
    private static final int MAX_RESPONSE_BYTES = 512;

    /** Room for a response, and then for the driver's. */
    static final int SCRATCH_BYTES = 2 * MAX_RESPONSE_BYTES;

    private static final int HEADER = CmdHdr.STRUCT.size();
    private static final int EXTENDED_HEADER = HEADER + ExCmdHdr.STRUCT.size();

    private final Call call;
    private final MemorySegment scratch;
    private final int number;
    private final boolean extended;

    /** The request and then the driver's data. */
    private final MemorySegment body;

    private final int requestBytes;
    private final long responseAddress;

    /** The room for the response and then the driver's data. */
    private final int room;

    private final int extendedResponseRoom;
    private int driverOffset;
    private int responseBytes;
    private long driverAddress;
    private int driverBytes;
    private boolean mayBeProbe;

    /** @param scratch {@link #SCRATCH_BYTES} of native memory */
    Command(Call call, MemorySegment scratch) throws ErrnoException {
        this.call = call;
        this.scratch = scratch;
        MemorySegment all = call.command();
        require(all.byteSize() >= HEADER, "The command is shorter than its header.");
        int word = CmdHdr.COMMAND.getInt(all);
        int inWords = CmdHdr.IN_WORDS.getInt(all);
        int outWords = CmdHdr.OUT_WORDS.getInt(all);
        number = word & IB_USER_VERBS_CMD_COMMAND_MASK;
        extended = (word & IB_USER_VERBS_CMD_FLAG_EXTENDED) != 0;
        require((word & ~IB_USER_VERBS_CMD_FLAG_EXTENDED) == number, "The command's number has unknown flags.");
        if (extended) {
            require(all.byteSize() >= EXTENDED_HEADER, "The command is shorter than its extended header.");
            require(ExCmdHdr.CMD_HDR_RESERVED.get(all, HEADER) == 0, "The header's reserved word is not 0.");
            body = all.asSlice(EXTENDED_HEADER);
            requestBytes = inWords * Long.BYTES;
            checkLength(body, requestBytes + ExCmdHdr.PROVIDER_IN_WORDS.get(all, HEADER) * Long.BYTES);
            responseAddress = ExCmdHdr.RESPONSE.get(all, HEADER);
            extendedResponseRoom = outWords * Long.BYTES;
            room = extendedResponseRoom + ExCmdHdr.PROVIDER_OUT_WORDS.getInt(all, HEADER) * Long.BYTES;
        } else {
            checkLength(all, (long) inWords * Integer.BYTES);
            body = all.asSlice(HEADER);
            requestBytes = (int) body.byteSize();
            // A legacy request that has a response begins with its address.
            responseAddress = requestBytes < Long.BYTES ? 0 : body.get(JAVA_LONG_UNALIGNED, 0);
            extendedResponseRoom = 0;
            room = outWords * Integer.BYTES;
        }
    }

    private static void checkLength(MemorySegment written, long claimed) throws ErrnoException {
        require(written.byteSize() == claimed, "The command's length is not the one in its header.");
    }

    static void require(boolean condition, String otherwise) throws ErrnoException {
        if (!condition) {
            throw new ErrnoException(Errno.EINVAL, otherwise);
        }
    }

    Call call() {
        return call;
    }

    int number() {
        return number;
    }

    /** Libraries make this request to learn a limit, so its refusal is not reported. */
    void markAsProbe() {
        mayBeProbe = true;
    }

    boolean mayBeProbe() {
        return mayBeProbe;
    }

    boolean isExtended() {
        return extended;
    }

    MemorySegment request(Struct struct) throws ErrnoException {
        checkRoom(requestBytes, struct.size(), struct);
        // A newer library may send a longer struct, but must not use the members that we do not know.
        for (int at = struct.size(); extended && at < requestBytes; at++) {
            if (body.get(JAVA_BYTE, at) != 0) {
                throw new ErrnoException(
                        Errno.EOPNOTSUPP, "The command uses members beyond struct " + struct.name() + ".");
            }
        }
        return body.asSlice(0, struct.size());
    }

    /** The driver's data that follows a legacy request. */
    MemorySegment driverRequest(Struct request, Struct struct) throws ErrnoException {
        checkRoom(requestBytes - request.size(), struct.size(), struct);
        return body.asSlice(request.size(), struct.size());
    }

    /** Returns a zeroed response to fill in. */
    MemorySegment response(Struct struct) throws ErrnoException {
        checkRoom(room, struct.size(), struct);
        responseBytes = struct.size();
        driverOffset = responseBytes;
        return prepare(0, responseAddress, responseBytes, struct);
    }

    /** As {@link #response}. An older library takes only the start of the struct, and the member tells it how much. */
    MemorySegment extendedResponse(Struct struct, Member responseLength) throws ErrnoException {
        checkRoom(extendedResponseRoom, responseLength.offset() + responseLength.size(), struct);
        responseBytes = Math.min(extendedResponseRoom, struct.size());
        driverOffset = extendedResponseRoom;
        MemorySegment response = prepare(0, responseAddress, responseBytes, struct);
        responseLength.set(response, responseBytes);
        return response;
    }

    /** The driver's data that follows the response, which must have been asked for. */
    MemorySegment driverResponse(Struct struct) throws ErrnoException {
        checkRoom(room - driverOffset, struct.size(), struct);
        return driverResponseAt(responseAddress + driverOffset, struct);
    }

    /** As {@link #driverResponse}, for a command that gives the data's address itself and has no other response. */
    MemorySegment driverResponseAt(long address, Struct struct) throws ErrnoException {
        driverAddress = address;
        driverBytes = struct.size();
        return prepare(MAX_RESPONSE_BYTES, address, driverBytes, struct);
    }

    private MemorySegment prepare(int at, long address, int bytes, Struct struct) throws ErrnoException {
        if (!call.caller().memory().read(address, scratch, at, bytes)) {
            throw unmapped();
        }
        return scratch.asSlice(at, struct.size()).fill((byte) 0);
    }

    /** Has the program get a copy of a descriptor, with its number in a member of the response. */
    void returnDescriptor(int descriptor, Member number) {
        call.returnDescriptor(descriptor, responseAddress + number.offset());
    }

    void sendResponse() throws ErrnoException {
        send(responseAddress, 0, responseBytes);
        send(driverAddress, MAX_RESPONSE_BYTES, driverBytes);
    }

    private void send(long address, int at, int bytes) throws ErrnoException {
        if (bytes > 0 && !call.caller().memory().write(address, scratch, at, bytes)) {
            throw unmapped();
        }
    }

    private static ErrnoException unmapped() {
        return new ErrnoException(Errno.EFAULT, "The command's response has an address that is not mapped.");
    }

    private static void checkRoom(int bytes, int needed, Struct struct) throws ErrnoException {
        if (bytes < needed) {
            throw new ErrnoException(Errno.ENOSPC, "The command has too little room for struct " + struct.name() + ".");
        }
    }
}
