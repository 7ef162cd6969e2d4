package dev.verbena.srp.wire;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;

/** SRP_TSK_MGMT: a request to abort commands or reset a logical unit. */
public final class TaskManagementIu {
    public static final int BYTES = 48;

    public static final int ABORT_TASK = 0x01;
    public static final int ABORT_TASK_SET = 0x02;
    public static final int CLEAR_TASK_SET = 0x04;
    public static final int LUN_RESET = 0x08;

    // The codes of a response.
    public static final int DONE = 0x00;
    public static final int NOT_SUPPORTED = 0x04;
    public static final int FAILED = 0x05;

    private static final int FUNCTION = 30;
    private static final int MANAGED_TAG = 32;

    private TaskManagementIu() {}

    public static int function(MemorySegment iu) {
        return Iu.byteAt(iu, FUNCTION);
    }

    /** The tag of the command to abort. */
    public static long managedTag(MemorySegment iu) {
        return iu.get(Iu.LONG, MANAGED_TAG);
    }

    public static int write(MemorySegment iu, long tag, long lun, int function, long managedTag) {
        Iu.begin(iu, Iu.TASK_MANAGEMENT, tag, BYTES);
        Iu.setLun(iu, lun);
        iu.set(JAVA_BYTE, FUNCTION, (byte) function);
        iu.set(Iu.LONG, MANAGED_TAG, managedTag);
        return BYTES;
    }
}
