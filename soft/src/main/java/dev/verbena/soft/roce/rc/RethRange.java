package dev.verbena.soft.roce.rc;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.verbena.soft.engine.QueuePairContext;
import dev.verbena.soft.engine.TransportFaults;
import dev.verbena.soft.memory.AccessViolation;
import dev.verbena.soft.memory.RegionUnavailable;
import dev.verbena.soft.memory.SgeCursor;
import dev.verbena.soft.roce.wire.BthOpcode;
import dev.verbena.soft.roce.wire.RocePacket;
import dev.verbena.verbs.spi.AccessFlags;
import dev.verbena.verbs.spi.WorkRequest;
import dev.verbena.verbs.sync.ProgressLock;
import java.lang.foreign.MemorySegment;

/**
 * The range of local memory that a peer's RETH or AtomicETH names. Its key is checked for each packet, since a memory
 * window may be invalidated in the middle of a message.
 */
final class RethRange {
    private static final ProgressLock ATOMICS = new ProgressLock();

    private final QueuePairContext queuePair;
    private final WorkRequest resolved = new WorkRequest(1, 0);
    private final SgeCursor cursor = new SgeCursor();
    private int right;
    private int key;
    private long address;
    private long length;

    RethRange(QueuePairContext queuePair) {
        this.queuePair = queuePair;
    }

    /** Checks a whole range. One of no bytes touches nothing, and needs no key. */
    void select(int right, int key, long address, long length) throws NakException {
        reselect(right, key, address, length);
        if ((queuePair.remoteRights() & right) == 0) {
            throw NakException.invalid(TransportFaults.notEnabled(queuePair, request()));
        }
        if (length > 0) {
            resolve(0);
            cursor.start(resolved);
        }
    }

    /** Returns to a range whose first packet has been transferred. */
    void reselect(int right, int key, long address, long length) {
        this.right = right;
        this.key = key;
        this.address = address;
        this.length = length;
    }

    long length() {
        return length;
    }

    /** Moves a packet's payload to or from the range, whichever the right is for. */
    void transfer(long offset, RocePacket packet, int bytes) throws NakException {
        if (bytes == 0) {
            return;
        }
        if (offset > 0) {
            resolve(offset);
            cursor.resume(resolved);
        }
        try {
            if (right == AccessFlags.REMOTE_WRITE) {
                cursor.scatter(packet.memory, packet.payloadAt(), bytes, offset + bytes < length);
            } else {
                cursor.gather(packet.memory, packet.payloadAt(), bytes);
            }
        } catch (RegionUnavailable e) {
            throw lost(e);
        }
    }

    /** Runs an atomic, and returns what it found. It uses plain copies, which alone survive a truncated mapped file. */
    long runAtomic(RocePacket packet) throws NakException {
        MemorySegment scratch = packet.memory;
        try (var _ = ATOMICS.hold()) {
            try {
                cursor.gather(scratch, 0, Long.BYTES);
                long found = scratch.get(JAVA_LONG_UNALIGNED, 0);
                boolean adds = packet.opcode() == BthOpcode.FETCH_ADD;
                if (adds || found == packet.compare()) {
                    scratch.set(JAVA_LONG_UNALIGNED, 0, (adds ? found : 0) + packet.swapOrAdd());
                    cursor.start(resolved);
                    cursor.scatter(scratch, 0, Long.BYTES);
                }
                return found;
            } catch (RegionUnavailable e) {
                throw lost(e);
            }
        }
    }

    private void resolve(long offset) throws NakException {
        try {
            queuePair.remoteAccess().resolve(key, address + offset, length - offset, right, resolved);
        } catch (AccessViolation e) {
            throw denied(e);
        }
    }

    private NakException lost(RegionUnavailable lost) {
        return lost.asViolation()
                .map(this::denied)
                .orElseGet(() -> NakException.failed(TransportFaults.lost(queuePair, request(), lost)));
    }

    private NakException denied(AccessViolation violation) {
        return NakException.denied(queuePair, request(), TransportFaults.covered(length, address, key), violation);
    }

    private String request() {
        return switch (right) {
            case AccessFlags.REMOTE_WRITE -> "An RDMA write";
            case AccessFlags.REMOTE_READ -> "An RDMA read";
            default -> "An atomic";
        };
    }
}
