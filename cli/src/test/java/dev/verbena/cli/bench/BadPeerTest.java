package dev.verbena.cli.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbena.cli.FakeServer;
import dev.verbena.cli.Run;
import dev.verbena.cli.output.Text;
import dev.verbena.verbs.Access;
import dev.verbena.verbs.Connection;
import dev.verbena.verbs.ConnectionOptions;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.RejectedException;
import dev.verbena.verbs.RemoteRegion;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each end of a bench, against a peer that does wrong. */
class BadPeerTest {
    private static final String ONE_ROUND = " --size 100 --seconds 0.01 --warmup 0";
    private static final RemoteRegion NOWHERE = new RemoteRegion(0, 1, 1);

    @Test
    void aServerWhoseMemoryHasOneWrongByteFailsARead() throws Exception {
        try (FakeServer server = new FakeServer();
                Run client = Run.start("bench --op read " + server.address() + ONE_ROUND)) {
            MemoryRegion data = server.device().allocate(100, Access.REMOTE_READ);
            fillAllBut(data, 99);
            server.take().accept(BenchRequest.encodeAccept(data.remote()));

            assertThat(client.awaitExit(1).err()).contains("Wrong data arrived from the server: byte 99 of a read");
            assertThat(client.out()).isEmpty();
        }
    }

    @ParameterizedTest
    @CsvSource({"0, 5, Wrong data arrived at the server: byte 5", "8, -1, The server received 8 bytes"})
    void aReceiptThatDoesNotMatchFailsTheRun(long sentBytes, long firstWrongByte, String message) throws Exception {
        try (FakeServer server = new FakeServer();
                Run client = Run.start("bench --op write " + server.address() + ONE_ROUND)) {
            MemoryRegion sink = server.device().allocate(101, Access.REMOTE_WRITE, Access.REMOTE_READ);
            Connection connection = server.take().accept(BenchRequest.encodeAccept(sink.remote()));
            assertThat(connection.receive()).isEmpty();
            byte[] receipt = new byte[RoundReport.BYTES];
            new RoundReport(sentBytes, firstWrongByte, 0).writeTo(MemorySegment.ofArray(receipt));
            connection.send(receipt);

            assertThat(client.awaitExit(1).err()).contains(message);
        }
    }

    @Test
    void theServerFindsAWrongByteAndDataLeftFromTheRoundBefore() throws Exception {
        BenchRequest hello =
                new BenchRequest(Workload.bandwidth(Operation.WRITE, 100, null, null), Duration.ofSeconds(60), NOWHERE);
        try (Run server = Run.start("bench --listen :0");
                Device device = Device.toward(server.socketAddress());
                Connection client = connect(device, server, hello.encode())) {
            MemoryRegion data = device.allocate(100);
            fillAllBut(data, 42);
            client.write(data, BenchRequest.decodeAccept(client.privateData()));

            assertThat(endRound(client).firstWrongByte()).isEqualTo(42);
            assertThat(endRound(client).firstWrongByte()).isZero();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "4, knows no operation or mode 127",
        "6, --size is 2130706532",
        "10, --depth is",
        "14, --batch is",
        "18, at most 3600 seconds"
    })
    void theServerRefusesACallerThatAsksForTooMuch(int offset, String reason) throws Exception {
        byte[] hello = new BenchRequest(Workload.latency(Operation.SEND, 100), Duration.ofSeconds(1), NOWHERE).encode();
        hello[offset] = 127;
        try (Run server = Run.start("bench --listen :0");
                Device device = Device.toward(server.socketAddress())) {
            assertThatThrownBy(() -> connect(device, server, hello))
                    .isInstanceOfSatisfying(
                            RejectedException.class,
                            rejected -> assertThat(Text.describe(rejected)).contains(reason));
        }
    }

    private static Connection connect(Device device, Run server, byte[] hello) throws Exception {
        return device.connect(
                server.socketAddress(), ConnectionOptions.defaults().withPrivateData(hello));
    }

    private static RoundReport endRound(Connection client) throws Exception {
        client.send(new byte[0]);
        return RoundReport.readFrom(MemorySegment.ofArray(client.receive()));
    }

    private static void fillAllBut(MemoryRegion region, long wrong) {
        MemorySegment memory = region.memory();
        DataPattern.fill(memory, 0);
        memory.set(ValueLayout.JAVA_BYTE, wrong, (byte) ~memory.get(ValueLayout.JAVA_BYTE, wrong));
    }
}
