package dev.verbena.acceptance.run;

import static dev.verbena.acceptance.run.RdmaCmProgramsTest.assertRounds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.verbena.acceptance.roce.Hosts;
import java.net.InetAddress;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Which server a client reaches, within a run and between runs. */
@NativeTest
class AddressesTest {
    private final int port = NativeRun.freePort();

    AddressesTest() throws Exception {}

    private String rping(int size) {
        return "rping -V -C 5 -p " + port + " -S " + size;
    }

    private RunningScript startServer(NativeRun run, String then, String... options) throws Exception {
        RunningScript server = run.start(
                "%s -s &\nawait_rdma %d\necho bound\n%s\nwait $!".formatted(rping(1000), port, then), options);
        server.awaitOutput("bound");
        return server;
    }

    private void assertRejected(Outcome client) {
        assertThat(client.status()).isNotZero();
        assertThat(client.err()).contains("RDMA_CM_EVENT_REJECTED, error 8");
    }

    @Test
    void aCommandsProcessesReachEachOtherAtEveryNameOfLoopback(NativeRun run) throws Exception {
        Outcome outcome = run.run("""
                call() { %1$s -s -a $1 & await_rdma %2$d; %1$s -c -v -a $2; wait $!; }
                call 0.0.0.0 localhost
                call 0.0.0.0 ::1
                call 0.0.0.0 127.0.1.1
                call 127.0.0.1 127.0.0.1
                call :: 127.0.0.1
                call ::1 ::1
                """.formatted(rping(64), port));

        assertRounds(outcome.assertSuccessAndSent(6 * 5 * 2 * 64), 6 * 5);
    }

    @Test
    void aServerUnderOneRunIsCalledFromAnother(NativeRun run) throws Exception {
        RunningScript server = startServer(run, "");
        Outcome client = run.run(rping(1000) + " -c -v -a 127.0.0.1");

        assertRounds(client.assertSuccessAndSent(5 * 1000), 5);
        server.finish().assertSuccessAndSent(5 * 1000);
    }

    @Test
    void twoRunsAtOnceOnOnePortEachReachTheirOwnServer(NativeRun run) throws Exception {
        String call = "read -r\n" + rping(1000) + " -c -v -a 127.0.0.1";
        List<RunningScript> runs = List.of(startServer(run, call), startServer(run, call));

        // The first finishes while the second's server still waits, so a call that went astray would show in the
        // counts.
        for (RunningScript one : runs) {
            one.type("\n");
            Outcome outcome = one.finish().assertSuccessAndSent(2 * 5 * 1000);
            assertRounds(outcome, 5);
            assertThat(outcome.counter("bytes_received")).isEqualTo(outcome.counter("bytes_sent"));
        }
    }

    @Test
    void aRunThatWasKilledLeavesNoPortBehind(NativeRun run) throws Exception {
        RunningScript server = startServer(run, "");
        server.process().destroyForcibly();
        server.finish();

        assertRejected(run.run(rping(1000) + " -c -a 127.0.0.1"));
    }

    @Test
    void anotherUsersServerIsNotReachedEvenIfItAdvertisesUnderOurUsersName(NativeRun run) throws Exception {
        assumeTrue(NativeRun.isRoot(), "Only root can play two users");
        InetAddress address = Hosts.any();
        String name = "verbena-run/65534/106%04x/%s"
                .formatted(port, HexFormat.of().withUpperCase().formatHex(address.getAddress()));
        run.startPrivilegedShell("""
                        verbena run --bind %s -- bash -c 'source functions.sh; %s -s & await_rdma %d; echo bound; wait' &
                        python3 -c 'import socket, sys
                        s = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
                        s.bind("\\0%s"); s.listen(); print("advertised", flush=True); sys.stdin.read()'
                        """.formatted(address.getHostAddress(), rping(1000), port, name))
                .awaitOutput("(?s)(?=.*bound)(?=.*advertised)");

        assertRejected(run.run(rping(1000) + " -c -a 127.0.0.1"));
    }

    @Test
    void aDeviceThatIsCalledByItsAddressComesBeforeTheRunsOwnServer(NativeRun run) throws Exception {
        String address = Hosts.any().getHostAddress();
        RunningScript named = startServer(run, "", "--bind", address);
        Outcome client = startServer(run, rping(1000) + " -c -v -a " + address + "\nkill -9 $!; exit")
                .finish();

        assertRounds(client.assertSuccessAndSent(5 * 1000), 5);
        named.finish().assertSuccessAndSent(5 * 1000);
    }

    @Test
    void aClientCallsAListenerOfTheJavaApi(NativeRun run) throws Exception {
        String address = Hosts.any().getHostAddress();
        run.startShell("verbena ping --provider roce --listen %s:%d".formatted(address, port))
                .awaitOutput("(?i)listening");

        assertRounds(run.run(rping(1000) + " -c -v -a " + address).assertSuccessAndSent(5 * 1000), 5);
    }

    @Test
    void aCallToAnotherHostFromLoopbackSaysToUseBind(NativeRun run) throws Exception {
        Outcome outcome = run.run(rping(64) + " -c -a 203.0.113.7");

        assertThat(outcome.status()).isNotZero();
        assertThat(outcome.err()).contains("RDMA_CM_EVENT_ADDR_ERROR", "203.0.113.7 cannot be reached", "--bind");
        assertThat(outcome.counter("frames_sent")).isZero();
    }
}
