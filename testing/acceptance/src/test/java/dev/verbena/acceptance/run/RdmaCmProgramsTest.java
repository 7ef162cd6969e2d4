package dev.verbena.acceptance.run;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Other people's programs that connect through the RDMA CM, with both ends in one run. */
@NativeTest
class RdmaCmProgramsTest {
    private final int port = NativeRun.freePort();

    RdmaCmProgramsTest() throws Exception {}

    private Outcome runCmPair(NativeRun run, String server, String client) throws Exception {
        return run.run("%s &\nawait_rdma %d\n%s\nwait $!".formatted(server, port, client), "--yield");
    }

    /** rping's status is 0 even when its peer hangs up early. */
    static void assertRounds(Outcome outcome, int rounds) {
        assertThat(outcome.out().lines().filter(line -> line.startsWith("ping data: ")))
                .as("the rounds of %s", outcome)
                .hasSize(rounds);
        assertThat(outcome.err()).doesNotContain("verbena:", "data mismatch");
    }

    @ParameterizedTest(name = "rping {0}")
    @ValueSource(strings = {"-S 60000", "-S 60000 -q"})
    void rpingValidatesItsDataAlsoWhenItMovesItsOwnQueuePair(String flags, NativeRun run) throws Exception {
        String rping = "rping -V -C 20 -p " + port + " " + flags;

        assertRounds(
                runCmPair(run, rping + " -s", rping + " -c -a 127.0.0.1 -v | cut -c -40")
                        .assertSuccessAndSent(2 * 20 * 60_000),
                20);
    }

    @Test
    void rpingOfANewerRdmaCorePasses(NativeRun run) throws Exception {
        String rping = Programs.ofNewRdmaCore("rping") + " -V -C 20 -p " + port;

        assertRounds(
                runCmPair(run, rping + " -s", rping + " -c -a 127.0.0.1 -v").assertSuccessAndSent(2 * 20 * 64), 20);
    }

    @Test
    void thePingpongOfANewerRdmaCorePasses(NativeRun run) throws Exception {
        String pingpong = Programs.ofNewRdmaCore("ibv_rc_pingpong") + " -g 0 -c -e -n 100 -p " + port;
        Outcome outcome = run.runPair(port, pingpong, pingpong + " 127.0.0.1").assertSuccessAndSent(2 * 100 * 4096);

        assertThat(outcome.out()).contains("100 iters").doesNotContain("invalid data");
    }

    @ParameterizedTest(name = "ucmatose {0}")
    @ValueSource(strings = {"-c 8", "-c 8 -m -t 32 -a 18"})
    void ucmatoseConnectsAndDisconnectsAlsoAfterMigratingItsIds(String flags, NativeRun run) throws Exception {
        String ucmatose = "ucmatose -C 10 -S 1000 -p " + port + " " + flags;
        Outcome outcome = runCmPair(run, ucmatose, ucmatose + " -s 127.0.0.1").assertSuccessAndSent(2 * 8 * 10 * 1000);

        assertThat(outcome.out().lines()).filteredOn("return status 0"::equals).hasSize(2);
    }

    @Test
    void udaddyResolvesItsPeersQueuePairsWithSidr(NativeRun run) throws Exception {
        // Its port is fixed.
        Outcome outcome = run.run("""
                udaddy -c 4 -C 10 -S 1000 &
                await_rdma 7174 111
                udaddy -c 4 -C 10 -S 1000 -s 127.0.0.1
                wait $!
                """, "--yield").assertSuccessAndSent(2 * 4 * 10 * 1000);

        assertThat(outcome.out().lines()).filteredOn("return status 0"::equals).hasSize(2);
    }

    @Test
    void rstreamVerifiesItsDataOverRsockets(NativeRun run) throws Exception {
        String rstream = "rstream -T v -I 10 -C 5 -S 20000 -p " + port;
        Outcome outcome = runCmPair(run, rstream, rstream + " -s 127.0.0.1").assertSuccessAndSent(2 * 10 * 5 * 20_000);

        assertThat(outcome.out()).contains("custom").doesNotContain("verification failed");
    }

