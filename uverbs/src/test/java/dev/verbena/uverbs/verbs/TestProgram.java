package dev.verbena.uverbs.verbs;

import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_ALLOC_PD;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_CREATE_CQ;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_CREATE_QP;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_GET_CONTEXT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.verbena.uverbs.abi.IbUserVerbs.AllocPd;
import dev.verbena.uverbs.abi.IbUserVerbs.CmdHdr;
import dev.verbena.uverbs.abi.IbUserVerbs.CreateCq;
import dev.verbena.uverbs.abi.IbUserVerbs.CreateQp;
import dev.verbena.uverbs.abi.IbUserVerbs.ExCreateCq;
import dev.verbena.uverbs.abi.IbUserVerbs.ExCreateQp;
import dev.verbena.uverbs.abi.IbUserVerbs.GetContext;
import dev.verbena.uverbs.abi.Struct;
import dev.verbena.uverbs.abi.Verbs;
import dev.verbena.uverbs.ipc.Call;
import dev.verbena.uverbs.ipc.Caller;
import dev.verbena.uverbs.ipc.DeviceFile;
import dev.verbena.uverbs.linux.Errno;
import dev.verbena.uverbs.linux.ErrnoException;
import dev.verbena.uverbs.linux.ProcessMemory;
import dev.verbena.uverbs.linux.Syscall;
import dev.verbena.uverbs.verbs.ring.RingFile;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Writes commands to a uverbs file as the shim would. A memfd stands for its memory. */
final class TestProgram implements AutoCloseable {
    static final long RESPONSE = 0x1000;
    static final int RESPONSE_ROOM = 400;

    private final RingFile memory = new RingFile(0);
    private final Caller caller = new Caller(0, new ProcessMemory(memory.descriptor()));
    private final List<Integer> returned = new ArrayList<>();
    private final DeviceFile.Uverbs file;

    TestProgram(UverbsDevice device) throws ErrnoException {
        file = device.open();
    }

    TestProgram withContext() throws ErrnoException {
        create(IB_USER_VERBS_CMD_GET_CONTEXT, GetContext.STRUCT, _ -> {});
        return this;
    }

    int memfd() {
        return file.memfd();
    }

    /** Closes the descriptors that it was given for completion channels. */
    void closeChannels() {
        returned.forEach(Syscall::close);
        returned.clear();
    }

    static MemorySegment legacy(int number, int requestBytes) {
        MemorySegment command = Arena.ofAuto().allocate(CmdHdr.STRUCT.size() + requestBytes, Long.BYTES);
        CmdHdr.COMMAND.set(command, number);
        CmdHdr.IN_WORDS.set(command, command.byteSize() / Integer.BYTES);
        CmdHdr.OUT_WORDS.set(command, RESPONSE_ROOM / Integer.BYTES);
        if (requestBytes >= Long.BYTES) {
            command.set(JAVA_LONG, CmdHdr.STRUCT.size(), RESPONSE);
        }
        return command;
    }

    /** Runs a legacy command, and returns the first word of its response, which is any new handle. */
    int create(int number, Struct struct, Consumer<MemorySegment> filler) throws ErrnoException {
        MemorySegment command = legacy(number, struct.size());
        filler.accept(command.asSlice(CmdHdr.STRUCT.size()));
        write(command);
        return response().get(JAVA_INT, 0);
    }

    MemorySegment response() {
        return memory.memory().asSlice(RESPONSE, RESPONSE_ROOM);
    }

    void write(MemorySegment command) throws ErrnoException {
        file.write(new TestCall(caller, command, returned));
    }

    int allocPd() throws ErrnoException {
        return create(IB_USER_VERBS_CMD_ALLOC_PD, AllocPd.STRUCT, _ -> {});
    }

    int createCq(int entries) throws ErrnoException {
        return create(IB_USER_VERBS_CMD_CREATE_CQ, CreateCq.STRUCT, legacy -> {
            MemorySegment request = legacy.asSlice(CreateCq.USER_HANDLE.offset());
            ExCreateCq.CQE.set(request, entries);
            ExCreateCq.COMP_CHANNEL.set(request, -1);
        });
    }

    /** It is in the first protection domain, and uses the first completion queue. */
    int createQp(int entries, int sges) throws ErrnoException {
        return create(IB_USER_VERBS_CMD_CREATE_QP, CreateQp.STRUCT, legacy -> {
            MemorySegment request = legacy.asSlice(CreateQp.USER_HANDLE.offset());
            ExCreateQp.QP_TYPE.set(request, Verbs.IBV_QPT_RC);
            ExCreateQp.MAX_SEND_WR.set(request, entries);
            ExCreateQp.MAX_SEND_SGE.set(request, sges);
        });
    }

    @Override
    public void close() {
        closeChannels();
        file.close();
        memory.close();
    }

    private record TestCall(Caller caller, MemorySegment command, List<Integer> returned) implements Call {
        @Override
        public int descriptor() {
            return -1;
        }

        @Override
        public int takeNamedDescriptor(int number) throws ErrnoException {
            throw new ErrnoException(Errno.EBADF, "The program has no such descriptor");
        }

        @Override
        public @Nullable DeviceFile fileOf(int descriptor) {
            return null;
        }

        @Override
        public void returnDescriptor(int descriptor, long address) {}

        @Override
        public void closeAfterReply(int descriptor) {
            returned.add(descriptor);
        }
    }
}
