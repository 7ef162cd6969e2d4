package dev.verbena.soft.io.nio;

/** What a selection key is attached to. */
public interface Selectable {
    void serve(int readyOps);

    /** Told that it is being polled in a loop, and needs no selector for now, or that this has ended. */
    default void setPolled(boolean polled) {}

    /** Told that its group is closing its channel, so that it frees whatever else it holds. */
    default void onGroupClosed() {}
}
