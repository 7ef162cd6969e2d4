package dev.verbena.uverbs.verbs;

import dev.verbena.soft.ib.IbDevice;
import dev.verbena.uverbs.abi.RdmaUserRxe.Sge;
import dev.verbena.uverbs.linux.Errno;
import dev.verbena.uverbs.linux.ErrnoException;
import java.util.List;

/** The limits that QUERY_DEVICE reports, and how much of each is in use. */
final class Limits {
    /** A ring has a power of two of slots, and keeps one empty. */
    static final int MAX_WR = IbDevice.MAX_QP_WR - 1;

    static final int MAX_CQE = (1 << 20) - 1;
    static final int MAX_SGE = IbDevice.MAX_SGE;
    static final int MAX_INLINE_DATA = MAX_SGE * Sge.STRUCT.size();
    static final int MAX_COMPLETION_CHANNELS = 1 << 12;
    static final int COMPLETION_VECTORS = 1;

    final Quota contexts = new Quota("context", 1 << 10);
    final Quota pds = new Quota("protection domain", 1 << 14);
    final Quota mrs = new Quota("memory region", 1 << 16);
    final Quota mws = new Quota("memory window", 1 << 16);
    final Quota ahs = new Quota("address handle", 1 << 16);
    final Quota cqs = new Quota("completion queue", 1 << 13);
    final Quota qps = new Quota("queue pair", 1 << 13);
    final Quota srqs = new Quota("shared receive queue", 1 << 12);

    /** Returns a size from a command, if it is in the range. */
    static int check(String name, long value, int least, int most) throws ErrnoException {
        if (value < least || value > most) {
            throw new ErrnoException(
                    Errno.EINVAL, name + " is " + value + ", and must be from " + least + " to " + most + ".");
        }
        return (int) value;
    }

    int objectsInUse() {
        return List.of(contexts, pds, mrs, mws, ahs, cqs, qps, srqs).stream()
                .mapToInt(Quota::used)
                .sum();
    }
}
