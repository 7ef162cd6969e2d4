package dev.verbena.uverbs.ucma;

import static dev.verbena.uverbs.abi.RdmaUserCm.RDMA_OPTION_ID;
import static dev.verbena.uverbs.abi.RdmaUserCm.RDMA_OPTION_ID_ACK_TIMEOUT;
import static dev.verbena.uverbs.abi.RdmaUserCm.RDMA_OPTION_ID_AFONLY;
import static dev.verbena.uverbs.abi.RdmaUserCm.RDMA_OPTION_ID_REUSEADDR;
import static dev.verbena.uverbs.abi.RdmaUserCm.RDMA_OPTION_ID_TOS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.verbena.uverbs.abi.RdmaUserCm.SetOption;
import dev.verbena.uverbs.linux.Errno;
import dev.verbena.uverbs.linux.ErrnoException;
import java.lang.foreign.MemorySegment;

/** SET_OPTION, whose value is in the program's memory. */
record SetOptionCommand(UcmaCommand command, MemorySegment body) {
    private static final int MAX_ACK_TIMEOUT = 31;

    void applyTo(RdmaId id) throws ErrnoException {
        if (SetOption.LEVEL.get(body) != RDMA_OPTION_ID) {
            throw unknown();
        }
        IdOptions options = id.options();
        boolean idle = id.state() == RdmaId.State.IDLE;
        switch (SetOption.OPTNAME.getInt(body)) {
            case RDMA_OPTION_ID_TOS -> options.typeOfService = byteValue();
            case RDMA_OPTION_ID_REUSEADDR -> {
                boolean reuse = flagValue();
                id.require(idle || (reuse && !id.isListening()), "change REUSEADDR");
                options.reuseAddress = reuse;
            }
            case RDMA_OPTION_ID_AFONLY -> {
                boolean only = flagValue();
                id.require(idle || id.state() == RdmaId.State.ADDR_BOUND, "change AFONLY");
                options.oneFamilyOnly = only;
            }
            case RDMA_OPTION_ID_ACK_TIMEOUT -> {
                int timeout = byteValue();
                id.require(!id.isDatagram() && timeout <= MAX_ACK_TIMEOUT, "have the ACK timeout " + timeout);
                options.ackTimeout = timeout;
            }
            default -> throw unknown();
        }
    }

    private ErrnoException unknown() {
        return new ErrnoException(
                Errno.ENOSYS,
                "There is no option " + SetOption.OPTNAME.get(body) + " at level " + SetOption.LEVEL.get(body));
    }

    private int byteValue() throws ErrnoException {
        return Byte.toUnsignedInt(value(Byte.BYTES).get(JAVA_BYTE, 0));
    }

    private boolean flagValue() throws ErrnoException {
        return value(Integer.BYTES).get(JAVA_INT, 0) != 0;
    }

    private MemorySegment value(int bytes) throws ErrnoException {
        if (SetOption.OPTLEN.get(body) != bytes) {
            throw new ErrnoException(Errno.EINVAL, "The option's length must be " + bytes);
        }
        return command.read(SetOption.OPTVAL.get(body), bytes);
    }
}
