package dev.verbena.soft.ib;

/** Where a program posts receives. It rings no doorbell, so the device looks here when a message needs one. */
public interface IbRecvRing {
    /** Removes the oldest receive, and copies it into one that has no entries. Returns false if there is none. */
    boolean take(IbRecvWr into);

    /** As {@link #take}, for the receive that so many others are ahead of, which stays where it is. */
    boolean peek(int index, IbRecvWr into);

    /** How many receives wait. */
    int size();
}
