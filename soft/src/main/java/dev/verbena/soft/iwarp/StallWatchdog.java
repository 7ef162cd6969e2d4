package dev.verbena.soft.iwarp;

import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.soft.loop.Timer;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/**
 * Fails a connection that waits for its peer and makes no progress. It checks a few times in each timeout, so the data
 * path reads no clock, and a pause of this process is not blamed on the peer.
 */
final class StallWatchdog {
    private static final int CHECKS = 4;

    /** One way of waiting for the peer, and a count that moves whenever the peer does its part. */
    static final class Wait {
        private final BooleanSupplier waiting;
        private final LongSupplier progress;
        private final Runnable onStall;
        private long seen;
        private int checks = -1;

        Wait(BooleanSupplier waiting, LongSupplier progress, Runnable onStall) {
            this.waiting = waiting;
            this.progress = progress;
            this.onStall = onStall;
        }
    }

    private final List<Wait> waits;
    private final long interval;
    private final Timer timer;

    StallWatchdog(ProgressGroup group, long timeout, Wait... waits) {
        this.waits = List.of(waits);
        interval = Math.max(1, timeout / CHECKS);
        timer = group.newTimer(this::check);
    }

    /** Called whenever one of the waits may have begun. */
    void start() {
        if (!timer.isArmed()) {
            timer.armIn(interval);
        }
    }

    void stop() {
        timer.cancel();
    }

    private void check() {
        for (Wait wait : waits) {
            long progress = wait.progress.getAsLong();
            if (!wait.waiting.getAsBoolean()) {
                wait.checks = -1;
                continue;
            }
            wait.checks = progress == wait.seen ? wait.checks + 1 : 0;
            wait.seen = progress;
            if (wait.checks == CHECKS) {
                wait.onStall.run();
                return;
            }
            start();
        }
    }
}
