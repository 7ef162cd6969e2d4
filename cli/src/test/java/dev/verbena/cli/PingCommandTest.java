package dev.verbena.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.Access;
import dev.verbena.verbs.Connection;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.RemoteRegion;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class PingCommandTest {
    @Test
    void aPingPrintsEachRoundAndASummary() throws Exception {
        try (Run server = Run.start("ping --listen :0")) {
            String address = server.address();

            Run client = Run.exiting(0, "ping " + address + " --count 3 --bind 127.0.0.1");

            assertThat(address).startsWith("127.0.0.1:");
            assertThat(client.out().lines()).hasSize(5);
            assertThat(client.out())
                    .contains("64 bytes from " + address + ": round=2 time=", "3 rounds of 64 bytes", "round trip min");
            server.awaitLog(": 3 rounds");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 64, 60_000, 1 << 20})
    void aServerTakesAnySizeUpToItsLimit(int size) throws Exception {
        try (Run server = Run.start("ping --listen :0")) {
            JsonNode json = Run.exiting(0, "ping " + server.address() + " --json --count 2 --size " + size)
                    .json();

            assertThat(json.required("size").asInt()).isEqualTo(size);
            assertThat(json.required("rounds").asInt()).isEqualTo(2);
            assertThat(json.at("/round_trip_us/p50").asDouble()).isPositive();
        }
    }

    @Test
    void aCallerOverTheLimitIsDroppedAndTheServerGoesOn() throws Exception {
        try (Run server = Run.start("ping --listen :0 --size 1k")) {
            Run.exiting(1, "ping " + server.address() + " --size 1025");

            server.awaitLog("offered 1025 bytes, and the limit is 1024");
            Run.exiting(0, "ping " + server.address() + " --size 1024");
        }
    }

    @Test
    void badCallersNeitherStopNorHoldUpAGoodOne() throws Exception {
        try (Run server = Run.start("ping --listen :0");
                Device device = Device.toward(server.socketAddress());
                Connection silent = device.connect(server.socketAddress());
                Connection babbler = device.connect(server.socketAddress());
                Connection liar = device.connect(server.socketAddress());
                Socket stranger = new Socket()) {
            babbler.send(new byte[5]);
            liar.send(advert(new RemoteRegion(4096, 0x1234, 64)));
            stranger.connect(server.socketAddress());
            stranger.getOutputStream()
                    .write("GET / HTTP/1.1\r\nHost: localhost\r\n\r\n".getBytes(StandardCharsets.UTF_8));

            server.awaitLog("does not speak rping");
            server.awaitLog("[bad-remote-buffer]");
            server.awaitLog(":" + stranger.getLocalPort());
            Run.exiting(0, "ping " + server.address());
            assertThat(silent.failure()).isEmpty();
        }
    }

    @Test
    void aSilentCallerIsDroppedAtTheTimeout() throws Exception {
        try (Run server = Run.start("ping --listen :0 --timeout 0.05");
                Device device = Device.toward(server.socketAddress());
                Connection silent = device.connect(server.socketAddress())) {
            assertThat(silent.awaitDisconnect(Run.DEADLINE)).isTrue();
            server.awaitLog("[timed-out]");
        }
    }

    @Test
    void theSixtyFifthCallerIsToldThatTheServerIsBusy() throws Exception {
        try (Run server = Run.start("ping --listen :0");
                Device device = Device.toward(server.socketAddress())) {
            for (int i = 0; i < 64; i++) {
                device.connect(server.socketAddress());
            }

            assertThat(Run.exiting(1, "ping " + server.address()).err()).contains("busy with 64 callers");
        }
    }

    @Test
    void theServerWritesBackOnlyAsFarAsTheFirstNulAsRpingDoes() throws Exception {
        try (Run server = Run.start("ping --listen :0");
                Device device = Device.toward(server.socketAddress());
                Connection caller = device.connect(server.socketAddress())) {
            MemoryRegion source = device.allocate(5, Access.REMOTE_READ);
            MemoryRegion sink = device.allocate(5, Access.REMOTE_WRITE);
            source.memory().copyFrom(MemorySegment.ofArray(new byte[] {1, 2, 0, 4, 5}));
            sink.memory().fill((byte) 9);

            for (MemoryRegion buffer : List.of(source, sink)) {
                caller.send(advert(buffer.remote()));
                assertThat(caller.receive()).hasSize(16);
            }

            assertThat(sink.memory().toArray(ValueLayout.JAVA_BYTE)).containsExactly(1, 2, 0, 9, 9);
        }
    }

    @Test
    void aServerThatWritesBackWrongDataFailsThePing() throws Exception {
        try (FakeServer server = new FakeServer();
                Run client = Run.start("ping " + server.address());
                Connection connection = server.take().accept()) {
            MemoryRegion text = server.device().allocate(64, Access.READ_SINK);
            connection.read(region(connection.receive()), text);
            assertThat(text.memory().getString(0))
                    .startsWith("rdma-ping-0: ABC")
                    .hasSize(63);
            text.memory().set(ValueLayout.JAVA_BYTE, 40, (byte) '!');
            connection.send(new byte[16]);
            connection.write(text, region(connection.receive()));
            connection.send(new byte[16]);

            assertThat(client.awaitExit(1).err()).contains("Round 0", "byte 40 of 64 is 0x21");
        }
    }

    @Test
    void aServerThatNeverAnswersFailsThePing() throws Exception {
        try (FakeServer server = new FakeServer()) {
            assertThat(Run.exiting(1, "ping --timeout 0.1 " + server.address()).err())
                    .containsAnyOf("[timed-out]", "[peer-unreachable]");
        }
    }

    @Test
    void aServersReasonForRefusingCannotSteerTheTerminal() throws Exception {
        try (FakeServer server = new FakeServer();
                Run client = Run.start("ping " + server.address())) {
            server.take().reject("no\033[2J\r\nway".getBytes(StandardCharsets.UTF_8));

            assertThat(client.awaitExit(1).err()).contains("said: no?[2J??way").doesNotContain("\033");
        }
    }

    private static byte[] advert(RemoteRegion buffer) {
        return ByteBuffer.allocate(16)
                .putLong(buffer.address())
                .putInt(buffer.key())
                .putInt((int) buffer.length())
                .array();
    }

    private static RemoteRegion region(byte[] advert) {
        ByteBuffer bytes = ByteBuffer.wrap(advert);
        return new RemoteRegion(bytes.getLong(), bytes.getInt(), bytes.getInt());
    }
}
