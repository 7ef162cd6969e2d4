package dev.verbena.cli.bench;

import dev.verbena.cli.output.Text;
import dev.verbena.verbs.DeviceInfo;
import dev.verbena.verbs.support.Addresses;
import java.net.InetSocketAddress;
import java.util.Optional;

/** What all the rows of a run have in common. */
public record RunSettings(DeviceInfo device, InetSocketAddress server, boolean askedForCrc, int idleConnections) {
    /** Known only for software iWARP. A bench server never asks for CRCs, so there the client's choice holds. */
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
