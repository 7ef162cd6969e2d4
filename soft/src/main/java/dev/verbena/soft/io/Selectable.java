package dev.verbena.soft.io;

/** What a selection key is attached to. */
interface Selectable {
    void serve(int readyOps);
}
