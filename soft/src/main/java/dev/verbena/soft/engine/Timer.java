package dev.verbena.soft.engine;

/** An action that a {@link ProgressGroup} runs under its lock when the time comes. */
public final class Timer {
    private final Timers timers;
    final Runnable action;
    long deadline;
    long order;
    boolean armed;

    Timer(Timers timers, Runnable action) {
        this.timers = timers;
        this.action = action;
    }

    public boolean isArmed() {
        return armed;
    }

    /** Sets the timer, in place of any earlier setting. It allocates, so the data path arms only an idle timer. */
    public void armIn(long nanos) {
        timers.arm(this, nanos);
    }

    public void cancel() {
        timers.cancel(this);
    }
}
