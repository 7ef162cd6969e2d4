package dev.verbena.soft.io.linux;

import static java.lang.foreign.ValueLayout.JAVA_CHAR;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.verbena.soft.io.linux.Libc.Function;
import dev.verbena.soft.net.DatagramBatch;
import dev.verbena.soft.net.SegmentationException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Objects;

/** A batch with the array of {@code struct mmsghdr} that describes it to {@code sendmmsg} or {@code recvmmsg}. */
final class MessageVector extends DatagramBatch {
    static final int SOL_UDP = 17;
    static final int UDP_SEGMENT = 103;
    static final int UDP_GRO = 104;

    // struct mmsghdr
    private static final long MSG_NAME = 0;
    private static final long MSG_NAMELEN = 8;
    private static final long MSG_IOV = 16;
    private static final long MSG_IOVLEN = 24;
    private static final long MSG_CONTROL = 32;
    private static final long MSG_CONTROLLEN = 40;
    private static final long MSG_LEN = 56;
    private static final long HEADER_BYTES = 64;

    // What a header points to: a struct iovec, a struct cmsghdr with its data, and a socket address.
    private static final long IOV_BASE = 0;
    private static final long IOV_LEN = 8;
    private static final long CMSG_LEN = 16;
    private static final long CMSG_LEVEL = 24;
    private static final long CMSG_TYPE = 28;
    private static final long CMSG_DATA = 32;
    private static final long NAME = 40;
    private static final long PARTS_BYTES = NAME + SocketAddresses.BYTES;
    private static final long CONTROL_BYTES = NAME - CMSG_LEN;

    private final MemorySegment structs;
    private final MemorySegment callState;
    private final SocketAddresses addresses = new SocketAddresses();

    MessageVector(Arena arena, int messages, int bytes) {
        super(arena, messages, bytes);
        callState = Libc.newCallState(arena);
        structs = arena.allocate(messages * (HEADER_BYTES + PARTS_BYTES), HEADER_BYTES);
        for (int message = 0; message < messages; message++) {
            long header = message * HEADER_BYTES;
            long parts = partsOf(message);
            structs.set(JAVA_LONG, header + MSG_NAME, structs.address() + parts + NAME);
            structs.set(JAVA_LONG, header + MSG_IOV, structs.address() + parts + IOV_BASE);
            structs.set(JAVA_LONG, header + MSG_IOVLEN, 1);
            structs.set(JAVA_LONG, header + MSG_CONTROL, structs.address() + parts + CMSG_LEN);
            setBuffer(message, slotOffset(message), slotBytes());
            setLengths(message, CONTROL_BYTES);
        }
    }

    private long partsOf(int message) {
        return capacity() * HEADER_BYTES + message * PARTS_BYTES;
    }

    /** The range is checked, since the kernel would read or write any memory of the process. */
    private long addressOf(int offset, int length) {
        return memory().address() + Objects.checkFromIndexSize(offset, length, memory().byteSize());
    }

    private void setBuffer(int message, int offset, int length) {
        structs.set(JAVA_LONG, partsOf(message) + IOV_BASE, addressOf(offset, length));
        structs.set(JAVA_LONG, partsOf(message) + IOV_LEN, length);
    }

    private void setLengths(int message, long controlBytes) {
        structs.set(JAVA_INT, message * HEADER_BYTES + MSG_NAMELEN, SocketAddresses.BYTES);
        structs.set(JAVA_LONG, message * HEADER_BYTES + MSG_CONTROLLEN, controlBytes);
    }

    /** Sends messages from the first on, and returns how many the socket took. */
    int sendTo(int socket, int first) throws IOException {
        if (first == size() - 1 && segments(first) == 1 && sendAlone(socket, first)) {
            return 1;
        }
        for (int message = first; message < size(); message++) {
            long parts = partsOf(message);
            addresses.write(peer(message), structs, parts + NAME);
            setBuffer(message, offset(message), length(message));
            boolean segmented = length(message) > segmentSize(message);
            setLengths(message, segmented ? CONTROL_BYTES : 0);
            if (segmented) {
                structs.set(JAVA_LONG, parts + CMSG_LEN, CMSG_DATA - CMSG_LEN + Character.BYTES);
                structs.set(JAVA_INT, parts + CMSG_LEVEL, SOL_UDP);
                structs.set(JAVA_INT, parts + CMSG_TYPE, UDP_SEGMENT);
                structs.set(JAVA_CHAR, parts + CMSG_DATA, (char) segmentSize(message));
            }
        }
        long headers = structs.address() + first * HEADER_BYTES;
        int sent = Libc.attempt(Function.SENDMMSG, socket, headers, size() - first, 0, 0);
        if (sent < 0) {
            sent = Libc.callWithErrno(callState, Function.SENDMMSG, socket, headers, size() - first, 0, 0);
        }
        // Linux gives EIO for IPsec, and in older kernels for a device without checksum offload.
        if ((sent == -Libc.EIO || sent == -Libc.EINVAL || sent == -Libc.EOPNOTSUPP) && segments(first) > 1) {
            throw new SegmentationException(Libc.describe(-sent));
        }
        return sent == -Libc.EAGAIN ? 0 : Libc.check(sent);
    }

    /** The kernel has no structs to copy for {@code sendto}, which shortens a round trip. */
    private boolean sendAlone(int socket, int message) {
        long name = partsOf(message) + NAME;
        addresses.write(peer(message), structs, name);
        long data = addressOf(offset(message), length(message));
        return Libc.attemptSendto(socket, data, length(message), structs.address() + name, SocketAddresses.BYTES) >= 0;
    }

    void receiveFrom(int socket, int most) {
        clear();
        // An unconnected socket without IP_RECVERR is told of no network error, so a failure means that nothing waits.
        int received = most == 1
                ? receiveAlone(socket)
                : Libc.attempt(Function.RECVMMSG, socket, structs.address(), Math.min(most, capacity()), 0, 0);
        for (int message = 0; message < received; message++) {
            long header = message * HEADER_BYTES;
            long parts = partsOf(message);
            int length = structs.get(JAVA_INT, header + MSG_LEN);
            // UDP_GRO is the only control message that the socket has asked for.
            int segmentSize = structs.get(JAVA_LONG, header + MSG_CONTROLLEN) == 0
                    ? length
                    : structs.get(JAVA_INT, parts + CMSG_DATA);
            add(addresses.read(structs, parts + NAME), slotOffset(message), length, segmentSize);
            setLengths(message, CONTROL_BYTES);
        }
    }

    /** Does what {@code recvmmsg} does for one message, but sooner. */
    private int receiveAlone(int socket) {
        int length = Libc.attempt(Function.RECVMSG, socket, structs.address(), 0, 0, 0);
        structs.set(JAVA_INT, MSG_LEN, length);
        return length < 0 ? 0 : 1;
    }
}
