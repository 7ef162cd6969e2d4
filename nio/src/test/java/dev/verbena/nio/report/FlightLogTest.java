package dev.verbena.nio.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FlightLogTest {
    @Test
    void aRecordingHasClosedAndOpenConnectionsAndFallbacks(@TempDir Path folder) throws IOException {
        InetSocketAddress local = new InetSocketAddress(InetAddress.ofLiteral("192.0.2.1"), 1);
        InetSocketAddress remote = new InetSocketAddress(InetAddress.ofLiteral("192.0.2.2"), 2);
        ConnectionLog log = ConnectionLog.flightRecorder();
        Counts counts = new Counts();
        ConnectionLog.Entry early = log.opened("shm", local, remote, counts);
        Path file = folder.resolve("recording.jfr");

        try (Recording recording = new Recording()) {
            recording.start();
            log.fellBack("roce", remote, new IOException("No device"));
            counts.sent = 3;
            counts.received = 4;
            log.opened("tcp", local, remote, counts).closed();
            recording.stop();
            recording.dump(file);
        }
        early.closed();

        assertThat(RecordingFile.readAllEvents(file))
                .filteredOn(event -> event.getEventType().getName().startsWith("dev.verbena."))
                .map(FlightLogTest::describe)
                .containsOnlyOnce(
                        "dev.verbena.SocketFallback roce 192.0.2.2:2 No device",
                        "dev.verbena.SocketConnection tcp 192.0.2.1:1 192.0.2.2:2 3 4 false",
                        "dev.verbena.SocketConnection shm 192.0.2.1:1 192.0.2.2:2 3 4 true");
    }

    private static String describe(RecordedEvent event) {
        return Stream.of("provider", "address", "reason", "local", "remote", "bytesSent", "bytesReceived", "open")
                .filter(event::hasField)
                .map(field -> " " + event.getValue(field))
                .collect(Collectors.joining("", event.getEventType().getName(), ""));
    }
}
