package dev.verbena.srp.wire;

import java.lang.foreign.MemorySegment;

/**
 * A command's data-out or data-in buffer descriptor: direct, indirect or immediate. Reusable. The memory descriptors
 * are not copied out of the IU.
 */
public final class DataBufferDescriptor {
    /** Twice the number that 8 MiB needs in pages of 4 KiB. */
    public static final int MAX_DESCRIPTORS = 4096;

    private static final int INDIRECT_BYTES = MemoryDescriptor.BYTES + Integer.BYTES;

    private int format;
    private long length;
    private int start;
    private int end;
    private int descriptors;
    private boolean tableIsRemote;

    /** Returns where the description ends. An immediate offset of 0 forbids immediate data. */
    int read(MemorySegment iu, int at, int iuLength, int format, int count, int immediateOffset)
            throws SrpProtocolException {
        this.format = format;
        start = at;
        end = at;
        length = 0;
        descriptors = 0;
        tableIsRemote = false;
        switch (format) {
            case CommandIu.NO_DATA -> {}
            case CommandIu.DIRECT -> readDirect(iu, iuLength);
            case CommandIu.INDIRECT -> readIndirect(iu, iuLength, count);
            case CommandIu.IMMEDIATE -> readImmediate(iu, iuLength, immediateOffset);
            default ->
                throw new SrpProtocolException(
                        "A command has buffer format " + format + ", which SRP does not define.");
        }
        return end;
    }

    private void readDirect(MemorySegment iu, int iuLength) throws SrpProtocolException {
        end += MemoryDescriptor.BYTES;
        SrpProtocolException.checkLength("A command with a direct descriptor", iuLength, end);
        length = MemoryDescriptor.length(iu, start);
        descriptors = 1;
    }

    private void readIndirect(MemorySegment iu, int iuLength, int count) throws SrpProtocolException {
        end += INDIRECT_BYTES + count * MemoryDescriptor.BYTES;
        SrpProtocolException.checkLength("A command with indirect descriptors", iuLength, end);
        long tableBytes = MemoryDescriptor.length(iu, start);
        if (tableBytes % MemoryDescriptor.BYTES != 0 || tableBytes > MAX_DESCRIPTORS * MemoryDescriptor.BYTES) {
            throw new SrpProtocolException("A command's table has " + tableBytes + " bytes, but must be at most "
                    + MAX_DESCRIPTORS + " whole descriptors.");
        }
        descriptors = (int) (tableBytes / MemoryDescriptor.BYTES);
        if (count > descriptors) {
            throw new SrpProtocolException(
                    "A command carries " + count + " descriptors of a table that has " + descriptors + ".");
        }
        length = Iu.unsignedAt(iu, start + MemoryDescriptor.BYTES);
        tableIsRemote = count < descriptors;
        if (!tableIsRemote) {
            start += INDIRECT_BYTES;
            checkTable(iu, start);
        }
    }

    private void readImmediate(MemorySegment iu, int iuLength, int immediateOffset) throws SrpProtocolException {
        if (immediateOffset == 0) {
            throw new SrpProtocolException("A command has immediate data where the login did not agree to any.");
        }
        end += Integer.BYTES;
        SrpProtocolException.checkLength("A command with immediate data", iuLength, end);
        length = Iu.unsignedAt(iu, start);
        SrpProtocolException.checkLength("A command with immediate data", iuLength, immediateOffset + length);
        start = immediateOffset;
    }

    /** Checks that the table's descriptors add up to the buffer's length. */
    public void checkTable(MemorySegment memory, long at) throws SrpProtocolException {
        long sum = 0;
        for (long index = 0; index < descriptors; index++) {
            sum += MemoryDescriptor.length(memory, at + index * MemoryDescriptor.BYTES);
        }
        if (sum != length) {
            throw new SrpProtocolException(
                    "A command's descriptors add up to " + sum + " bytes, but it says " + length + ".");
        }
    }

    public long length() {
        return length;
    }

    public boolean isImmediate() {
        return format == CommandIu.IMMEDIATE;
    }

    /** Whether the descriptors must first be fetched from the initiator. */
    public boolean tableIsRemote() {
        return tableIsRemote;
    }

    public int descriptors() {
        return descriptors;
    }

    /** Where in the IU the immediate data, the descriptors, or the descriptor of a remote table begin. */
    public int start() {
        return start;
    }

    /** Where in the IU the description ends. */
    public int end() {
        return end;
    }
}
