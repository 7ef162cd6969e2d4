package dev.verbena.uverbs.monitor;

import dev.verbena.soft.ib.IbAddressSpace;
import dev.verbena.soft.ib.IbMr;
import dev.verbena.soft.ib.IbQp;
import dev.verbena.soft.ib.IbSendWr;
import dev.verbena.testkit.check.CheckedRequest;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.zip.CRC32C;

/** A native program's send request, for strict mode. Its buffers are ranges of an {@link IbAddressSpace}. */
final class PostedSend implements CheckedRequest {
    private final IbQp qp;
    private final int opcode;
    private final long wrId;
    private final int flags;
    private final boolean signalled;
    private final List<IbMr> regions = new ArrayList<>(1);
    private final List<Buffer> buffers = new ArrayList<>(1);
    private final MemorySegment scratch;

    /** {@code scratch} is native memory that the checksum may overwrite. */
    PostedSend(IbQp qp, IbSendWr request, MemorySegment scratch) {
        this.qp = qp;
        this.scratch = scratch;
        opcode = request.opcode;
        wrId = request.wrId;
        flags = request.sendFlags;
        signalled = isSignalled(qp, request);
        for (int sge = 0; sge < request.numSge() && (flags & IbSendWr.INLINE) == 0; sge++) {
            IbMr mr = qp.pd().findMr(request.lkey(sge));
            long offset = mr == null ? -1 : request.addr(sge) - mr.iova();
            // An entry that lies outside its region fails the request, which is reported as a fault.
            if (mr != null && offset >= 0 && request.length(sge) > 0 && request.length(sge) <= mr.length() - offset) {
                regions.add(mr);
                buffers.add(new Buffer(mr.memory(), mr.addr() + offset, request.length(sge)));
            }
        }
    }

    static boolean isSignalled(IbQp qp, IbSendWr request) {
        return qp.initAttr().sqSigAll() || (request.sendFlags & IbSendWr.SIGNALED) != 0;
    }

    String name() {
        return VerbsNames.request(VerbsNames.opcode(opcode), wrId, qp);
    }

    boolean uses(IbMr mr) {
        return bufferUse() != BufferUse.NONE && regions.contains(mr);
    }

    @Override
    public BufferUse bufferUse() {
        return switch (opcode) {
            case IbSendWr.SEND,
                    IbSendWr.SEND_WITH_IMM,
                    IbSendWr.SEND_WITH_INV,
                    IbSendWr.RDMA_WRITE,
                    IbSendWr.RDMA_WRITE_WITH_IMM -> buffers.isEmpty() ? BufferUse.NONE : BufferUse.READ;
            case IbSendWr.RDMA_READ, IbSendWr.ATOMIC_CMP_AND_SWP, IbSendWr.ATOMIC_FETCH_AND_ADD -> BufferUse.WRITTEN;
            default -> BufferUse.NONE;
        };
    }

    @Override
    public List<Buffer> buffers() {
        return buffers;
    }

    @Override
    public boolean isSignalled() {
        return signalled;
    }

    @Override
    public boolean isFenced() {
        return (flags & IbSendWr.FENCE) != 0;
    }

    @Override
    public OptionalLong checksum() {
        CRC32C sum = new CRC32C();
        for (Buffer buffer : buffers) {
            for (long done = 0; done < buffer.length(); done += scratch.byteSize()) {
                int bytes = (int) Math.min(scratch.byteSize(), buffer.length() - done);
                if (!((IbAddressSpace) buffer.memory()).read(buffer.offset() + done, scratch, 0, bytes)) {
                    return OptionalLong.empty();
                }
                sum.update(scratch.asByteBuffer().limit(bytes));
            }
        }
        return OptionalLong.of(sum.getValue());
    }
}
