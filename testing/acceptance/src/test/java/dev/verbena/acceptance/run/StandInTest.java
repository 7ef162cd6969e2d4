package dev.verbena.acceptance.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.acceptance.standin.StandIn;
import dev.verbena.acceptance.suite.SuiteLauncher;
import dev.verbena.acceptance.suite.SuiteRun;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.Timeout;

/** Runs the cases in which a stand-in makes the device of {@code verbena run} behave as an adapter's driver does. */
@NativeTest
class StandInTest {
    @TestFactory
    @Timeout(700)
    Stream<DynamicTest> theProviderCopesWithEachDriver(NativeRun run) throws Exception {
        run.withDeadline(Duration.ofMinutes(10))
                .run("""
                        "$JAVA_HOME/bin/java" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xmx512m -cp %s \\
                          --enable-native-access=ALL-UNNAMED -Dverbena.contract.provider=ibverbs \\
                          -D%s=%s.roce %s report.tsv .
                        """.formatted(
                                Installation.shared().jar(),
                                SuiteLauncher.PACKAGE,
                                StandIn.class.getPackageName(),
                                SuiteLauncher.class.getName()))
                .assertStatus(0);
        SuiteRun cases = new SuiteRun(run.folder().resolve("report.tsv"), 70);

        assertThat(cases.skipReasons()).isEmpty();
        return cases.tests();
    }
}
