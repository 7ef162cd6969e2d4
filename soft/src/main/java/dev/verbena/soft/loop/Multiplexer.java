package dev.verbena.soft.loop;

/**
 * The sources of a {@link ThreadedGroup}'s work, and the way to wait for them: a selector, or the like. Unless it says
 * otherwise, each method is called under the group's lock.
 */
public interface Multiplexer {
    /** Serves the sources that are ready, without blocking. */
    void serveNow(long now);

    /** Watches every source again. It is called before {@link #select} blocks. */
    void endPolling();

    /** Waits for ready sources for so many nanoseconds, or with no limit for {@link TimerHeap#NEVER}. Needs no lock. */
    void select(long timeout);

    /** Serves the sources that {@link #select} found. */
    void serveSelected();

    /** Whether any data has been read since the last call. */
    boolean takeActivity();

    /** Ends the current or the next {@link #select}. Needs no lock. */
    void wakeUp();

    /** Releases what closed sources still hold. No thread is in {@link #select}. */
    void releaseClosed();

    /** Closes the sources that are left, and then itself. */
    void close();
}