    @ParameterizedTest(name = "{0} -R")
    @CsvSource({
        "ib_write_bw -s 65536, 65536",
        "ib_read_bw -s 65536, 65536",
        "ib_send_bw -s 65536, 65536",
        "ib_atomic_bw, 8",
        "ib_write_lat -s 64, 128",
        "ib_read_lat -s 64, 64",
        "ib_send_lat -s 64, 128",
        "ib_atomic_lat, 8",
        "ib_send_lat -c UD -s 64, 128"
    })
    void perftestConnectsThroughTheRdmaCm(String test, int bytesEachTime, NativeRun run) throws Exception {
        String command = test + " -R -F -n 50 -p " + port;
        Outcome outcome = runCmPair(run, command, command + " 127.0.0.1").assertSuccessAndSent(50L * bytesEachTime);

        assertThat(outcome.out()).containsPattern("(?m)^ *\\d+ +50 +\\d");
    }

    @Test
    void qperfConnectsThroughTheRdmaCm(NativeRun run) throws Exception {
        String client = "qperf -lp " + port + " 127.0.0.1 ";
        Outcome outcome = run.runPair(
                        port,
                        "qperf -lp " + port,
                        client + "-cm1 -to 60 -t 1 rc_lat rc_rdma_read_bw rc_compare_swap_mr\n" + client + "quit")
                .assertSuccessAndSent(1);

        assertThat(outcome.out()).containsPattern("(?s)latency += +[1-9].*bw += +[1-9].*msg_rate += +[1-9]");
    }

    /** With verb=send, fio allows no RNR retry and has no flow control, so it fails whenever its receiver is late. */
    @ParameterizedTest(name = "verb={0}")
    @ValueSource(strings = {"write", "read"})
    void fioMovesItsBlocks(String verb, NativeRun run) throws Exception {
        String fio = "fio --ioengine=rdma --port=" + port + " --bs=64k --size=4m --iodepth=4";
        Outcome outcome = runCmPair(
                        run,
                        fio + " --name=receiver --rw=read",
                        fio + " --name=sender --rw=write --hostname=127.0.0.1 --verb=" + verb)
                .assertSuccessAndSent(4 << 20);

        assertThat(outcome.out()).contains("sender: (groupid=0, jobs=1): err= 0", "io=4096KiB");
    }

    @ParameterizedTest(name = "-e {0}")
    @ValueSource(strings = {"msg", "rdm", "dgram"})
    void libfabricChecksItsData(String endpoint, NativeRun run) throws Exception {
        String pingpong = "fi_pingpong -p verbs -c -I 20 -S 1024 -e " + endpoint;
        Outcome outcome = run.runPair(
                        port, pingpong + " -B " + port, pingpong + " -P " + port + " 127.0.0.1", "--yield")
                .assertSuccessAndSent(2 * 20 * 1024);

        assertThat(outcome.out()).containsPattern("1k +20 +=20");
    }

    @Test
    void multicastIsRefusedWithItsReason(NativeRun run) throws Exception {
        Outcome outcome = run.run("mckey -m 239.1.2.3 -b 127.0.0.1");

        assertThat(outcome.status()).isNotZero();
        assertThat(outcome.err()).contains("the device has no multicast");
    }

    @Test
    void thePeerOfAKilledProcessIsDisconnected(NativeRun run) throws Exception {
        Outcome outcome = run.run("""
                stdbuf -oL rping -s -v -p %1$d >server 2>&1 &
                server=$!
                await_rdma %1$d
                rping -c -a 127.0.0.1 -p %1$d &
                await_text server 'ping data'
                kill -9 $!
                wait $server || true
                grep -v 'ping data' server
                """.formatted(port)).assertSuccessAndSent(64);

        assertThat(outcome.out()).contains("server DISCONNECT EVENT");
    }
}
