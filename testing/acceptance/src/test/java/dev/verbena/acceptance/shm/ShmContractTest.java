package dev.verbena.acceptance.shm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.acceptance.suite.SuiteRun;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The whole contract suite on shared memory. It skips only what iWARP cannot do. */
@Tag("extended")
class ShmContractTest {
    @TestFactory
    @Timeout(600)
    Stream<DynamicTest> theSuitePasses(@TempDir Path folder) throws Exception {
        SuiteRun run = new SuiteRun(folder, List.of("-Dverbena.contract.provider=shm", "-Dverbena.contract.crc=false"));

        assertThat(Set.copyOf(run.skipReasons()))
                .containsExactlyInAnyOrder(
                        "The device lacks ATOMICS",
                        "The device lacks DATAGRAMS",
                        "The device lacks IMMEDIATE_DATA",
                        "The device lacks MANAGEMENT_DATAGRAMS",
                        "The device lacks MANUAL_CONNECTION",
                        "The device lacks RETRIES",
                        "The device lacks SERVICE_IDS");
        return run.tests();
    }
}
