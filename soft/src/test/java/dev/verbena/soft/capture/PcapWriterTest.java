package dev.verbena.soft.capture;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbena.soft.sim.Simulation;
import dev.verbena.soft.sim.Traffic;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.Listener;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PcapWriterTest {
    private static final InetSocketAddress ONE = new InetSocketAddress(Simulation.host(1), 1000);
    private static final InetSocketAddress OTHER = new InetSocketAddress(Simulation.host(2), 2000);

    private Path file;

    @BeforeEach
    void name(@TempDir Path folder) {
        file = folder.resolve("traffic.pcap");
    }

    /** The IP packets in the file, which must end with the last of them. */
    private List<ByteBuffer> packets() throws IOException {
        ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(file));
        assertThat(bytes.getInt(0)).isEqualTo(0xA1B2_3C4D);
        List<ByteBuffer> packets = new ArrayList<>();
        for (int at = 24; at < bytes.limit(); at += 16 + packets.getLast().limit()) {
            packets.add(bytes.slice(at + 16, bytes.getInt(at + 8)));
        }
        return packets;
    }

    /** Runs a mix of requests between two devices, and returns the frames that both counted as sent. */
    private long exchange(String provider, boolean bothRecord) throws Exception {
        SplittableRandom random = new SplittableRandom(1);
        DeviceOptions options = DeviceOptions.defaults().withProvider(provider);
        try (Simulation simulation = new Simulation(1)) {
            List<Device> devices = List.of(
                    simulation.device(1, options.withCapture(file)),
                    simulation.device(2, bothRecord ? options.withCapture(file) : options));
            Traffic caller = new Traffic(devices.getFirst(), random, 20_000);
            Traffic called = new Traffic(devices.getLast(), random, 20_000);
            caller.expect(called);
            called.expect(caller);
            Listener listener = devices.getLast().listen(7471);
            caller.queuePair.beginConnect(listener.address(), new byte[5], Duration.ofSeconds(1));
            listener.take().accept(called.queuePair, new byte[0]);
            while (!caller.isDone() || !called.isDone()) {
                caller.work(Duration.ofMillis(1));
                called.work(Duration.ofMillis(1));
            }
            caller.queuePair.close();
            simulation.runFor(Duration.ofSeconds(1));
            assertThat(caller.hasSucceeded()).isTrue();
            return devices.stream()
                    .mapToLong(device -> device.counters().get("frames_sent"))
                    .sum();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void eachRocePacketIsRecordedOnceWhetherOneEndRecordsOrBoth(boolean both) throws Exception {
        long frames = exchange("roce", both);

        assertThat(packets()).hasSize((int) frames).allMatch(packet -> packet.getChar(22) == 4791);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void eachIwarpFrameHasOneSegmentHoweverTheStreamWasCut(boolean both) throws Exception {
        long frames = exchange("iwarp", both);

        List<ByteBuffer> data =
                packets().stream().filter(packet -> packet.limit() > 44).toList();
        assertThat(data.subList(0, 2)).allMatch(startUp -> startUp.limit() == 60 + startUp.getChar(58));
        assertThat(data.subList(2, data.size()))
                .hasSize((int) frames)
                .allMatch(frame -> (frame.limit() - 46 - frame.getChar(40)) >>> 2 == 0);
    }

    @Test
    void aFileEndsWithTheLastWholePacketWithinItsLimit() throws Exception {
        PcapWriter capture = PcapWriter.open(file, 500);
        for (int length : new int[] {100, 100, 100, 100, 0}) {
            capture.sent(ONE, OTHER, 0, 0, new byte[length]);
        }
        capture.close();

        assertThat(packets()).hasSize(3);
    }

    @Test
    void aProcessReplacesAnOldCaptureAndThenAddsToItsOwn() throws Exception {
        Files.write(file, HexFormat.of().parseHex("d4c3b2a1" + "ff".repeat(100)));
        for (int opening = 0; opening < 2; opening++) {
            PcapWriter capture = PcapWriter.open(file, 1000);
            capture.sent(ONE, OTHER, 0, 0, new byte[1]);
            capture.close();
        }

        assertThat(packets()).hasSize(2);
    }

    @Test
    void aFileThatIsNoCaptureIsLeftAloneAndTheDeviceIsNotOpened() throws Exception {
        Files.writeString(file, "a disk image");
        try (Simulation simulation = new Simulation(0)) {
            assertThatThrownBy(() -> simulation.device(
                            1, DeviceOptions.defaults().withProvider("roce").withCapture(file)))
                    .hasMessageContainingAll(file.toString(), "left alone");

            assertThatCode(() -> simulation.datagrams().bind(new InetSocketAddress(Simulation.host(1), 4791)))
                    .doesNotThrowAnyException();
        }
        assertThat(file).hasContent("a disk image");
    }
}
