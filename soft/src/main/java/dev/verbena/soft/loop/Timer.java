package dev.verbena.soft.loop;

/** An action that a {@link ProgressGroup} runs under its lock when the time comes. */
public final class Timer {
    static final int IDLE = -1;

    private final TimerHeap timers;
    private final Runnable action;
    private long deadline;
    private long order;
    private int place = IDLE;

    Timer(TimerHeap timers, Runnable action) {
        this.timers = timers;
        this.action = action;
    }

    public boolean isArmed() {
        return place != IDLE;
    }

    /** Whether it will have run by then. */
    public boolean isDueBy(long time) {
        return isArmed() && deadline <= time;
    }

    /** Sets the timer, in place of any earlier setting. */
    public void armIn(long nanos) {
        timers.arm(this, nanos);
    }

    public void cancel() {
        timers.cancel(this);
    }

    boolean isBefore(Timer other) {
        return deadline != other.deadline ? deadline < other.deadline : order < other.order;
    }

    long deadline() {
        return deadline;
    }

    /** Timers with the same deadline run in rising order. */
    void schedule(long deadline, long order) {
        this.deadline = deadline;
        this.order = order;
    }

    /** The index in the heap, or {@link #IDLE}. */
    int place() {
        return place;
    }

    void moveTo(int place) {
        this.place = place;
    }

    void run() {
        action.run();
    }
}
