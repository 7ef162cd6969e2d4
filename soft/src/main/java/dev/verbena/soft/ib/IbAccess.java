package dev.verbena.soft.ib;

import dev.verbena.verbs.spi.AccessFlags;
import java.util.List;
import java.util.StringJoiner;

/** {@code enum ib_access_flags}. */
public final class IbAccess {
    public static final int LOCAL_WRITE = 1;
    public static final int REMOTE_WRITE = 1 << 1;
    public static final int REMOTE_READ = 1 << 2;
    public static final int REMOTE_ATOMIC = 1 << 3;
    public static final int MW_BIND = 1 << 4;
    public static final int ZERO_BASED = 1 << 5;
    public static final int ON_DEMAND = 1 << 6;
    public static final int HUGETLB = 1 << 7;
    /** The flags that a device may ignore, such as relaxed ordering. */
    public static final int OPTIONAL = 0x3FF0_0000;

    private static final List<String> NAMES =
            List.of("LOCAL_WRITE", "REMOTE_WRITE", "REMOTE_READ", "REMOTE_ATOMIC", "MW_BIND");

    private IbAccess() {}

    /** The rights among the flags, as C code gives them. */
    static String describe(int access) {
        StringJoiner names = new StringJoiner(" | ").setEmptyValue("no IBV_ACCESS flag");
        for (int bit = 0; bit < NAMES.size(); bit++) {
            if ((access >>> bit & 1) != 0) {
                names.add("IBV_ACCESS_" + NAMES.get(bit));
            }
        }
        return names.toString();
    }

    /** The flag that gives one of the {@link AccessFlags}' remote rights. */
    static int fromRight(int right) {
        return switch (right) {
            case AccessFlags.REMOTE_READ -> REMOTE_READ;
            case AccessFlags.REMOTE_ATOMIC -> REMOTE_ATOMIC;
            default -> REMOTE_WRITE;
        };
    }

    /** Whether the flags let a peer change memory, which needs {@link #LOCAL_WRITE} of the region too. */
    static boolean letsPeerWrite(int access) {
        return (access & (REMOTE_WRITE | REMOTE_ATOMIC)) != 0;
    }

    /** The remote rights among the flags, as {@link AccessFlags}. */
    static int toRights(int access) {
        return ((access & REMOTE_WRITE) != 0 ? AccessFlags.REMOTE_WRITE : 0)
                | ((access & REMOTE_READ) != 0 ? AccessFlags.REMOTE_READ : 0)
                | ((access & REMOTE_ATOMIC) != 0 ? AccessFlags.REMOTE_ATOMIC : 0);
    }
}
