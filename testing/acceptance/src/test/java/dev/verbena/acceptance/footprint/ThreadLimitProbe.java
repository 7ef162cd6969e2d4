package dev.verbena.acceptance.footprint;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbena.acceptance.gauges.Gauges;
import dev.verbena.srp.TargetAddress;
import dev.verbena.srp.block.BlockDevice;
import dev.verbena.srp.client.InitiatorOptions;
import dev.verbena.srp.client.RemoteDisk;
import dev.verbena.srp.client.SrpInitiator;
import dev.verbena.srp.server.SrpTarget;
import dev.verbena.srp.server.TargetEvent;
import dev.verbena.srp.server.TargetOptions;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.RdmaException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/**
 * Uses each module while no thread can start, and again afterwards. Root is exempt from the limit on processes, so this
 * JVM's threads have huge stacks, and the limit is on its address space.
 */
final class ThreadLimitProbe {
    static final String HUGE_STACKS = "-Xss512m";
    private static final long HEADROOM_BYTES = 400L << 20;
    private static final InetAddress HOST = InetAddress.getLoopbackAddress();

    private ThreadLimitProbe() {}

    static void main(String[] arguments) throws Exception {
        // The first child process starts a thread that waits for it, and that is then kept.
        limitAddressSpace("unlimited");
        try (Device device = Device.at(HOST, Loopback.IWARP);
                BlockDevice disk = BlockDevice.open(Path.of(arguments[0]));
                Device client = Device.at(HOST, Loopback.IWARP)) {
            BlockingQueue<TargetEvent> events = new LinkedBlockingQueue<>();
            try (SrpTarget target =
                    new SrpTarget(List.of(disk), TargetOptions.defaults().withObserver(events::add))) {
                probe(target, target.listen(device, 0), events, client);
            }
        }
    }

    private static void probe(SrpTarget target, TargetAddress address, BlockingQueue<TargetEvent> events, Device client)
            throws Exception {
        InitiatorOptions options = InitiatorOptions.defaults().withDevice(client);
        try (SrpInitiator early = SrpInitiator.connect(address, options)) {
            RemoteDisk remote = early.disk(0);
            long descriptors = Gauges.descriptors();
            try (AutoCloseable _ = forbidThreads()) {
                assertThatThrownBy(() -> Device.at(HOST, Loopback.IWARP))
                        .hasMessageContainingAll("verbena-progress", "[resource-limit]", "pids.max");
                assertThatThrownBy(() -> target.listen(client, 0)).hasMessageContaining("[resource-limit]");
                assertThatThrownBy(() -> SrpInitiator.connect(address, options)).isInstanceOf(RdmaException.class);
                assertThat(events).anyMatch(event -> event.toString().matches(".*refused.*\\[resource-limit].*"));
            }
            assertThat(Gauges.settled(Gauges::descriptors, descriptors)).isLessThanOrEqualTo(descriptors);
            assertThat(target.channels()).isEqualTo(1);
            remote.flush();
        }
        try (SrpInitiator late = SrpInitiator.connect(address, options)) {
            late.disk(0).flush();
        }
    }

    private static AutoCloseable forbidThreads() throws Exception {
        long pages =
                Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ", 2)[0]);
        limitAddressSpace(Long.toString(pages * 4096 + HEADROOM_BYTES));
        return () -> limitAddressSpace("unlimited");
    }

    private static void limitAddressSpace(String bytes) throws Exception {
        String self = Long.toString(ProcessHandle.current().pid());
        Process prlimit = new ProcessBuilder("prlimit", "--pid", self, "--as=" + bytes + ":")
                .inheritIO()
                .start();
        assertThat(prlimit.waitFor()).isZero();
    }
}
