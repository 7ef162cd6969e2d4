package dev.verbena.soft;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbena.soft.roce.RoceRig;
import dev.verbena.soft.sim.Simulation;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RdmaException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which traffic class a device sends with, as its capture shows. The tests against Linux look at the wire. */
class TrafficClassTest {
    private static final Duration DEADLINE = Duration.ofSeconds(30);

    @AutoClose
    private final Simulation simulation = new Simulation(0);

    private Path file;

    @BeforeEach
    void name(@TempDir Path folder) {
        file = folder.resolve("traffic.pcap");
    }

    private List<Integer> capturedClasses() throws IOException {
        ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(file));
        List<Integer> classes = new ArrayList<>();
        for (int at = 24; at < bytes.limit(); at += 16 + bytes.getInt(at + 8)) {
            int start = bytes.getChar(at + 16);
            classes.add((start >> 12 == 4 ? start : start >> 4) & 0xFF);
        }
        return classes;
    }

    private static QueuePair queuePairOf(Device device) throws RdmaException {
        return device.domain().createQueuePair(device.createCompletionQueue(256), QueuePairOptions.defaults());
    }

    private int classOfARequestFrom(Device device) throws IOException {
        queuePairOf(device).beginConnect(new InetSocketAddress(Simulation.host(2), 7471), new byte[0], DEADLINE);
        return capturedClasses().getLast();
    }

    @Test
    void aRoceDeviceThatNamesNoClassHasThatOfAnotherAtItsAddressWhileThatIsOpen() throws Exception {
        Device plain = simulation.device(1, RoceRig.ROCE.withCapture(file));
        assertThat(classOfARequestFrom(plain)).isZero();

        Device first = simulation.device(1, RoceRig.ROCE.withTrafficClass(104));
        Device second = simulation.device(1, RoceRig.ROCE.withTrafficClass(104));
        first.close();
        assertThat(classOfARequestFrom(plain)).isEqualTo(104);

        second.close();
        assertThat(classOfARequestFrom(plain)).isZero();
    }

    @Test
    void aSecondClassAtOneRoceAddressIsRefusedUntilTheFirstIsGone() throws Exception {
        Device plain = simulation.device(1, RoceRig.ROCE.withCapture(file));
        Device marked = simulation.device(1, RoceRig.ROCE.withTrafficClass(104));

        assertThatThrownBy(() -> simulation.device(1, RoceRig.ROCE.withTrafficClass(0)))
                .hasMessageContainingAll("[address-in-use]", "traffic class 0", "has 104");
        assertThat(classOfARequestFrom(plain)).isEqualTo(104);

        marked.close();
        assertThat(classOfARequestFrom(simulation.device(1, RoceRig.ROCE.withTrafficClass(32))))
                .isEqualTo(32);
    }

    @ParameterizedTest
    @CsvSource({"iwarp, 104, 32", "shm, 0, 0"})
    void eachEndOfAStreamIsCapturedWithItsOwnClassIfItHasIpHeaders(String provider, int fromClient, int fromServer)
            throws Exception {
        DeviceOptions options = DeviceOptions.defaults().withProvider(provider).withCapture(file);
        try (Device server = Device.at(InetAddress.getLoopbackAddress(), options.withTrafficClass(32));
                Device client = Device.at(InetAddress.getLoopbackAddress(), options.withTrafficClass(106))) {
            Listener listener = server.listen(0);
            queuePairOf(client).beginConnect(listener.address(), new byte[0], DEADLINE);
            listener.take(DEADLINE).accept(queuePairOf(server), new byte[0]);
        }

        // After TCP's handshake come the MPA request and reply.
        assertThat(capturedClasses().subList(3, 5)).containsExactly(fromClient, fromServer);
    }
}
