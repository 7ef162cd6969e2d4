package dev.verbena.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.cli.bench.LocalPeer;
import dev.verbena.verbs.Connection;
import dev.verbena.verbs.ConnectionOptions;
import dev.verbena.verbs.Device;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What shows only in a process of its own: signals, and the bench's own peer. */
class ProcessTest {
    private final List<ProcessHandle> started = new ArrayList<>();

    @AfterEach
    void endProcesses() {
        started.forEach(ProcessHandle::destroyForcibly);
    }

    @ParameterizedTest
    @CsvSource({"ping, --count 0, round=1", "bench, --mode latency --size all --seconds 0.3, latency"})
    void sigtermEndsAServerCleanlyWhileItHasACaller(String command, String options, String underWay) throws Exception {
        Process server = start(command + " --listen :0");
        Output log = Output.of(server.errorReader());
        String address = log.await(Pattern.compile("listening on (\\S+)\\R")).group(1);
        try (Run caller = Run.start(command + " " + address + " " + options)) {
            caller.awaitOutput(underWay);

            server.toHandle().destroy();

            assertThat(exitStatus(server)).isZero();
            assertThat(log.toString()).doesNotContain("Exception");
            caller.awaitExit(1);
        }
    }

    @Test
    void sigtermMakesAnEndlessPingPrintItsSummary() throws Exception {
        try (Run server = Run.start("ping --listen :0")) {
            Process client = start("ping --count 0 --interval 0.01 " + server.address());
            Output out = Output.of(client.inputReader());
            out.await(Pattern.compile("round=0"));

            client.toHandle().destroy();

            out.await(Pattern.compile("round trip min"));
            assertThat(exitStatus(client)).isZero();
        }
    }

    @Test
    void aBenchWithNoAddressStartsItsOwnPeerAndEndsIt() throws Exception {
        Run run = Run.exiting(0, "bench --size 64 --seconds 0.02 --json");

        assertThat(run.json().at("/results/0/ops_per_s").asDouble()).isPositive();
        assertThat(run.err()).doesNotContain("listening on");
        assertThat(ProcessHandle.current().children())
                .noneMatch(child -> child.info().commandLine().orElse("").contains(LocalPeer.LIFELINE_OPTION));
    }

    @Test
    void theOwnPeerDiesWithABenchThatIsKilled() throws Exception {
        Process bench = start("bench --mode latency --size all --seconds 0.3");
        Output out = Output.of(bench.inputReader());
        int port = Integer.parseInt(
                out.await(Pattern.compile("to 127.0.0.1:(\\d+),")).group(1));
        started.add(bench.children().findFirst().orElseThrow());
        InetSocketAddress peer = new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
        // An orphan may never be reaped, so its end is seen on a connection.
        try (Device device = Device.toward(peer);
                Connection idle = device.connect(
                        peer, ConnectionOptions.defaults().withPrivateData(new byte[] {'V', 'B', 'I', '1'}))) {
            bench.destroyForcibly();

            assertThat(idle.awaitDisconnect(Run.DEADLINE)).isTrue();
        }
    }

    private Process start(String arguments) throws IOException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        List<String> command = new ArrayList<>(List.of(
                java,
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Verbena.class.getName()));
        command.addAll(List.of(arguments.split(" ")));
        Process process = new ProcessBuilder(command).start();
        started.add(process.toHandle());
        return process;
    }

    private static int exitStatus(Process process) throws InterruptedException {
        assertThat(process.waitFor(Run.DEADLINE)).as("the process ended").isTrue();
        return process.exitValue();
    }
}
