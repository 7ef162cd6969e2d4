package dev.verbena.soft.engine;

import java.util.Comparator;
import java.util.TreeSet;

/** The armed timers of one group, soonest first. */
public final class Timers {
    public static final long NEVER = Long.MAX_VALUE;

    private final TreeSet<Timer> armed = new TreeSet<>(
            Comparator.<Timer>comparingLong(timer -> timer.deadline).thenComparingLong(timer -> timer.order));
    private final ProgressGroup group;
    private long next = NEVER;
    private long order;

    Timers(ProgressGroup group) {
        this.group = group;
    }

    public long nextDeadline() {
        return next;
    }

    public void runDue(long now) {
        while (next <= now) {
            Timer timer = armed.first();
            cancel(timer);
            timer.action.run();
        }
    }

    void arm(Timer timer, long nanos) {
        cancel(timer);
        timer.deadline = group.now() + nanos;
        timer.order = order++;
        timer.armed = true;
        armed.add(timer);
        if (timer.deadline < next) {
            next = timer.deadline;
            group.deadlineMoved(next);
        }
    }

    void cancel(Timer timer) {
        if (timer.armed) {
            timer.armed = false;
            armed.remove(timer);
            next = armed.isEmpty() ? NEVER : armed.first().deadline;
        }
    }
}
