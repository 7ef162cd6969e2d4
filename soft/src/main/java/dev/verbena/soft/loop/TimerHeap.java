package dev.verbena.soft.loop;

import java.util.ArrayList;
import java.util.List;

/** The armed timers of one group, in a heap with the soonest first. */
public final class TimerHeap {
    public static final long NEVER = Long.MAX_VALUE;

    private final ProgressGroup group;
    private final List<Timer> heap = new ArrayList<>();
    private long next = NEVER;
    private long order;

    TimerHeap(ProgressGroup group) {
        this.group = group;
    }

    public long nextDeadline() {
        return next;
    }

    public void runDue(long now) {
        while (next <= now) {
            Timer timer = heap.getFirst();
            cancel(timer);
            timer.run();
        }
    }

    void arm(Timer timer, long nanos) {
        timer.schedule(group.now() + nanos, order++);
        if (!timer.isArmed()) {
            timer.moveTo(heap.size());
            heap.add(timer);
        }
        long before = next;
        settle(timer, timer.place());
        if (next < before) {
            group.deadlineMoved(next);
        }
    }

    void cancel(Timer timer) {
        if (!timer.isArmed()) {
            return;
        }
        int hole = timer.place();
        timer.moveTo(Timer.IDLE);
        Timer last = heap.removeLast();
        if (hole < heap.size()) {
            settle(last, hole);
        } else if (heap.isEmpty()) {
            next = NEVER;
        }
    }

    /** Moves a timer from a place in the heap to where it belongs. */
    private void settle(Timer timer, int from) {
        int at = from;
        while (at > 0 && timer.isBefore(heap.get((at - 1) / 2))) {
            put(heap.get((at - 1) / 2), at);
            at = (at - 1) / 2;
        }
        for (int child = 2 * at + 1; at >= from && child < heap.size(); child = 2 * at + 1) {
            if (child + 1 < heap.size() && heap.get(child + 1).isBefore(heap.get(child))) {
                child++;
            }
            if (!heap.get(child).isBefore(timer)) {
                break;
            }
            put(heap.get(child), at);
            at = child;
        }
        put(timer, at);
        next = heap.getFirst().deadline();
    }

    private void put(Timer timer, int place) {
        heap.set(place, timer);
        timer.moveTo(place);
    }
}
