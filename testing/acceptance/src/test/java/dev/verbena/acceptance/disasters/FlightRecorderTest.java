package dev.verbena.acceptance.disasters;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.verbena.srp.block.BlockDevice;
import dev.verbena.srp.client.InitiatorOptions;
import dev.verbena.srp.client.SrpInitiator;
import dev.verbena.srp.server.SrpTarget;
import dev.verbena.srp.server.TargetOptions;
import dev.verbena.testkit.Endpoints;
import dev.verbena.testkit.Fabric;
import dev.verbena.testkit.RdmaTest;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.Status;
import dev.verbena.verbs.Transport;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import jdk.jfr.consumer.RecordingStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FlightRecorderTest {
    private static final String FAULT = "dev.verbena.Fault";
    private static final String COUNTER = "dev.verbena.Counter";

    @TempDir
    Path folder;

    @AutoClose
    private final Recording recording = new Recording();

    @BeforeEach
    void record() {
        recording.start();
    }

    @RdmaTest
    void aFaultIsOneEventWithItsCauseAndReport(Fabric fabric, Endpoints pair) throws Exception {
        fabric.client().failRequest(1, Status.REM_ACCESS_ERR);

        assertThatThrownBy(() -> pair.client().send(new byte[1])).isInstanceOf(RdmaException.class);

        String client = " at " + fabric.client().address().getHostAddress();
        assertThat(recorded(FAULT))
                .filteredOn(event -> event.getString("source").endsWith(client))
                .singleElement()
                .satisfies(event -> {
                    assertThat(event.getString("kind")).isEqualTo("QP_FATAL");
                    assertThat(event.getString("cause")).isEqualTo("bad-remote-buffer");
                    assertThat(event.getString("status")).isEqualTo("REM_ACCESS_ERR");
                    assertThat(event.getString("report")).contains("failed: REM_ACCESS_ERR");
                });
    }

    @Test
    void anOrderlyEndIsNoFaultAndLeavesTheLastCounts() throws Exception {
        try (Fabric fabric = Fabric.open(Transport.IWARP)) {
            Endpoints pair = fabric.connect();
            pair.client().send(new byte[77]);
            pair.server().receive();
            pair.client().close();
            assertThat(pair.server().awaitDisconnect(Duration.ofSeconds(60))).isTrue();
        }

        assertThat(recorded(FAULT)).isEmpty();
        assertThat(recorded(COUNTER))
                .extracting(event -> event.getString("name"), event -> event.getLong("value"))
                .contains(tuple("bytes_sent", 77L), tuple("bytes_received", 77L));
    }

    @RdmaTest(Transport.IWARP)
    void aTargetThatClosesIsNoLostChannel(Fabric fabric) throws Exception {
        try (BlockDevice memory = BlockDevice.memory(4096);
                SrpTarget target = new SrpTarget(List.of(memory));
                SrpInitiator initiator = SrpInitiator.connect(
                        target.listen(fabric.server().device(), 5555),
                        InitiatorOptions.defaults().withReconnectTimeout(Duration.ofMillis(1)))) {
            fabric.expect(Cause.CONNECTION_REJECTED);
            target.close();

            assertThatThrownBy(initiator::luns).isInstanceOf(RdmaException.class);
        }

        assertThat(recorded(FAULT)).noneMatch(event -> event.getString("kind").equals("CHANNEL_LOST"));
    }

    @RdmaTest(Transport.IWARP)
    void theCountersOfAnOpenDeviceComeEveryPeriod(Endpoints pair) throws Exception {
        CompletableFuture<String> counted = new CompletableFuture<>();
        try (RecordingStream stream = new RecordingStream()) {
            stream.enable(COUNTER).withPeriod(Duration.ofMillis(20));
            stream.onEvent(COUNTER, event -> {
                if (event.getLong("value") == 1234) {
                    counted.complete(event.getString("name"));
                }
            });
            stream.startAsync();

            pair.client().send(new byte[1234]);

            assertThat(counted.get(60, TimeUnit.SECONDS)).startsWith("bytes_");
        }
    }

    @RdmaTest(Transport.IWARP)
    void aTargetsFaultIsAnEventACountAndOneLineOfItsLog(Fabric fabric) throws Exception {
        List<String> log = new CopyOnWriteArrayList<>();
        try (BlockDevice memory = BlockDevice.memory(4096);
                SrpTarget target = new SrpTarget(
                        List.of(memory), TargetOptions.defaults().withObserver(event -> log.add(event.toString())));
                SrpInitiator initiator =
                        SrpInitiator.connect(target.listen(fabric.server().device(), 5555))) {
            var disk = initiator.disk(0);
            fabric.server().failRequest(1, Status.LOC_QP_OP_ERR);
            disk.read(0, MemorySegment.ofArray(new byte[512]));
        }

        assertThat(log).hasSize(4).allSatisfy(line -> assertThat(line).hasLineCount(1));
        assertThat(String.join("\n", log)).contains("logged in", "lost its channel", "[malformed-work-request]");
        assertThat(recorded(FAULT))
                .filteredOn(event -> event.getString("kind").equals("CHANNEL_LOST"))
                .extracting(event -> event.getString("source").replaceFirst(" \\S+$", ""))
                .containsExactlyInAnyOrder("SRP target", "SRP initiator of");
        assertThat(recorded(COUNTER))
                .filteredOn(event -> event.getString("source").startsWith("SRP"))
                .extracting(event -> event.getString("name"), event -> event.getLong("value"))
                .contains(tuple("logins", 2L), tuple("faults", 1L), tuple("logouts", 1L), tuple("reconnects", 1L));
    }

    private List<RecordedEvent> recorded(String name) throws IOException {
        Path file = folder.resolve(name + ".jfr");
        recording.dump(file);
        return RecordingFile.readAllEvents(file).stream()
                .filter(event -> event.getEventType().getName().equals(name))
                .toList();
    }
}
