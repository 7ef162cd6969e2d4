package dev.verbena.soft.roce.port;

import dev.verbena.soft.roce.wire.RocePacket;

/** Receives the packets of a queue pair, or MADs. It is registered and unregistered under its worker's lock. */
public interface PacketHandler {
    /** Needs no lock. */
    PortWorker worker();

    /** Takes a packet that is well formed and intact. */
    void onPacket(RocePacket packet);

    /** Called after a batch of packets, if the handler asked for that with {@link PortWorker#deferToEndOfBatch}. */
    default void endBatch() {}

    /** The device is closing. */
    default void abandon() {}
}
