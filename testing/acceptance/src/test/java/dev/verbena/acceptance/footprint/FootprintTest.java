package dev.verbena.acceptance.footprint;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the software providers cost in memory, descriptors, threads and idle CPU. */
@Tag("extended")
class FootprintTest {
    private static final List<String> NATIVE_ACCESS = List.of("--enable-native-access=ALL-UNNAMED");

    @ParameterizedTest(name = "{0}, crc {1}")
    @CsvSource({"iwarp, true", "iwarp, false", "roce, true"})
    void aSmallOperationAllocatesUnderOneByte(String provider, String crc) throws Exception {
        Map<String, Double> bytes = ChildJvm.measure(AllocationProbe.class, ChildJvm.Jit.OPTIMISING, provider, crc);

        assertThat(bytes).containsKeys("send", "write", "read").hasSize(provider.equals("iwarp") ? 6 : 3);
        assertThat(bytes)
                .allSatisfy((operation, each) -> assertThat(each).as(operation).isLessThan(1));
    }

    @Test
    void aSmallOperationOnTheNativePathOfRoceAllocatesUnderOneByte() throws Exception {
        Map<String, Double> bytes =
                ChildJvm.measure(AllocationProbe.class, ChildJvm.Jit.OPTIMISING, NATIVE_ACCESS, "roce", "true");

        assertThat(bytes).containsOnlyKeys("send", "write", "read");
        assertThat(bytes)
                .allSatisfy((operation, each) -> assertThat(each).as(operation).isLessThan(1));
    }

    @Test
    void aClosedDeviceOnTheNativePathOfRoceLeavesNoDescriptorOrThread() throws Exception {
        Map<String, Double> left =
                ChildJvm.measure(ChurnProbe.class, ChildJvm.Jit.QUICK, NATIVE_ACCESS, "roce devices", "30");

        assertThat(left.get("descriptors")).isLessThanOrEqualTo(0);
        assertThat(left.get("threads")).isLessThanOrEqualTo(0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"verbs", "blocking"})
    void aThousandIdleConnectionsTakeUnder64KibAnEndAndNoCpu(String layer) throws Exception {
        Map<String, Double> cost = ChildJvm.measure(IdleProbe.class, ChildJvm.Jit.QUICK, layer);

        assertThat(cost.get("bytes an end")).isStrictlyBetween(0.0, 65_536.0);
        assertThat(cost.get("threads")).isBetween(2.0, 8.0);
        assertThat(cost.get("CPU ms a second")).isLessThan(1);
    }

    @ParameterizedTest(name = "{1} {0}")
    @CsvSource({"connections, 10000", "failures, 900", "devices, 30"})
    void whatIsClosedOrFailsLeavesNothingBehind(String what, String times) throws Exception {
        Map<String, Double> left = ChildJvm.measure(ChurnProbe.class, ChildJvm.Jit.QUICK, what, times);

        assertThat(left.get("descriptors")).isLessThanOrEqualTo(0);
        assertThat(left.get("threads")).isLessThanOrEqualTo(0);
        // The JVM's own tables move by some KiB. One smallest object kept by each of 10,000 cycles would be 156 KiB.
        assertThat(left.get("bytes")).isLessThan(64 * 1024);
    }

    @Test
    void aClosedDeviceAndALongMessageThatWasSentKeepNoBuffers() throws Exception {
        Map<String, Double> kept = ChildJvm.measure(RetainedBuffersProbe.class, ChildJvm.Jit.QUICK);

        assertThat(kept.get("bytes a closed device")).isLessThan(128 * 1024);
        assertThat(kept.get("bytes after a long message")).isLessThan(1 << 20);
    }
}
