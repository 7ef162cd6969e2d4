package dev.verbena.acceptance.roce;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.verbena.acceptance.footprint.ChildJvm;
import dev.verbena.acceptance.interop.SuiteLauncher;
import java.nio.file.Files;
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
        Path report = folder.resolve("report.tsv");
        Stream<String> properties = Stream.of(
                        "provider=roce",
                        "crc=true",
                        "client=" + Hosts.any().getHostAddress(),
                        "server=" + Hosts.any().getHostAddress())
                .map(property -> "-Dverbena.contract." + property);
        List<String> flags = Stream.concat(properties, Stream.of(pathFlag)).toList();
        try (ChildJvm suite = new ChildJvm(SuiteLauncher.class, flags, report.toString(), ".")) {
            var _ = suite.finish();
        }
        List<String[]> results = Files.readAllLines(report).stream()
                .map(line -> line.split("\t", 4))
                .toList();

        assertThat(results).hasSizeGreaterThan(400);
        assertThat(results)
                .filteredOn(result -> result[0].equals("skipped") && !result[3].contains("lacks the address"))
                .extracting(result -> result[3])
                .containsExactly("With RETRIES, the message waits");
        return results.stream()
                .map(result -> DynamicTest.dynamicTest(result[2], () -> {
                    assumeFalse(result[0].equals("skipped"), result[3]);
                    assertThat(result[0]).as("%s: %s", result[2], result[3]).isEqualTo("passed");
                }));
    }
}
