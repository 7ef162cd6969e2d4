package dev.verbena.soft.roce;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.verbena.soft.engine.Faults;
import dev.verbena.soft.engine.ListCursor;
import dev.verbena.soft.engine.LostMemory;
import dev.verbena.soft.engine.Refusal;
import dev.verbena.soft.engine.SoftQueuePair;
import dev.verbena.verbs.spi.Rights;
import dev.verbena.verbs.spi.WorkRequest;
import dev.verbena.verbs.sync.ProgressLock;
import java.lang.foreign.MemorySegment;

/** The range of our memory that a peer's request names. It is looked up for each packet, since a grant may end. */
final class Target {
    private static final ProgressLock ATOMICS = new ProgressLock();

    private final SoftQueuePair queuePair;
    private final WorkRequest resolved = new WorkRequest(1, 0);
    private final ListCursor cursor = new ListCursor();
    private int right;
    private int key;
    private long address;
    private long length;

    Target(SoftQueuePair queuePair) {
        this.queuePair = queuePair;
    }

    /** Checks a whole range. One of no bytes touches nothing, and needs no key. */
    void aim(int right, int key, long address, long length) throws Nak {
        this.right = right;
        this.key = key;
        this.address = address;
        this.length = length;
        if (length > 0) {
            resolve(0, length);
        }
    }

    long length() {
        return length;
    }

    /** Moves a packet's payload to or from the range, whichever the right is for. */
    void transfer(long offset, Packet packet, int bytes) throws Nak {
        if (bytes == 0) {
            return;
        }
        if (offset > 0) {
            resolve(offset, bytes);
        }
        try {
            if (right == Rights.REMOTE_WRITE) {
                cursor.scatter(packet.memory, packet.payloadAt(), bytes);
            } else {
                cursor.gather(packet.memory, packet.payloadAt(), bytes);
            }
        } catch (LostMemory e) {
            throw lost(e);
        }
    }

    /** Runs an atomic, and returns what it found. It uses plain copies, which alone survive a truncated mapped file. */
    long runAtomic(Packet packet) throws Nak {
        MemorySegment scratch = packet.memory;
        try (var _ = ATOMICS.hold()) {
            try {
                cursor.gather(scratch, 0, Long.BYTES);
                long found = scratch.get(JAVA_LONG_UNALIGNED, 0);
                boolean adds = packet.opcode() == Op.FETCH_ADD;
                if (adds || found == packet.compare()) {
                    scratch.set(JAVA_LONG_UNALIGNED, 0, (adds ? found : 0) + packet.swapOrAdd());
                    cursor.start(resolved);
                    cursor.scatter(scratch, 0, Long.BYTES);
                }
                return found;
            } catch (LostMemory e) {
                throw lost(e);
            }
        }
    }

    private void resolve(long offset, long bytes) throws Nak {
        try {
            queuePair.remoteAccess().resolve(key, address + offset, bytes, right, resolved);
        } catch (Refusal e) {
            throw denied(e);
        }
        cursor.start(resolved);
    }

    private Nak lost(LostMemory lost) {
        return lost.asRefusal().map(this::denied).orElseGet(() -> Nak.failed(Faults.lost(queuePair, request(), lost)));
    }

    private Nak denied(Refusal refusal) {
        return Nak.denied(queuePair, request(), Faults.covered(length, address, key), refusal);
    }

    private String request() {
        return switch (right) {
            case Rights.REMOTE_WRITE -> "An RDMA write";
            case Rights.REMOTE_READ -> "An RDMA read";
            default -> "An atomic";
        };
    }
}
