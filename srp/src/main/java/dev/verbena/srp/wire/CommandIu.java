package dev.verbena.srp.wire;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** SRP_CMD: a SCSI command, followed by the description of its data-out and then its data-in buffer. */
public final class CommandIu {
    public static final int BYTES = 48;
    public static final int CDB_BYTES = 16;

    /** Where Linux puts immediate data: behind 16 more bytes of CDB, and the data's length. */
    public static final int IMMEDIATE_OFFSET = 68;

    public static final int IMMEDIATE_BYTES = 8192;

    static final int NO_DATA = 0;
    static final int DIRECT = 1;
    static final int INDIRECT = 2;
    static final int IMMEDIATE = 3;

    private static final int FORMATS = 5;
    private static final int OUT_COUNT = 6;
    private static final int IN_COUNT = 7;
    private static final int ATTRIBUTE = 29;
    private static final int EXTRA_CDB = 31;
    private static final int CDB = 32;
    private static final int ORDERED = 2;

    private CommandIu() {}

    public static boolean isOrdered(MemorySegment iu) {
        return (Iu.byteAt(iu, ATTRIBUTE) & 7) == ORDERED;
    }

    /** Checks a command's layout, and reads as much of its CDB as fits, and both buffers. */
    public static void read(
            MemorySegment iu,
            int length,
            int immediateOffset,
            byte[] cdb,
            DataBufferDescriptor out,
            DataBufferDescriptor in)
            throws SrpProtocolException {
        SrpProtocolException.checkLength("A command", length, BYTES);
        int end = BYTES + (Iu.byteAt(iu, EXTRA_CDB) & ~3);
        SrpProtocolException.checkLength("A command with a long CDB", length, end);
        int cdbBytes = Math.min(end - CDB, cdb.length);
        MemorySegment.copy(iu, JAVA_BYTE, CDB, cdb, 0, cdbBytes);
        Arrays.fill(cdb, cdbBytes, cdb.length, (byte) 0);

        int formats = Iu.byteAt(iu, FORMATS);
        end = out.read(iu, end, length, formats >> 4, Iu.byteAt(iu, OUT_COUNT), immediateOffset);
        end = in.read(iu, end, length, formats & 0xF, Iu.byteAt(iu, IN_COUNT), 0);
        if (out.isImmediate() && end > immediateOffset) {
            throw new SrpProtocolException("A command's descriptors run into its immediate data.");
        }
    }

    /** Writes a command with no data, and returns its length. */
    public static int write(MemorySegment iu, long tag, long lun, byte[] cdb) {
        Iu.begin(iu, Iu.COMMAND, tag, IMMEDIATE_OFFSET);
        Iu.setLun(iu, lun);
        MemorySegment.copy(cdb, 0, iu, JAVA_BYTE, CDB, CDB_BYTES);
        return BYTES;
    }

    /** Adds a direct descriptor, and returns the command's new length. */
    public static int addBuffer(MemorySegment iu, boolean out, long address, int key, int length) {
        iu.set(JAVA_BYTE, FORMATS, (byte) (out ? DIRECT << 4 : DIRECT));
        MemoryDescriptor.write(iu, BYTES, address, key, length);
        return BYTES + MemoryDescriptor.BYTES;
    }

    /** Announces immediate data, and returns the length of what goes ahead of it. */
    public static int addImmediate(MemorySegment iu, int length) {
        iu.set(JAVA_BYTE, FORMATS, (byte) (IMMEDIATE << 4));
        iu.set(Iu.INT, BYTES, length);
        return IMMEDIATE_OFFSET;
    }
}
