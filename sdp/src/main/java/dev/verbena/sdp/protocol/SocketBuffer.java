package dev.verbena.sdp.protocol;

import static java.util.Objects.requireNonNull;

import dev.verbena.verbs.Access;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.ProtectionDomain;
import dev.verbena.verbs.RdmaException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A socket's send or receive buffer: a ring in registered memory, which is allocated when it is first needed. */
final class SocketBuffer {
    private final ProtectionDomain domain;
    private final Access access;
    private @Nullable MemoryRegion region;
    private ByteBuffer bytes = ByteBuffer.allocate(0);
    private int wanted;
    private int head;
    private int size;

    SocketBuffer(ProtectionDomain domain, Access access, int capacity) {
        this.domain = domain;
        this.access = access;
        wanted = capacity;
    }

    /** Takes effect when the ring is next empty. */
    void resize(int capacity) {
        wanted = capacity;
    }

    /** Allocates or resizes the ring if it is empty. No RDMA Read into it may be outstanding. */
    void prepare() throws RdmaException {
        if (size > 0) {
            return;
        }
        head = 0;
        if (capacity() != wanted) {
            if (region != null) {
                region.close();
            }
            region = domain.allocate(wanted, access);
            bytes = region.memory().asByteBuffer();
        }
    }

    MemoryRegion region() {
        return requireNonNull(region);
    }

    ByteBuffer bytes() {
        return bytes;
    }

    int capacity() {
        return bytes.capacity();
    }

    int size() {
        return size;
    }

    int room() {
        return capacity() - size;
    }

    int head() {
        return head;
    }

    int tail() {
        return wrap(head + size);
    }

    /** The contiguous bytes from the head. */
    int sizeAtHead() {
        return Math.min(size, capacity() - head);
    }

    /** The contiguous free space from the tail. */
    int roomAtTail() {
        return Math.min(room(), capacity() - tail());
    }

    void added(int count) {
        size += count;
    }

    void removed(int count) {
        head = wrap(head + count);
        size -= count;
    }

    private int wrap(int index) {
        return index < capacity() ? index : index - capacity();
    }
}
