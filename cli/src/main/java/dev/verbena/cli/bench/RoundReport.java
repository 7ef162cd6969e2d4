package dev.verbena.cli.bench;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/**
 * What the server reports to the client at the end of a round.
 *
 * @param sentBytes how many bytes came in Sends
 * @param firstWrongByte where its buffer differs from the round's pattern, or -1
 * @param allocatedBytes what its process allocated during the round
 */
record RoundReport(long sentBytes, long firstWrongByte, long allocatedBytes) {
    static final int BYTES = 24;

    void writeTo(MemorySegment memory) {
        memory.asByteBuffer().putLong(sentBytes).putLong(firstWrongByte).putLong(allocatedBytes);
    }

    static RoundReport readFrom(MemorySegment memory) {
        ByteBuffer bytes = memory.asByteBuffer();
        return new RoundReport(bytes.getLong(), bytes.getLong(), bytes.getLong());
    }
}
