package dev.verbena.testkit.network;

import dev.verbena.soft.loop.TimerHeap;

/** Something of a group's that the network can give work to. */
interface Source {
    /** When it next has work, by the network's clock, or {@link TimerHeap#NEVER}. Called under the group's lock. */
    long dueAt();

    /** Called under the group's lock, and not the network's. */
    void serve();
}
