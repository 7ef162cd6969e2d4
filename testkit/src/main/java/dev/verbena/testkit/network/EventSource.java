package dev.verbena.testkit.network;

import dev.verbena.soft.loop.TimerHeap;

/** A stream, acceptor or datagram port that a progress group serves. */
interface EventSource {
    /** When it next has work, by the network's clock, or {@link TimerHeap#NEVER}. Called under the group's lock. */
    long dueAt();

    /** Called under the group's lock, and not the network's. */
    void serve();
}
