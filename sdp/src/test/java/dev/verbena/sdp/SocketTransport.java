package dev.verbena.sdp;

import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceOptions;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Locale;

/** What sockets can run over. Plain TCP proves that a test asks only for what sockets do. */
enum SocketTransport {
    TCP,
    IWARP,
    ROCE,
    SHM;

    /** The server's. RoCE has one UDP port an address, so test runs that share a machine each take their own. */
    static final InetAddress HOST = InetAddress.ofLiteral("127.5.%d.%d"
            .formatted(
                    ProcessHandle.current().pid() / 250 % 256,
                    ProcessHandle.current().pid() % 250 + 1));

    String provider() {
        return name().toLowerCase(Locale.ROOT);
    }

    Device openServer() throws IOException {
        return Device.at(HOST, DeviceOptions.defaults().withProvider(provider()));
    }

    Device openClient() throws IOException {
        return Device.toward(
                new InetSocketAddress(HOST, 7), DeviceOptions.defaults().withProvider(provider()));
    }
}
