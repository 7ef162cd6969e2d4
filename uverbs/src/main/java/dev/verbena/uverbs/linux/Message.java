package dev.verbena.uverbs.linux;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** A reusable buffer for one message on a Unix socket, with the descriptors that it carries. It never blocks. */
public final class Message {
    private static final int MOST_DESCRIPTORS = 2;
    private static final int SCM_RIGHTS = 1;
    private static final int MSG_TRUNC = 0x20;
    private static final int MSG_CMSG_CLOEXEC = 0x4000_0000;

    // In struct msghdr.
    private static final int MSG_IOV = 16;
    private static final int MSG_IOVLEN = 24;
    private static final int MSG_CONTROL = 32;
    private static final int MSG_CONTROLLEN = 40;
    private static final int MSG_FLAGS = 48;
    private static final int MSGHDR_BYTES = 56;

    // In struct cmsghdr.
    private static final int CMSG_LEVEL = 8;
    private static final int CMSG_TYPE = 12;
    private static final int CMSG_DATA = 16;

    private final Arena arena = Arena.ofAuto();
    private final MemorySegment header = arena.allocate(MSGHDR_BYTES, Long.BYTES);
    private final MemorySegment vector = arena.allocate(JAVA_LONG, 2);
    private final MemorySegment control = arena.allocate(CMSG_DATA + MOST_DESCRIPTORS * Integer.BYTES, Long.BYTES);
    private final MemorySegment bytes;
    private final int[] descriptors = {-1, -1};

    public Message(int capacity) {
        bytes = arena.allocate(capacity, Long.BYTES);
        vector.setAtIndex(JAVA_LONG, 0, bytes.address());
        header.set(JAVA_LONG, MSG_IOV, vector.address());
        header.set(JAVA_LONG, MSG_IOVLEN, 1);
        header.set(JAVA_LONG, MSG_CONTROL, control.address());
    }

    public MemorySegment bytes() {
        return bytes;
    }

    /** Returns the message's length, 0 at the end of the connection, or the negated errno. */
    public int receive(int socket) {
        closeDescriptors();
        prepare(bytes.byteSize(), control.byteSize());
        int length = Syscall.RECVMSG.call(socket, header.address(), UnixSockets.MSG_DONTWAIT | MSG_CMSG_CLOEXEC, 0);
        if (length >= 0
                && header.get(JAVA_LONG, MSG_CONTROLLEN) > 0
                && control.get(JAVA_INT, CMSG_TYPE) == SCM_RIGHTS) {
            int count = (int) (control.get(JAVA_LONG, 0) - CMSG_DATA) / Integer.BYTES;
            MemorySegment.copy(control, JAVA_INT, CMSG_DATA, descriptors, 0, count);
        }
        return length;
    }

    /** Whether the message that was received was longer than the buffer. */
    public boolean isTruncated() {
        return (header.get(JAVA_INT, MSG_FLAGS) & MSG_TRUNC) != 0;
    }

    /** A descriptor that came with the message, or -1. It is closed with the others, unless it is taken. */
    public int descriptor(int index) {
        return descriptors[index];
    }

    public int takeDescriptor(int index) {
        int taken = descriptors[index];
        descriptors[index] = -1;
        return taken;
    }

    public void closeDescriptors() {
        for (int index = 0; index < MOST_DESCRIPTORS; index++) {
            Syscall.close(takeDescriptor(index));
        }
    }

    /** Sends the first bytes, with a copy of the descriptor unless that is negative. Returns whether they went. */
    public boolean send(int socket, int length, int descriptor) {
        prepare(length, descriptor < 0 ? 0 : control.byteSize());
        control.set(JAVA_LONG, 0, CMSG_DATA + Integer.BYTES);
        control.set(JAVA_INT, CMSG_LEVEL, UnixSockets.SOL_SOCKET);
        control.set(JAVA_INT, CMSG_TYPE, SCM_RIGHTS);
        control.set(JAVA_INT, CMSG_DATA, descriptor);
        return Syscall.SENDMSG.call(socket, header.address(), UnixSockets.MSG_DONTWAIT | UnixSockets.MSG_NOSIGNAL, 0)
                >= 0;
    }

    private void prepare(long length, long controlLength) {
        vector.setAtIndex(JAVA_LONG, 1, length);
        header.set(JAVA_LONG, MSG_CONTROLLEN, controlLength);
    }
}
