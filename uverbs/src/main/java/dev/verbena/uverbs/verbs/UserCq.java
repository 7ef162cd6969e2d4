package dev.verbena.uverbs.verbs;

import dev.verbena.soft.ib.IbCq;
import dev.verbena.soft.ib.IbException;
import dev.verbena.soft.ib.IbWc;
import dev.verbena.uverbs.linux.ErrnoException;
import dev.verbena.uverbs.verbs.event.CompletionChannels;
import dev.verbena.uverbs.verbs.event.EventSource;
import dev.verbena.uverbs.verbs.ring.CompletionRing;
import java.net.Inet4Address;
import org.jspecify.annotations.Nullable;

/** A program's completion queue: its ring, whether it is armed, and its events. */
final class UserCq {
    private final CompletionRing ring;
    private final CompletionChannels.@Nullable Channel channel;
    private final @Nullable EventSource completionEvents;
    private final EventSource asyncEvents;
    private final IbCq cq;
    private boolean armed;
    private boolean armedForAll;
    private int completionEventsRead;
    private int asyncEventsRead;

    /** It releases the channel when it is destroyed. */
    UserCq(Context context, int entries, CompletionChannels.@Nullable Channel channel, long userHandle)
            throws ErrnoException {
        this.channel = channel;
        ring = new CompletionRing(context.rings, entries, context.device.address() instanceof Inet4Address);
        completionEvents = channel == null ? null : channel.newSource(userHandle);
        asyncEvents = context.events.newSource(userHandle);
        cq = context.device.createCq(this::add, asyncEvents::raise);
    }

    IbCq cq() {
        return cq;
    }

    CompletionRing ring() {
        return ring;
    }

    /** A request for solicited completions does not narrow an earlier one for all. */
    void arm(boolean solicitedOnly) {
        armed = true;
        armedForAll |= !solicitedOnly;
    }

    private boolean add(IbWc completion) {
        if (!ring.add(completion)) {
            return false;
        }
        if (armedForAll || (armed && completion.solicited)) {
            armed = false;
            armedForAll = false;
            if (completionEvents != null) {
                completionEvents.raiseCompletion();
            }
        }
        return true;
    }

    void destroy() throws IbException {
        cq.destroy();
        ring.free();
        asyncEventsRead = asyncEvents.finish();
        completionEventsRead = completionEvents == null ? 0 : completionEvents.finish();
        if (channel != null) {
            channel.release();
        }
    }

    /** It is known once the queue has been destroyed. */
    int completionEventsRead() {
        return completionEventsRead;
    }

    /** It is known once the queue has been destroyed. */
    int asyncEventsRead() {
        return asyncEventsRead;
    }
}
