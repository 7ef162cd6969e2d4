package dev.verbena.acceptance.run;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The preloaded library, among the things that programs do with descriptors, processes and other libraries. */
@NativeTest
class ShimTest {
    static final String LIBRARIES = "-libverbs -lrdmacm -rdynamic";
    static final int TRANSFER = 4096;

    @ParameterizedTest
    @CsvSource({"dup, 1", "dup2, 1", "fork, 2", "vfork, 2", "exec, 1", "reopen, 1"})
    void theDeviceWorksAfter(String name, int transfers, NativeRun run) throws Exception {
        run.compile("processes", LIBRARIES);

        Outcome outcome = run.run("./processes " + name).assertSuccessAndSent((long) transfers * TRANSFER);

        assertThat(outcome.err()).isEmpty();
    }

    @Test
    void theUsersOwnPreloadReachesTheCommandAndNotOurJvm(NativeRun run) throws Exception {
        run.compile("processes", LIBRARIES);

        Outcome outcome = run.shell("""
                echo 'int marker;' | gcc -shared -fPIC -xc -o libown.so -
                LD_PRELOAD=$PWD/libown.so verbena run -- sh -ec '
                  ./processes plain
                  grep -q libown /proc/self/maps
                  ! grep libown /proc/$PPID/maps'
                """).assertStatus(0);

        assertThat(outcome.out()).isEqualTo("transferred\n");
    }

    @Test
    void aProgramWithAddressSanitizerRunsWithItsOwnOptions(NativeRun run) throws Exception {
        run.compile("processes", LIBRARIES + " -fsanitize=address");

        Outcome outcome = run.run("ASAN_OPTIONS=detect_leaks=0 ./processes dup").assertSuccessAndSent(TRANSFER);

        assertThat(outcome.err()).isEmpty();
    }

    @Test
    void gdbStopsAProgramWhichThenGoesOn(NativeRun run) throws Exception {
        run.compile("processes", LIBRARIES);

        Outcome outcome = run.run("gdb -batch -ex 'break transfer' -ex run -ex continue --args ./processes plain")
                .assertSuccessAndSent(TRANSFER);

        assertThat(outcome.out()).containsSubsequence("Breakpoint 1, transfer", "transferred", "exited normally");
    }

    @Test
    void aCommandInANestedRunUsesOnlyTheInnerDevice(NativeRun run) throws Exception {
        run.compile("processes", LIBRARIES);

        Outcome outer = run.run("verbena run -- sh -c './processes plain; grep -c rw-p.*libverbena /proc/self/maps'")
                .assertStatus(0);

        assertThat(outer.out().lines()).containsExactly("transferred", "1");
        assertThat(outer.counter("bytes_sent")).isZero();
    }

    @Test
    void aProgramThatPollsAnIdleDeviceYieldsOnlyIfThatIsAskedFor(NativeRun run) throws Exception {
        run.compile("processes", LIBRARIES);

        assertThat(run.run("./processes poll").assertSuccessAndSent(TRANSFER).out())
                .contains("\n0 yields");
        assertThat(run.run("./processes poll", "--yield")
                        .assertSuccessAndSent(TRANSFER)
                        .out())
                .contains("\n100 yields");
    }

    @Test
    void itAsksForNoSymbolVersionThatAnOlderGlibcCouldLack(NativeRun run) throws Exception {
        Programs.require("objdump", "binutils");

        Outcome outcome = run.run("objdump -p \"$LD_PRELOAD\"").assertStatus(0);

        assertThat(outcome.out()).contains("libdl.so.2").doesNotContain("GLIBC_");
    }
}
