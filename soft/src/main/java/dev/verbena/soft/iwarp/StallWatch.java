package dev.verbena.soft.iwarp;

import dev.verbena.soft.engine.ProgressGroup;
import dev.verbena.soft.engine.Timer;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/**
 * Finds a connection that waits for its peer and gets nowhere. It looks a few times in each timeout, so the data path
 * reads no clock, and a pause of our own process is not blamed on the peer.
 */
final class StallWatch {
    private static final int LOOKS = 4;

    /** One way of waiting for the peer, and a count that moves whenever the peer does its part. */
    static final class Wait {
        private final BooleanSupplier waiting;
        private final LongSupplier progress;
        private final Runnable onStall;
        private long seen;
        private int looks = -1;

        Wait(BooleanSupplier waiting, LongSupplier progress, Runnable onStall) {
            this.waiting = waiting;
            this.progress = progress;
            this.onStall = onStall;
        }
    }

    private final List<Wait> waits;
    private final long interval;
    private final Timer timer;

    StallWatch(ProgressGroup group, long timeout, Wait... waits) {
        this.waits = List.of(waits);
        interval = Math.max(1, timeout / LOOKS);
        timer = group.newTimer(this::look);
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

    private void look() {
        for (Wait wait : waits) {
            long progress = wait.progress.getAsLong();
            if (!wait.waiting.getAsBoolean()) {
                wait.looks = -1;
                continue;
            }
            wait.looks = progress == wait.seen ? wait.looks + 1 : 0;
            wait.seen = progress;
            if (wait.looks == LOOKS) {
                wait.onStall.run();
                return;
            }
            start();
        }
    }
}
