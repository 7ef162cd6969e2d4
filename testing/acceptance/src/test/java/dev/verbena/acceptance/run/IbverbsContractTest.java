package dev.verbena.acceptance.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.acceptance.suite.SuiteLauncher;
import dev.verbena.acceptance.suite.SuiteRun;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.Timeout;

/** The whole contract suite on our provider for adapters, over the stock libraries and with no root. */
@NativeTest
class IbverbsContractTest {
    @TestFactory
    @Timeout(700)
    Stream<DynamicTest> theSuitePassesWithNoneOfRxesFaultsExcused(NativeRun run) throws Exception {
        run.withDeadline(Duration.ofMinutes(10))
                .run("""
                        "$JAVA_HOME/bin/java" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xmx512m -cp %s \\
                          --enable-native-access=ALL-UNNAMED -Djava.io.tmpdir="$PWD" \\
                          -Dverbena.contract.provider=ibverbs -Dverbena.contract.crc=true -Dverbena.contract.effort=20 \\
                          -Dverbena.contract.regionGib=2 -Dverbena.contract.kernelFaults=false \\
                          %s report.tsv .
                        """.formatted(Installation.shared().jar(), SuiteLauncher.class.getName()))
                .assertSuccessAndSent(1 << 20);
        SuiteRun suite = new SuiteRun(run.folder().resolve("report.tsv"));

        assertThat(suite.skipReasons())
                .isSubsetOf(
                        "With RETRIES, the message waits",
                        "The device lacks TRAFFIC_COUNTERS",
                        "The device lacks MANAGEMENT_DATAGRAMS",
                        "The device lacks RANDOM_KEYS",
                        "The device lacks DETAILED_FAILURES",
                        "The device lacks SERVICE_IDS");
        return suite.tests();
    }
}
