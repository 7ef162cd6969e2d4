package dev.verbena.uverbs.verbs;

import dev.verbena.uverbs.linux.Errno;
import dev.verbena.uverbs.linux.ErrnoException;

/** How many objects of one kind a device may have, over all its contexts. */
final class Quota {
    private final String kind;
    private final int limit;
    private int used;

    Quota(String kind, int limit) {
        this.kind = kind;
        this.limit = limit;
    }

    String kind() {
        return kind;
    }

    int limit() {
        return limit;
    }

    int used() {
        return used;
    }

    void checkRoom() throws ErrnoException {
        if (used >= limit) {
            throw new ErrnoException(Errno.ENOMEM, "The device has its limit of " + limit + " " + kind + "s.");
        }
    }

    void take() {
        used++;
    }

    void giveBack() {
        used--;
    }
}
