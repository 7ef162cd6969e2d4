package dev.verbena.testkit.network;

/** What the network does with one packet. */
public enum PacketAction {
    DELIVER,
    DROP,
    DELAY,
    DUPLICATE,
    REORDER,
    CORRUPT
}
