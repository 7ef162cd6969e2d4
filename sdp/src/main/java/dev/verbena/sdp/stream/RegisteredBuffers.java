package dev.verbena.sdp.stream;

import dev.verbena.verbs.Access;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.ProtectionDomain;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.sync.ProgressLock;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** The buffers that a program has registered with one socket. */
final class RegisteredBuffers {
    private static final int MAX_BUFFERS = 64;

    private final ProgressLock lock = new ProgressLock();
    private final ProtectionDomain domain;
    private final List<MemoryRegion> regions = new CopyOnWriteArrayList<>();

    RegisteredBuffers(ProtectionDomain domain) {
        this.domain = domain;
    }

    void add(ByteBuffer buffer) throws RdmaException {
        try (var _ = lock.hold()) {
            ByteBuffer whole = buffer.duplicate().clear();
            if (find(whole) != null) {
                return;
            }
            if (regions.size() == MAX_BUFFERS) {
                throw new IllegalArgumentException("buffer is one too many: a socket registers at most " + MAX_BUFFERS);
            }
            MemorySegment memory = MemorySegment.ofBuffer(whole);
            regions.add(
                    buffer.isReadOnly()
                            ? domain.register(memory, Access.GRANT)
                            : domain.register(memory, Access.GRANT, Access.READ_SINK));
        }
    }

    /** The region that covers the buffer's remaining bytes, and is writable if the buffer is. */
    @Nullable
    MemoryRegion find(ByteBuffer buffer) {
        if (!buffer.isDirect() || regions.isEmpty()) {
            return null;
        }
        long address = MemorySegment.ofBuffer(buffer).address();
        for (int index = 0; index < regions.size(); index++) {
            MemorySegment memory = regions.get(index).memory();
            if (address >= memory.address()
                    && address + buffer.remaining() <= memory.address() + memory.byteSize()
                    && memory.scope().isAlive()
                    && (buffer.isReadOnly() || !memory.isReadOnly())) {
                return regions.get(index);
            }
        }
        return null;
    }
}
