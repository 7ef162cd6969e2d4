package dev.verbena.soft.ib;

import static java.util.Objects.requireNonNull;

import dev.verbena.soft.loop.Counter;
import dev.verbena.soft.loop.Timer;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A completion queue. It holds nothing itself: arming, polling and resizing are its sink's. */
public final class IbCq {
    /** Takes the completions. */
    public interface Sink {
        /** Returns false if there is no room, which overruns the queue. */
        boolean add(IbWc completion);
    }

    private final IbDevice device;
    private final Sink sink;
    private final Consumer<IbEvent> eventHandler;
    private final Set<IbQp> queuePairs = new LinkedHashSet<>();
    private final Timer failQueuePairs;
    private @Nullable Failure overrun;

    IbCq(IbDevice device, Sink sink, Consumer<IbEvent> eventHandler) {
        this.device = device;
        this.sink = sink;
        this.eventHandler = eventHandler;
        failQueuePairs =
                device.group().newTimer(() -> List.copyOf(queuePairs).forEach(qp -> qp.fail(requireNonNull(overrun))));
    }

    /** Fails with EBUSY while a queue pair uses it. */
    public void destroy() throws IbException {
        IbException.checkUnused("completion queue", queuePairs.size(), "a queue pair");
        failQueuePairs.cancel();
    }

    void add(IbWc completion) {
        device.copier().flush();
        if (overrun == null) {
            if (sink.add(completion)) {
                return;
            }
            overrun = Failure.of(
                    Cause.QUEUE_OVERRUN, "A completion queue overran", "It was full when another completion came.");
            device.group().counters().increment(Counter.QUEUE_OVERRUNS);
            eventHandler.accept(IbEvent.CQ_ERR);
        }
        // Deferred, because one of the queue pairs is in the middle of completing a request.
        if (!failQueuePairs.isArmed()) {
            failQueuePairs.armIn(0);
        }
    }

    void attach(IbQp qp) {
        queuePairs.add(qp);
    }

    void detach(IbQp qp) {
        queuePairs.remove(qp);
    }
}
