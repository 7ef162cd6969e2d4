package dev.verbena.acceptance.progress;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.acceptance.footprint.ChildJvm;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("extended")
class BusyCarriersTest {
    @ParameterizedTest
    @CsvSource({"iwarp, false", "roce, false", "roce, true", "shm, false"})
    void aPlatformThreadNeverWaitsForAVirtualThreadThatHasNoCarrier(String provider, boolean nativePath)
            throws Exception {
        List<String> flags = List.of(
                "-Djdk.virtualThreadScheduler.parallelism=" + BusyCarriersProbe.CARRIERS,
                "--enable-native-access=ALL-UNNAMED",
                "-Dverbena.roce.native=" + nativePath);

        try (ChildJvm probe = new ChildJvm(BusyCarriersProbe.class, flags, provider)) {
            assertThat(probe.finish()).contains("no spell stalled").doesNotContain("Exception in thread");
        }
    }
}
