package dev.verbena.uverbs.ipc;

import dev.verbena.uverbs.linux.Errno;
import dev.verbena.uverbs.linux.ErrnoException;
import dev.verbena.uverbs.linux.FileId;
import dev.verbena.uverbs.linux.Message;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A call that came from the shim. */
record ShimCall(
        Caller caller, int thread, MemorySegment command, Message request, Reply reply, Map<FileId, DeviceFile> files)
        implements Call {
    @Override
    public int descriptor() {
        return request.descriptor(0);
    }

    @Override
    public int takeNamedDescriptor(int number) throws ErrnoException {
        int taken = request.takeDescriptor(1);
        if (taken < 0) {
            reply.want(number);
            throw new ErrnoException(Errno.EBADF, "The command names descriptor " + number);
        }
        return taken;
    }

    @Override
    public @Nullable DeviceFile fileOf(int descriptor) throws ErrnoException {
        return files.get(FileId.of(descriptor));
    }

    @Override
    public void returnDescriptor(int descriptor, long address) {
        reply.attach(descriptor, address);
    }

    @Override
    public void closeAfterReply(int descriptor) {
        reply.closeAfterSending(descriptor);
    }
}
