package dev.verbena.srp.client.command;

import dev.verbena.srp.wire.CommandIu;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** The commands that the initiator makes itself (SPC-4, SBC-3). Each fills a CDB of 16 bytes. */
public final class CdbBuilder {
    public static final int MAX_LUN = 0x3FFF;
    public static final int UNMAP_LIST_BYTES = 24;

    public static final int INQUIRY = 0x12;
    public static final int MODE_SENSE_6 = 0x1A;
    public static final int READ_CAPACITY_10 = 0x25;
    public static final int SYNCHRONIZE_CACHE_10 = 0x35;
    static final int UNMAP = 0x42;
    public static final int READ_16 = 0x88;
    public static final int COMPARE_AND_WRITE = 0x89;
    public static final int WRITE_16 = 0x8A;
    public static final int READ_CAPACITY_16 = 0x9E;
    public static final int REPORT_LUNS = 0xA0;

    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    private static final int FUA = 0x08;

    private CdbBuilder() {}

    public static byte[] of(int... bytes) {
        byte[] cdb = new byte[CommandIu.CDB_BYTES];
        for (int index = 0; index < bytes.length; index++) {
            cdb[index] = (byte) bytes[index];
        }
        return cdb;
    }

    /** READ(16), WRITE(16) and COMPARE AND WRITE have one layout. */
    public static void onBlocks(byte[] cdb, int opcode, boolean fua, long block, int count) {
        plain(cdb, opcode);
        cdb[1] = (byte) (fua ? FUA : 0);
        LONG.set(cdb, 2, block);
        INT.set(cdb, 10, count);
    }

    public static void plain(byte[] cdb, int opcode) {
        Arrays.fill(cdb, (byte) 0);
        cdb[0] = (byte) opcode;
    }

    /** Makes UNMAP, and writes its list of one range. */
    static void unmap(byte[] cdb, ByteBuffer list, long block, int count) {
        plain(cdb, UNMAP);
        cdb[8] = UNMAP_LIST_BYTES;
        list.putChar(0, (char) (UNMAP_LIST_BYTES - 2))
                .putChar(2, (char) (UNMAP_LIST_BYTES - 8))
                .putLong(8, block)
                .putInt(16, count);
    }

    static String describe(byte[] cdb) {
        int opcode = Byte.toUnsignedInt(cdb[0]);
        return switch (opcode) {
            case READ_16 -> "READ" + blocks(cdb);
            case WRITE_16 -> "WRITE" + blocks(cdb);
            case COMPARE_AND_WRITE -> "COMPARE AND WRITE" + blocks(cdb);
            case INQUIRY -> "INQUIRY";
            case MODE_SENSE_6 -> "MODE SENSE";
            case READ_CAPACITY_10 -> "READ CAPACITY";
            case SYNCHRONIZE_CACHE_10 -> "SYNCHRONIZE CACHE";
            case UNMAP -> "UNMAP";
            case REPORT_LUNS -> "REPORT LUNS";
            default -> "Command 0x%02x".formatted(opcode);
        };
    }

    private static String blocks(byte[] cdb) {
        int count = (int) INT.get(cdb, 10);
        return " of " + count + (count == 1 ? " block" : " blocks") + " at block "
                + Long.toUnsignedString((long) LONG.get(cdb, 2));
    }
}
