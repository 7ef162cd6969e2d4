package dev.verbena.acceptance.footprint;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What SRP costs in memory, descriptors and threads. */
@Tag("extended")
class DiskFootprintTest {
    @Test
    @Timeout(300)
    void aLoginThatFailsAThousandTimesAtEachStepFreesNothingEarlyAndLeaksNothing() throws Exception {
        Map<String, Double> left = ChildJvm.measure(FailedLoginProbe.class, ChildJvm.Jit.QUICK, "1000");

        assertThat(left.get("freed early")).isZero();
        assertThat(left.get("descriptors")).isLessThanOrEqualTo(0);
        // The disk's workers come as they are needed, up to 8.
        assertThat(left.get("threads")).isLessThan(8);
        // One slot of a channel, kept by each login of one step, would be over 8 MiB.
        assertThat(left.get("bytes")).isLessThan(64 * 1024);
    }

    @Test
    void withNativeAccessASmallCommandOnAFileAllocatesUnderOneByte(@TempDir Path folder) throws Exception {
        List<String> flags = List.of("--enable-native-access=ALL-UNNAMED");
        String image = folder.resolve("disk.img").toString();

        assertThat(ChildJvm.measure(DiskAllocationProbe.class, ChildJvm.Jit.OPTIMISING, flags, image))
                .containsOnlyKeys("read", "write")
                .allSatisfy((operation, each) -> assertThat(each).as(operation).isLessThan(1));
    }

    @Test
    void aSmallCommandAllocatesUnderOneByte() throws Exception {
        assertThat(ChildJvm.measure(DiskAllocationProbe.class, ChildJvm.Jit.OPTIMISING))
                .containsOnlyKeys("read", "write")
                .allSatisfy((operation, each) -> assertThat(each).as(operation).isLessThan(1));
    }
}
