package dev.verbena.soft.roce.wire;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.util.Objects.requireNonNull;

import dev.verbena.soft.net.DatagramBatch;
import dev.verbena.verbs.spi.Completion;
import dev.verbena.verbs.spi.WorkRequest;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A movable view of one UDP payload in a buffer that may hold many. Once {@link #isWellFormed} has said yes, no getter
 * of a field that the opcode has can fail. No packet lies in the buffer's first {@link DatagramBatch#HEADROOM} bytes,
 * which a handler may use as scratch space.
 */
public final class RocePacket {
    static final int BASE_HEADER_BYTES = 12;
    static final int ICRC_BYTES = 4;
    public static final int MAX_MTU = 4096;

    /** A full payload behind the longest headers, and a word more, so that a datagram that was cut is seen as such. */
    public static final int MAX_BYTES = BASE_HEADER_BYTES + 20 + MAX_MTU + ICRC_BYTES + 4;

    private static final int MIG_REQ = 0x40;
    private static final int DEFAULT_PARTITION = 0x7FFF;

    public final ByteBuffer bytes;
    public final MemorySegment memory;

    /** The same memory, for calls that move a position or a limit. */
    private final ByteBuffer window;

    private @Nullable InetSocketAddress source;
    private int start = DatagramBatch.HEADROOM;
    private int length;
    private int opcode;
    private int segment;

    /** A packet with a buffer of its own. */
    public RocePacket(Arena arena) {
        this(arena.allocate(DatagramBatch.HEADROOM + MAX_BYTES, Long.BYTES));
    }

    public RocePacket(MemorySegment buffer) {
        memory = buffer;
        bytes = memory.asByteBuffer();
        window = bytes.duplicate();
    }

    /** Moves to where a packet is to be built. */
    public RocePacket moveTo(int offset) {
        start = offset;
        return this;
    }

    /** Moves to a packet that is in the buffer. */
    public void wrap(int offset, int bytesInPacket) {
        start = offset;
        length = bytesInPacket;
        opcode = length == 0 ? 0 : bytes.get(start) & 0xFF;
    }

    /** Notes who sent the packet, and its place in the message that the socket gave. */
    @SuppressWarnings("ReferenceEquality") // Storing a reference costs a collector's barrier.
    public void setSource(InetSocketAddress sender, int place) {
        if (sender != source) {
            source = sender;
        }
        segment = place;
    }

    /** Becomes a copy of a well-formed packet that was received. */
    public void copyFrom(RocePacket other) {
        MemorySegment.copy(other.memory, other.start, memory, start, other.length);
        source = other.source;
        length = other.length;
        opcode = other.opcode;
        segment = other.segment;
    }

    /** The packet's first bytes, until the next call. */
    public ByteBuffer window(int bytesWanted) {
        return window.limit(start + bytesWanted).position(start);
    }

    int start() {
        return start;
    }

    int segment() {
        return segment;
    }

    /** Where the headers after the base header start. */
    private int extension() {
        return start + BASE_HEADER_BYTES;
    }

    public InetSocketAddress source() {
        return requireNonNull(source);
    }

    /** The bytes of the UDP payload. */
    public int length() {
        return length;
    }

    public byte[] toBytes() {
        return memory.asSlice(start, length).toArray(JAVA_BYTE);
    }

    public boolean isWellFormed() {
        int header = length < BASE_HEADER_BYTES ? 0 : BthOpcode.headerBytes(opcode());
        if (header == 0 || length % 4 != 0 || (bytes.get(start + 1) & 0x0F) != 0) {
            return false;
        }
        int payload = payloadBytes();
        return payload >= 0 && payload <= (has(BthOpcode.PAYLOAD) ? MAX_MTU : 0);
    }

    public boolean isInDefaultPartition() {
        return (bytes.getShort(start + 2) & DEFAULT_PARTITION) == DEFAULT_PARTITION;
    }

    /** Writes the base header and the padding, and leaves other headers and the payload to the caller. */
    public RocePacket begin(int opcode, int queuePair, long psn, int payloadBytes) {
        int pad = -payloadBytes & 3;
        this.opcode = opcode;
        length = BthOpcode.headerBytes(opcode) + payloadBytes + pad + ICRC_BYTES;
        bytes.putInt(start + length - ICRC_BYTES - 4, 0)
                .putInt(start, opcode << 24 | pad << 20 | 0xFFFF)
                .putInt(start + 4, queuePair)
                .putInt(start + 8, (int) psn & Psn.MASK);
        return this;
    }

    /**
     * Becomes the longest packet that a connection with this path MTU sends, but for queue pair 0. RoCE has no such
     * queue pair, so every receiver drops it.
     */
    public void beginRouteProbe(int mtu) {
        begin(BthOpcode.WRITE_ONLY_IMMEDIATE, 0, 0, mtu).clearBody();
    }

    public boolean isRouteProbe() {
        return length >= BASE_HEADER_BYTES && opcode() == BthOpcode.WRITE_ONLY_IMMEDIATE && queuePair() == 0;
    }

    /** Zeroes all that follows the base header, which still holds an earlier packet that may have been another peer's. */
    public void clearBody() {
        memory.asSlice(extension(), length - BASE_HEADER_BYTES).fill((byte) 0);
    }

    public int opcode() {
        return opcode;
    }

    public boolean has(int traits) {
        return BthOpcode.has(opcode(), traits);
    }

    public int queuePair() {
        return bytes.getInt(start + 4) & Psn.MASK;
    }

    public int psn() {
        return bytes.getInt(start + 8) & Psn.MASK;
    }

    public boolean isSolicited() {
        return bytes.get(start + 1) < 0;
    }

    public boolean hasMigReq() {
        return (bytes.get(start + 1) & MIG_REQ) != 0;
    }

    /** Says that the queue pair is in the Migrated state, as one with no alternate path is. */
    public RocePacket setMigReq() {
        bytes.put(start + 1, (byte) (bytes.get(start + 1) | MIG_REQ));
        return this;
    }

    public boolean hasAckReq() {
        return bytes.get(start + 8) < 0;
    }

    public void setAckReq() {
        bytes.put(start + 8, (byte) 0x80);
    }

    public int payloadAt() {
        return start + BthOpcode.headerBytes(opcode());
    }

    public int payloadBytes() {
        return length - BthOpcode.headerBytes(opcode()) - (bytes.get(start + 1) >> 4 & 3) - ICRC_BYTES;
    }

    /** Writes what only the last packet of a Send or Write has. */
    public void setLastPacketFields(WorkRequest request) {
        if (request.solicited) {
            bytes.put(start + 1, (byte) (bytes.get(start + 1) | 0x80));
        }
        if (request.hasImmediate || request.invalidates) {
            bytes.putInt(payloadAt() - 4, request.hasImmediate ? request.immediate : request.remoteKey);
        }
    }

    /** Puts the immediate data or the invalidated key, if there is one, in a completion. */
    public void copyLastPacketFields(Completion completion) {
        if (has(BthOpcode.IMMEDIATE)) {
            completion.hasImmediate = true;
            completion.immediate = bytes.getInt(payloadAt() - 4);
        } else if (has(BthOpcode.INVALIDATE)) {
            completion.setInvalidated(keyToInvalidate());
        }
    }

    public int keyToInvalidate() {
        return bytes.getInt(extension());
    }

    public void setReth(long address, int key, long dmaLength) {
        bytes.putLong(extension(), address).putInt(extension() + 8, key).putInt(extension() + 12, (int) dmaLength);
    }

    public void setAtomicEth(long address, int key, long swapOrAdd, long compare) {
        bytes.putLong(extension(), address)
                .putInt(extension() + 8, key)
                .putLong(extension() + 12, swapOrAdd)
                .putLong(extension() + 20, compare);
    }

    public long address() {
        return bytes.getLong(extension());
    }

    public int key() {
        return bytes.getInt(extension() + 8);
    }

    public long dmaLength() {
        return Integer.toUnsignedLong(bytes.getInt(extension() + 12));
    }

    public long swapOrAdd() {
        return bytes.getLong(extension() + 12);
    }

    public long compare() {
        return bytes.getLong(extension() + 20);
    }

    public void setAeth(int syndrome, int msn) {
        bytes.putInt(extension(), syndrome << 24 | (msn & Psn.MASK));
    }

    public int syndrome() {
        return bytes.get(extension()) & 0x7F;
    }

    public void setOriginal(long value) {
        bytes.putLong(extension() + 4, value);
    }

    /** What an atomic found. */
    public long original() {
        return bytes.getLong(extension() + 4);
    }

    public void setDeth(int queueKey, int sourceQueuePair) {
        bytes.putInt(extension(), queueKey).putInt(extension() + 4, sourceQueuePair);
    }

    public int queueKey() {
        return bytes.getInt(extension());
    }

    public int sourceQueuePair() {
        return bytes.getInt(extension() + 4) & Psn.MASK;
    }
}
