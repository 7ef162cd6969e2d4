package dev.verbena.soft.ib;

/** Where a program posts a queue pair's send requests. */
public interface IbSendRing {
    /** Copies the oldest request that was not yet taken into one that has no entries. Returns false if there is none. */
    boolean take(IbSendWr into);

    /** Frees the slots of the oldest requests that were taken. It is called before their completion is given. */
    void retire(int count);

    /** The queue pair goes to RESET, so every request is dropped, taken or not. */
    void reset();
}
