package dev.verbena.sdp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceOptions;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The empty Write that probes an idle connection, as iWARP carries it. */
class KeepAliveKeyTest {
    /** The start of an FPDU of 14 bytes that is a whole Write. Its STag follows. */
    private static final String EMPTY_WRITE = "000ec140";

    @Test
    void aProbeHasAKeyOtherThanZero(@TempDir Path folder) throws Exception {
        Path capture = folder.resolve("sdp.pcap");
        DeviceOptions options = DeviceOptions.defaults().withProvider("iwarp").withCapture(capture);
        try (Device device = Device.at(SocketTransport.HOST, options);
                Sdp sdp = Sdp.on(device, SdpOptions.defaults().withProbeInterval(Duration.ofMillis(10)));
                ServerSocket listener = sdp.serverSocketFactory().createServerSocket(0, 1, SocketTransport.HOST);
                Socket client = sdp.socketFactory().createSocket(SocketTransport.HOST, listener.getLocalPort());
                Socket _ = listener.accept()) {
            client.setKeepAlive(true);

            BackgroundTask.await(() -> device.counters().get("writes_sent") >= 3);
        }

        assertThat(HexFormat.of().formatHex(Files.readAllBytes(capture)))
                .contains(EMPTY_WRITE)
                .doesNotContain(EMPTY_WRITE + "00000000");
    }
}
