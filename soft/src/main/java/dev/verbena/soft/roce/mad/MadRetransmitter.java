package dev.verbena.soft.roce.mad;

import static java.util.Objects.requireNonNull;

import dev.verbena.soft.loop.Counter;
import dev.verbena.soft.loop.Timer;
import dev.verbena.soft.roce.port.PortWorker;
import dev.verbena.soft.roce.wire.AddressVector;
import dev.verbena.soft.roce.wire.Mad;
import org.jspecify.annotations.Nullable;

/** Retransmits a MAD with exponential back-off, until it is stopped or its deadline passes. */
public final class MadRetransmitter {
    private static final long FIRST_NANOS = 50_000_000;
    private static final long MOST_NANOS = 500_000_000;

    private final PortWorker worker;
    private final AddressVector peer;
    private final Runnable onTimeUp;
    private final Timer timer;
    private @Nullable Mad mad;
    private long interval;
    private long deadline;

    public MadRetransmitter(PortWorker worker, AddressVector peer, Runnable onTimeUp) {
        this.worker = worker;
        this.peer = peer;
        this.onTimeUp = onTimeUp;
        timer = worker.newTimer(this::repeat);
    }

    public void start(Mad mad, long timeout) {
        deadline = worker.now() + timeout;
        replace(mad);
    }

    public void startIn(long delay, Mad mad, long timeout) {
        if (delay == 0) {
            start(mad, timeout);
            return;
        }
        this.mad = mad;
        deadline = worker.now() + timeout;
        interval = FIRST_NANOS;
        timer.armIn(delay);
    }

    /** Moves the deadline to this long from now. */
    public void extend(long timeout) {
        deadline = worker.now() + timeout;
    }

    /** Goes on with another datagram, to the same deadline. */
    public void replace(Mad mad) {
        this.mad = mad;
        interval = FIRST_NANOS;
        send();
    }

    private void repeat() {
        if (worker.now() >= deadline) {
            onTimeUp.run();
            return;
        }
        worker.count(Counter.RETRANSMISSIONS);
        interval = Math.min(2 * interval, MOST_NANOS);
        send();
    }

    private void send() {
        worker.send(requireNonNull(mad), peer);
        timer.armIn(Math.min(interval, deadline - worker.now()));
    }

    public void stop() {
        timer.cancel();
    }
}
