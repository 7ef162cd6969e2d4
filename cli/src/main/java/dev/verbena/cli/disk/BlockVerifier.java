package dev.verbena.cli.disk;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.security.SecureRandom;
import java.util.BitSet;

/**
 * Stamps what a load writes, and checks what it reads. The area is cut into pieces of one request each. A piece has at
 * most one request in flight, so its last write is known.
 */
final class BlockVerifier {
    /** Keeps the table to 64 MiB. */
    static final int MAX_PIECES = 1 << 24;

    private final long firstBlock;
    private final int blockSize;
    private final int blocksInPiece;
    private final BlockStamp stamp;
    private final int[] writes;
    private final BitSet busy;

    /** A random number for this run. It is the high half of each generation, so stamps of earlier runs never match. */
    private final long run = (long) new SecureRandom().nextInt() << 32;

    private long checkedBlocks;
    private long unstampedBlocks;

    BlockVerifier(MemorySegment buffer, long firstBlock, int blockSize, int blocksInPiece, int pieces) {
        this.firstBlock = firstBlock;
        this.blockSize = blockSize;
        this.blocksInPiece = blocksInPiece;
        stamp = new BlockStamp(buffer, blockSize);
        writes = new int[pieces];
        busy = new BitSet(pieces);
        // BitSet.clear searches downwards for the highest word in use. A bit that stays set keeps that search short.
        busy.set(pieces);
    }

    /** Marks the wanted piece busy, or else the next free one, and returns it. At least one piece must be free. */
    int claim(int wanted) {
        int piece = busy.nextClearBit(wanted);
        if (piece >= writes.length) {
            piece = busy.nextClearBit(0);
        }
        busy.set(piece);
        return piece;
    }

    void release(int piece) {
        busy.clear(piece);
    }

    /** Fills the buffer from {@code at} with the piece's next generation. */
    void stamp(int piece, long at) {
        writes[piece] = writes[piece] == -1 ? 1 : writes[piece] + 1;
        for (int i = 0; i < blocksInPiece; i++) {
            stamp.put(at + (long) i * blockSize, address(piece, i), generation(piece));
        }
    }

    /**
     * Checks a piece that was read. If this run has not written it, each block must have an intact stamp or no stamp.
     */
    void check(int piece, long at) throws IOException {
        boolean written = writes[piece] != 0;
        for (int i = 0; i < blocksInPiece; i++) {
            long block = at + (long) i * blockSize;
            long address = address(piece, i);
            if (!written && !stamp.isAt(block)) {
                unstampedBlocks++;
                continue;
            }
            String fault = stamp.isAt(block) ? stamp.fault(block, address) : "it has no stamp, so a write was lost";
            if (fault == null && written && stamp.generation(block) != generation(piece)) {
                fault = "it has generation %x in place of %x, so a write was lost or another writer is at work"
                        .formatted(stamp.generation(block), generation(piece));
            }
            if (fault != null) {
                throw new IOException("Block " + address + ", at byte " + address * blockSize + ", is wrong: " + fault);
            }
            checkedBlocks++;
        }
    }

    /** The first piece from here on that this run has written, or else one past the last. */
    int nextWritten(int from) {
        int piece = from;
        while (piece < writes.length && writes[piece] == 0) {
            piece++;
        }
        return piece;
    }

    long checkedBlocks() {
        return checkedBlocks;
    }

    long unstampedBlocks() {
        return unstampedBlocks;
    }

    private long address(int piece, int block) {
        return firstBlock + (long) piece * blocksInPiece + block;
    }

    private long generation(int piece) {
        return run | Integer.toUnsignedLong(writes[piece]);
    }
}
