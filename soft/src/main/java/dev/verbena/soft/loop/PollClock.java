package dev.verbena.soft.loop;

import java.util.concurrent.atomic.AtomicLong;

/**
 * The time for polls that make no system call, where reading the clock would be most of the cost. While polls follow
 * each other closely, a few of them share one reading. Threads use it without a lock: a time that is too early only
 * leaves a timer to a later poll, or to the group's thread.
 */
final class PollClock {
    private static final int POLLS_A_READING = 8;

    /** Readings that are further apart than this show that the polls are not back to back. */
    private static final long CLOSE_NANOS = 2_000;

    private final ProgressGroup group;
    private final AtomicLong reading = new AtomicLong();
    private int pollsLeft;

    PollClock(ProgressGroup group) {
        this.group = group;
    }

    long now() {
        long last = reading.getOpaque();
        if (--pollsLeft > 0) {
            return last;
        }
        long now = group.now();
        reading.setOpaque(now);
        pollsLeft = now - last < CLOSE_NANOS ? POLLS_A_READING : 0;
        return now;
    }
}
