package dev.verbena.acceptance.run;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** rdma-core's own Python tests. Most of those that skip are for one vendor's adapters. */
@NativeTest
class PyverbsTest {
    private static final String SUITE = "/usr/share/doc/rdma-core/tests";

    @Test
    void allThatPassOnRxePassAndNoOtherFails(NativeRun run) throws Exception {
        Programs.require(SUITE + "/run_tests.py", "python3-pyverbs");
        Programs.require("ip", "iproute2");
        run.copy("pyverbs_suite.py");
        run.copy("pyverbs-required.txt");
        run.shell("cp -r " + SUITE + " . && gunzip tests/*.gz").assertStatus(0);

        Outcome outcome = run.withDeadline(Duration.ofMinutes(5)).run("/usr/bin/python3 pyverbs_suite.py", "--yield");

        outcome.assertSuccessAndSent(100_000);
        List<String> results = Files.readAllLines(run.folder().resolve("results"));
        List<String> required = Files.readAllLines(run.folder().resolve("pyverbs-required.txt")).stream()
                .filter(line -> !line.isEmpty() && !line.startsWith("#"))
                .toList();
        assertThat(named("failed", results)).as("the failures of %s", outcome).isEmpty();
        assertThat(named("passed", results)).as("the passes of %s", outcome).containsAll(required);
    }

    private static List<String> named(String outcome, List<String> results) {
        return results.stream()
                .filter(line -> line.startsWith(outcome + " "))
                .map(line -> line.substring(outcome.length() + 1))
                .toList();
    }
}
