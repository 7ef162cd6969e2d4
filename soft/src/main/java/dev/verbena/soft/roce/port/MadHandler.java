package dev.verbena.soft.roce.port;

import dev.verbena.soft.roce.wire.AddressVector;
import dev.verbena.soft.roce.wire.Mad;
import dev.verbena.soft.roce.wire.RocePacket;

/** Receives the management datagrams that it has registered for with the {@link MadDemux}. */
public interface MadHandler extends PacketHandler {
    void onMad(Mad mad, AddressVector from);

    @Override
    default void onPacket(RocePacket packet) {
        onMad(Mad.copyOf(packet), worker().sender());
    }
}
