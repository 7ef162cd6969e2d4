package dev.verbena.acceptance.disasters;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.verbena.testkit.Endpoints;
import dev.verbena.testkit.Fabric;
import dev.verbena.verbs.Access;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Connection;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.Transport;
import java.lang.foreign.Arena;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Mistakes that a new user makes, and advice that must lead to them. */
class AdviceTest {
    private static final InetAddress HOST = InetAddress.getLoopbackAddress();
    private static final Duration DEADLINE = Duration.ofSeconds(30);

    @Test
    void aNinthUnreadMessageNamesWithReceivesAtBothEnds() throws Exception {
        try (Fabric fabric = Fabric.open(Transport.IWARP)) {
            Endpoints ends = fabric.connect();
            fabric.expect(Cause.NO_RECEIVE_POSTED);
            for (int message = 0; message < 9; message++) {
                ends.client().send(new byte[1]);
            }

            assertBothEndsAdvise(ends, "ConnectionOptions.withReceives");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"IWARP", "ROCE"})
    void aMessageLongerThanAReceiveNamesWithReceivesAtBothEnds(Transport transport) throws Exception {
        try (Fabric fabric = Fabric.open(transport)) {
            Endpoints ends = fabric.connect();
            fabric.expect(Cause.MESSAGE_TOO_LONG);
            var _ = catchThrowable(() -> ends.client().send(new byte[5000]));

            assertBothEndsAdvise(ends, "ConnectionOptions.withReceives");
        }
    }

    private static void assertBothEndsAdvise(Endpoints ends, String advice) throws InterruptedException {
        for (Connection end : List.of(ends.client(), ends.server())) {
            assertThat(end.awaitDisconnect(DEADLINE)).isTrue();
            assertThat(end.failure().orElseThrow().advice()).contains(advice);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"iwarp", "roce"})
    void anIpv4DeviceThatCallsAnIpv6PeerIsToldSo(String provider) throws Exception {
        try (Device device = Device.toward(
                new InetSocketAddress(HOST, 1), DeviceOptions.defaults().withProvider(provider))) {
            assertThatThrownBy(() -> device.connect(new InetSocketAddress(InetAddress.ofLiteral("::1"), 7471)))
                    .hasMessageContainingAll("[bad-address-config]", "IP version", "Device.toward");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"IWARP", "ROCE"})
    void aReaderOfATruncatedFileIsToldToSuspectItAndTheServerLogsItOnce(Transport transport, @TempDir Path folder)
            throws Exception {
        List<String> logged = new CopyOnWriteArrayList<>();
        Logger log = Logger.getLogger("dev.verbena.soft");
        log.setFilter(entry -> !logged.add(entry.getMessage()));
        try (Arena arena = Arena.ofShared();
                FileChannel file = FileChannel.open(folder.resolve("served"), CREATE, READ, WRITE);
                Fabric fabric = Fabric.open(transport);
                MemoryRegion served = fabric.server()
                        .device()
                        .register(file.map(FileChannel.MapMode.READ_WRITE, 0, 4096, arena), Access.REMOTE_READ)) {
            fabric.expect(Cause.BAD_LOCAL_BUFFER, Cause.PEER_FAILED);
            file.truncate(0);

            for (int reader = 0; reader < 2; reader++) {
                try (Connection reading = fabric.connect().client()) {
                    MemoryRegion sink = reading.allocate(4096, Access.READ_SINK);
                    assertThatThrownBy(() -> reading.read(served.remote(), sink))
                            .hasMessageContainingAll("[peer-failed]", "mapped file may have been truncated");
                }
            }
            assertThat(logged).singleElement().asString().contains("maps a file that was truncated");
        } finally {
            log.setFilter(null);
        }
    }
}
