package dev.verbena.soft.roce.port;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.verbena.soft.roce.RoceRig;
import dev.verbena.soft.sim.Simulation;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.PortAddress;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.RejectedException;
import dev.verbena.verbs.host.read.HostFile;
import dev.verbena.verbs.host.read.HostView;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The advice on a timeout, on a host whose sysfs shows a RoCE adapter at the device's address. */
class RocePortTakenTest {
    private static final InetSocketAddress SILENT_PEER = new InetSocketAddress(Simulation.host(2), 7471);

    private Path adapter;
    private Device device;

    @AutoClose
    private Simulation simulation;

    @BeforeEach
    void open(@TempDir Path root) throws IOException {
        adapter = root.resolve("sys/class/infiniband/mlx5_0");
        write("node_type", "1: CA");
        write("ports/1/link_layer", "Ethernet");
        write("ports/1/gids/0", "0000:0000:0000:0000:0000:ffff:c000:0201");
        write("ports/1/gid_attrs/types/0", "RoCE v2");
        HostFile files = HostFile.live(root);
        simulation = new Simulation(0, RoceAdapters.of(new HostView(files, files.resolve("proc/self"), _ -> true)));
        device = simulation.device(1, RoceRig.ROCE);
    }

    private void write(String name, String text) throws IOException {
        Files.createDirectories(adapter.resolve(name).getParent());
        Files.writeString(adapter.resolve(name), text + "\n");
    }

    private String adviceOnConnect() {
        Failure failure = catchThrowableOfType(RdmaException.class, () -> device.connect(SILENT_PEER))
                .failure();
        assertThat(failure.cause()).isEqualTo(Cause.PEER_UNREACHABLE);
        return failure.advice();
    }

    @Test
    void aConnectThatTimesOutNamesTheAdapterAndBothCures() {
        assertThat(adviceOnConnect()).contains("mlx5_0", "192.0.2.1", "4791", "ibverbs", "turn its RoCE off");
    }

    @Test
    void aQueuePairThatWasConnectedByHandNamesTheAdapterToo() throws Exception {
        QueuePair queuePair =
                device.domain().createQueuePair(device.createCompletionQueue(256), QueuePairOptions.defaults());
        RoceRig.join(queuePair, PortAddress.of(SILENT_PEER.getAddress()), 17, 0, 1024);

        queuePair.sendBatch(1).send(1).post();
        simulation.runFor(Duration.ofSeconds(10));

        assertThat(queuePair.failure().orElseThrow().advice()).contains("mlx5_0");
    }

    @ParameterizedTest
    @CsvSource({
        "ports/1/gids/0, 0000:0000:0000:0000:0000:ffff:c000:0209",
        "ports/1/gid_attrs/types/0, IB/RoCE v1",
        "node_type, 4: RNIC",
        "parent, eth0"
    })
    void aDeviceThatDoesNoRoceV2InHardwareAtThatAddressIsNotBlamed(String file, String text) throws IOException {
        write(file, text);

        assertThat(adviceOnConnect()).contains("firewall").doesNotContain("mlx5_0");
    }

    @Test
    void theAdapterIsNotBlamedOnceAPacketHasArrived() throws Exception {
        simulation.device(3, RoceRig.ROCE);
        assertThatThrownBy(() -> device.connect(new InetSocketAddress(Simulation.host(3), 7471)))
                .isInstanceOf(RejectedException.class);

        assertThat(adviceOnConnect()).contains("firewall").doesNotContain("mlx5_0");
    }
}
