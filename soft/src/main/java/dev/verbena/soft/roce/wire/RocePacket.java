package dev.verbena.soft.roce.wire;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.util.Objects.requireNonNull;

import dev.verbena.soft.net.DatagramPort;
import dev.verbena.verbs.spi.Completion;
import dev.verbena.verbs.spi.WorkRequest;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A reusable buffer for one UDP payload, with room ahead of it for the headers that the ICRC covers. Once
 * {@link #isWellFormed} has said yes, no getter of a field that the opcode has can fail.
 */
public final class RocePacket {
    static final int BASE_HEADER_BYTES = 12;
    static final int ICRC_BYTES = 4;
    public static final int MAX_MTU = 4096;

    /** Where the base transport header starts. */
    public static final int START = 64;

    /** A full payload behind the longest headers, and a word more, so that a datagram that was cut is seen as such. */
    static final int MAX_BYTES = BASE_HEADER_BYTES + 20 + MAX_MTU + ICRC_BYTES + 4;

    private static final int EXTENSION = START + BASE_HEADER_BYTES;
    private static final int DEFAULT_PARTITION = 0x7FFF;

    public final ByteBuffer bytes;
    public final MemorySegment memory;

    /** The same memory, for calls that move a position or a limit. */
    private final ByteBuffer window;

    private @Nullable InetSocketAddress source;
    private int length;

    public RocePacket(Arena arena) {
        memory = arena.allocate(START + MAX_BYTES, Long.BYTES);
        bytes = memory.asByteBuffer();
        window = bytes.duplicate();
    }

    /** Becomes a copy of a packet that was received. */
    public void copyFrom(RocePacket other) {
        MemorySegment.copy(other.memory, START, memory, START, other.length);
        source = other.source;
        length = other.length;
    }

    public ByteBuffer window(int from, int to) {
        return window.limit(to).position(from);
    }

    /** Takes a datagram, if one waits. */
    @SuppressWarnings("ReferenceEquality") // Storing a reference costs a collector's barrier.
    public boolean receiveFrom(DatagramPort port) throws IOException {
        InetSocketAddress sender = port.receive(window(START, START + MAX_BYTES));
        if (sender == null) {
            return false;
        }
        if (sender != source) {
            source = sender;
        }
        length = window.position() - START;
        return true;
    }

    public InetSocketAddress source() {
        return requireNonNull(source);
    }

    /** The bytes of the UDP payload. */
    public int length() {
        return length;
    }

    public byte[] toBytes() {
        return memory.asSlice(START, length).toArray(JAVA_BYTE);
    }

    public boolean isWellFormed() {
        int header = length < BASE_HEADER_BYTES ? 0 : BthOpcode.headerBytes(opcode());
        if (header == 0 || length % 4 != 0 || (bytes.get(START + 1) & 0x0F) != 0) {
            return false;
        }
        int payload = payloadBytes();
        return payload >= 0 && payload <= (has(BthOpcode.PAYLOAD) ? MAX_MTU : 0);
    }

    public boolean isInDefaultPartition() {
        return (bytes.getShort(START + 2) & DEFAULT_PARTITION) == DEFAULT_PARTITION;
    }

    /** Writes the base header and the padding, and leaves other headers and the payload to the caller. */
    public RocePacket begin(int opcode, int queuePair, long psn, int payloadBytes) {
        int pad = -payloadBytes & 3;
        length = BthOpcode.headerBytes(opcode) + payloadBytes + pad + ICRC_BYTES;
        bytes.putInt(START + length - ICRC_BYTES - 4, 0)
                .putInt(START, opcode << 24 | pad << 20 | 0xFFFF)
                .putInt(START + 4, queuePair)
                .putInt(START + 8, (int) psn & Psn.MASK);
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
        memory.asSlice(EXTENSION, length - BASE_HEADER_BYTES).fill((byte) 0);
    }

    public int opcode() {
        return bytes.get(START) & 0xFF;
    }

    public boolean has(int traits) {
        return BthOpcode.has(opcode(), traits);
    }

    public int queuePair() {
        return bytes.getInt(START + 4) & Psn.MASK;
    }

    public int psn() {
        return bytes.getInt(START + 8) & Psn.MASK;
    }

    public boolean isSolicited() {
        return bytes.get(START + 1) < 0;
    }

    public boolean hasAckReq() {
        return bytes.get(START + 8) < 0;
    }

    public void setAckReq() {
        bytes.put(START + 8, (byte) 0x80);
    }

    public int payloadAt() {
        return START + BthOpcode.headerBytes(opcode());
    }

    public int payloadBytes() {
        return length - BthOpcode.headerBytes(opcode()) - (bytes.get(START + 1) >> 4 & 3) - ICRC_BYTES;
    }

    /** Writes what only the last packet of a Send or Write has. */
    public void setLastPacketFields(WorkRequest request) {
        if (request.solicited) {
            bytes.put(START + 1, (byte) (bytes.get(START + 1) | 0x80));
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
        return bytes.getInt(EXTENSION);
    }

    public void setReth(long address, int key, long dmaLength) {
        bytes.putLong(EXTENSION, address).putInt(EXTENSION + 8, key).putInt(EXTENSION + 12, (int) dmaLength);
    }

    public void setAtomicEth(long address, int key, long swapOrAdd, long compare) {
        bytes.putLong(EXTENSION, address)
                .putInt(EXTENSION + 8, key)
                .putLong(EXTENSION + 12, swapOrAdd)
                .putLong(EXTENSION + 20, compare);
    }

    public long address() {
        return bytes.getLong(EXTENSION);
    }

    public int key() {
        return bytes.getInt(EXTENSION + 8);
    }

    public long dmaLength() {
        return Integer.toUnsignedLong(bytes.getInt(EXTENSION + 12));
    }

    public long swapOrAdd() {
        return bytes.getLong(EXTENSION + 12);
    }

    public long compare() {
        return bytes.getLong(EXTENSION + 20);
    }

    public void setAeth(int syndrome, int msn) {
        bytes.putInt(EXTENSION, syndrome << 24 | (msn & Psn.MASK));
    }

    public int syndrome() {
        return bytes.get(EXTENSION) & 0x7F;
    }

    public void setOriginal(long value) {
        bytes.putLong(EXTENSION + 4, value);
    }

    /** What an atomic found. */
    public long original() {
        return bytes.getLong(EXTENSION + 4);
    }

    public void setDeth(int queueKey, int sourceQueuePair) {
        bytes.putInt(EXTENSION, queueKey).putInt(EXTENSION + 4, sourceQueuePair);
    }

    public int queueKey() {
        return bytes.getInt(EXTENSION);
    }

    public int sourceQueuePair() {
        return bytes.getInt(EXTENSION + 4) & Psn.MASK;
    }
}
