package dev.verbena.soft.ib;

/** Loses or delays packets. It is asked once for each that is sent, and once for each that comes from another host. */
public interface IbPacketFilter {
    long PASS = 0;
    long DROP = -1;

    /** Returns {@link #PASS}, {@link #DROP} or a delay in nanoseconds. Packets never overtake each other. */
    long onPacket(boolean outgoing);
}
