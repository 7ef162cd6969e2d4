package dev.verbena.acceptance.roce;

import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.RdmaException;
import java.net.InetAddress;
import java.net.InetSocketAddress;

/** Loopback addresses at which port 4791 is free, whatever else runs on the machine. */
public final class Hosts {
    public static final DeviceOptions ROCE = DeviceOptions.defaults().withProvider("roce");

    private Hosts() {}

    public static InetAddress any() throws RdmaException {
        try (Device device = Device.toward(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 1), ROCE)) {
            return device.address();
        }
    }
}
