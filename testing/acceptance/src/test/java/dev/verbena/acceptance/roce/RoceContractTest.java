package dev.verbena.acceptance.roce;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.acceptance.suite.SuiteRun;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The whole contract suite on software RoCE, in a JVM whose system properties aim it there. */
@Tag("extended")
class RoceContractTest {
    @TestFactory
    @Timeout(600)
    Stream<DynamicTest> theSuitePassesOnTheJdksSockets(@TempDir Path folder) throws Exception {
        return runSuite(folder, "-Dverbena.roce.native=false");
    }

    @TestFactory
    @Timeout(600)
    Stream<DynamicTest> theSuitePassesOnTheNativePath(@TempDir Path folder) throws Exception {
        return runSuite(folder, "--enable-native-access=ALL-UNNAMED");
    }

    private static Stream<DynamicTest> runSuite(Path folder, String pathFlag) throws Exception {
        Stream<String> properties = Stream.of(
                        "provider=roce",
                        "crc=true",
                        "client=" + Hosts.any().getHostAddress(),
                        "server=" + Hosts.any().getHostAddress())
                .map(property -> "-Dverbena.contract." + property);
        List<String> flags = Stream.concat(properties, Stream.of(pathFlag)).toList();
        SuiteRun run = new SuiteRun(folder, flags);

        assertThat(run.skipReasons()).containsExactly("With RETRIES, the message waits");
        return run.tests();
    }
}
