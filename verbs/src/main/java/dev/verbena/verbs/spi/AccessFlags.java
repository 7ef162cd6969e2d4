package dev.verbena.verbs.spi;

import dev.verbena.verbs.Access;
import java.util.EnumSet;
import java.util.Set;

/** A set of {@link Access} values, as bits. */
public final class AccessFlags {
    public static final int LOCAL_WRITE = 1;
    public static final int REMOTE_WRITE = 2;
    public static final int REMOTE_READ = 4;
    public static final int READ_SINK = 8;
    public static final int GRANT = 16;
    public static final int REMOTE_ATOMIC = 32;

    private AccessFlags() {}

    /** The bits of a right, with those of the rights that it implies. */
    public static int of(Access access) {
        return switch (access) {
            case LOCAL_WRITE -> LOCAL_WRITE;
            case READ_SINK -> READ_SINK | LOCAL_WRITE;
            case REMOTE_WRITE -> REMOTE_WRITE | READ_SINK | LOCAL_WRITE;
            case REMOTE_READ -> REMOTE_READ;
            case REMOTE_ATOMIC -> REMOTE_ATOMIC | LOCAL_WRITE;
            case GRANT -> GRANT;
        };
    }

    public static int of(Access... access) {
        int rights = 0;
        for (Access one : access) {
            rights |= of(one);
        }
        return rights;
    }

    public static Set<Access> toSet(int rights) {
        Set<Access> set = EnumSet.allOf(Access.class);
        set.removeIf(access -> (rights & of(access)) != of(access));
        return set;
    }
}
