package dev.verbena.uverbs.verbs;

import dev.verbena.soft.ib.IbException;
import dev.verbena.soft.ib.IbPd;
import dev.verbena.soft.ib.IbSrq;
import dev.verbena.uverbs.linux.ErrnoException;
import dev.verbena.uverbs.verbs.event.EventSource;
import dev.verbena.uverbs.verbs.ring.ReceiveRing;

/** A program's shared receive queue, with its ring and its events. */
final class UserSrq {
    private final ReceiveRing ring;
    private final EventSource events;
    private final IbSrq srq;
    private int eventsRead;

    UserSrq(Context context, IbPd pd, int entries, int maxSge, long userHandle) throws ErrnoException, IbException {
        events = context.events.newSource(userHandle);
        ring = new ReceiveRing(context.rings, entries, maxSge);
        try {
            srq = pd.createSrq(ring, maxSge, events::raise);
        } catch (IbException e) {
            ring.free();
            throw e;
        }
    }

    IbSrq srq() {
        return srq;
    }

    ReceiveRing ring() {
        return ring;
    }

    void destroy() throws IbException {
        srq.destroy();
        ring.free();
        eventsRead = events.finish();
    }

    /** It is known once the queue has been destroyed. */
    int eventsRead() {
        return eventsRead;
    }
}
