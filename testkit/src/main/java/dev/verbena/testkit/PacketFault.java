package dev.verbena.testkit;

import dev.verbena.testkit.network.PacketAction;

/**
 * What can happen to a packet. On iWARP a packet is a TCP segment, and TCP repairs all but {@link #CORRUPT}, so the others
 * show only as a delay.
 */
public enum PacketFault {
    DROP(PacketAction.DROP),
    /** It waits 10 ms, and so do those behind it. */
    DELAY(PacketAction.DELAY),
    DUPLICATE(PacketAction.DUPLICATE),
    /** Those that follow within 1 ms overtake it. */
    REORDER(PacketAction.REORDER),
    /** A bit flips. RoCE sends the packet again; iWARP ends the connection, or with no CRCs delivers wrong data. */
    CORRUPT(PacketAction.CORRUPT);

    final PacketAction action;

    PacketFault(PacketAction action) {
        this.action = action;
    }
}
