package dev.verbena.cli.bench;

import dev.verbena.cli.output.Text;
import dev.verbena.verbs.DeviceInfo;
import dev.verbena.verbs.support.Addresses;
import java.net.InetSocketAddress;
import java.util.Optional;

/** The settings that all the workloads of a run have in common. */
public record RunSettings(DeviceInfo device, InetSocketAddress server, boolean askedForCrc, int idleConnections) {
    /**
     * Whether CRCs are used is known only for software iWARP. The server never asks for them, so the client decides.
     */
    Optional<Boolean> crc() {
        return device.provider().equals("iwarp") ? Optional.of(askedForCrc) : Optional.empty();
    }

    String describe() {
        return device.provider() + " to " + Addresses.format(server)
                + crc().map(on -> on ? ", CRC on" : ", CRC off").orElse("")
                + (idleConnections == 0 ? "" : ", " + Text.count(idleConnections, "idle connection"))
                + ", data checked";
    }
}
