package dev.verbena.acceptance.run;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** UCX, and Open MPI on it, with no transport but the device's. */
@NativeTest
class UcxTest {
    private static final int ITERATIONS = 100;
    private static final String ONLY_VERBS = "env UCX_TLS=rc_verbs,ud_verbs,self UCX_NET_DEVICES=rxe0:1 ";

    @ParameterizedTest
    @CsvSource({
        "-x rc_verbs -d rxe0:1 -t am_lat, 32",
        "-x rc_verbs -d rxe0:1 -t put_bw -D zcopy, 65536",
        "-t tag_bw, 262144"
    })
    void ucxPerftestRunsOnRcVerbs(String test, int size, NativeRun run) throws Exception {
        int port = NativeRun.freePort();
        String server = ONLY_VERBS + "ucx_perftest -p " + port;
        String client = "%s 127.0.0.1 %s -s %d -n %d -w 10".formatted(server, test, size, ITERATIONS);

        Outcome outcome = run.runPair(port, server, client, "--yield");

        outcome.assertSuccessAndSent((long) size * ITERATIONS);
        assertThat(outcome.out()).containsPattern("Final: +" + ITERATIONS + " ");
    }

    @Test
    void openMpiAllReducesOnFourRanks(NativeRun run) throws Exception {
        Programs.require("/usr/lib/x86_64-linux-gnu/openmpi/include/mpi.h", "libopenmpi-dev");
        run.copy("allreduce.c");
        run.shell("mpicc -Wall -Wextra -Werror -o allreduce allreduce.c").assertStatus(0);

        Outcome outcome = run.run(
                "mpirun -n 4 --oversubscribe --bind-to none --mca oob_tcp_if_include lo --mca btl self"
                        + " --mca pml ucx --mca pml_ucx_tls any --mca pml_ucx_devices any " + ONLY_VERBS
                        + "./allreduce",
                "--yield");

        // Each rank must send at least its share of the longest vector, which has 1 MiB.
        outcome.assertSuccessAndSent(3 << 20);
        assertThat(outcome.out().lines().filter(line -> line.endsWith("of 4 has the right sums")))
                .hasSize(4);
    }
}
