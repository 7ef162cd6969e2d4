package dev.verbena.acceptance.disasters;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.AsyncEvent;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.Listener;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ListenerEventTest {
    @Test
    void aListenerKeepsTheNewest64OfItsDroppedCallers() throws Exception {
        try (Device device = Device.at(
                        InetAddress.getLoopbackAddress(),
                        DeviceOptions.defaults().withProvider("iwarp"));
                Listener listener = device.listen(0);
                Listener other = device.listen(0)) {
            List<AsyncEvent> ofDevice = new ArrayList<>();
            while (ofDevice.size() < 70) {
                try (Socket stranger = new Socket(
                        listener.address().getAddress(), listener.address().getPort())) {
                    stranger.getOutputStream().write("GET / HTTP/1.1\r\nHost: localhost\r\n\r\n".getBytes(UTF_8));
                    ofDevice.add(device.pollEvent(Duration.ofSeconds(30)).orElseThrow());
                }
            }

            assertThat(Stream.generate(listener::pollEvent)
                            .takeWhile(Optional::isPresent)
                            .map(Optional::orElseThrow))
                    .containsExactlyElementsOf(ofDevice.subList(6, 70));
            assertThat(other.pollEvent()).isEmpty();
        }
    }
}
