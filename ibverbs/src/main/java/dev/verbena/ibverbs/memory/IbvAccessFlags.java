package dev.verbena.ibverbs.memory;

import dev.verbena.ibverbs.ffi.Verbs;
import dev.verbena.verbs.spi.AccessFlags;

/** Turns a region's or a grant's rights into {@code ibv_access_flags}. */
final class IbvAccessFlags {
    private IbvAccessFlags() {}

    static int of(int rights, boolean iwarp, boolean windows) {
        // On iWARP a Read Response is placed like a Write, so the sink of a Read needs remote write access.
        int sink = iwarp ? AccessFlags.READ_SINK : 0;
        return flag(rights, AccessFlags.LOCAL_WRITE, Verbs.IBV_ACCESS_LOCAL_WRITE)
                | flag(rights, AccessFlags.REMOTE_WRITE | sink, Verbs.IBV_ACCESS_REMOTE_WRITE)
                | flag(rights, AccessFlags.REMOTE_READ, Verbs.IBV_ACCESS_REMOTE_READ)
                | flag(rights, AccessFlags.REMOTE_ATOMIC, Verbs.IBV_ACCESS_REMOTE_ATOMIC)
                | flag(rights, windows ? AccessFlags.GRANT : 0, Verbs.IBV_ACCESS_MW_BIND);
    }

    private static int flag(int rights, int any, int flag) {
        return (rights & any) != 0 ? flag : 0;
    }
}
