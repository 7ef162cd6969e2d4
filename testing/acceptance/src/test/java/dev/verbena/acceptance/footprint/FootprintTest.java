package dev.verbena.acceptance.footprint;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the software providers cost in memory, descriptors, threads and idle CPU. */
@Tag("extended")
class FootprintTest {
    private static final List<String> NATIVE_ACCESS = List.of("--enable-native-access=ALL-UNNAMED");

    @ParameterizedTest(name = "{0}, crc {1}")
    @CsvSource({"iwarp, true", "iwarp, false", "roce, true", "shm, false"})
    void aSmallOperationAllocatesUnderOneByte(String provider, String crc) throws Exception {
        Map<String, Double> bytes = ChildJvm.measure(AllocationProbe.class, ChildJvm.Jit.OPTIMISING, provider, crc);

        assertThat(bytes).containsKeys("send", "write", "read").hasSize(provider.equals("roce") ? 3 : 6);
        assertThat(bytes)
                .allSatisfy((operation, each) -> assertThat(each).as(operation).isLessThan(1));
    }

    @Test
    void anOperationOfOneMibOnShmAllocatesUnderOneByte() throws Exception {
        Map<String, Double> bytes =
                ChildJvm.measure(AllocationProbe.class, ChildJvm.Jit.OPTIMISING, "shm", "false", "1048576");

        assertThat(bytes).containsKeys("send", "write", "read");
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
                ChildJvm.measure(ChurnProbe.class, ChildJvm.Jit.QUICK, NATIVE_ACCESS, "roce devices", "30", "iwarp");

        assertThat(left.get("descriptors")).isLessThanOrEqualTo(0);
        assertThat(left.get("threads")).isLessThanOrEqualTo(0);
    }

    @ParameterizedTest
    @CsvSource({"verbs, iwarp", "blocking, iwarp", "verbs, shm"})
    void aThousandIdleConnectionsTakeUnder64KibAnEndAndNoCpu(String layer, String provider) throws Exception {
        Map<String, Double> cost = ChildJvm.measure(IdleProbe.class, ChildJvm.Jit.QUICK, layer, provider);

        assertThat(cost.get("bytes an end")).isStrictlyBetween(0.0, 65_536.0);
        assertThat(cost.get("threads")).isBetween(2.0, 8.0);
        assertThat(cost.get("CPU ms a second")).isLessThan(1);
    }

    @ParameterizedTest(name = "{1} {0} on {2}")
    @CsvSource({
        "connections, 10000, iwarp",
        "failures, 900, iwarp",
        "devices, 30, iwarp",
        "connections, 2000, shm",
        "failures, 900, shm",
        "devices, 30, shm"
    })
    void whatIsClosedOrFailsLeavesNothingBehind(String what, String times, String provider) throws Exception {
        Map<String, Double> left = ChildJvm.measure(ChurnProbe.class, ChildJvm.Jit.QUICK, what, times, provider);

        assertThat(left.get("descriptors")).isLessThanOrEqualTo(0);
        assertThat(left.get("ring mappings")).isZero();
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
