package dev.verbena.acceptance.footprint;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ThreadLimitTest {
    @Test
    void whateverCannotStartItsThreadSaysSoAndTheTargetServesOnAfterwards(@TempDir Path folder) throws Exception {
        Path image = Files.write(folder.resolve("disk.img"), new byte[1 << 20]);

        try (ChildJvm probe =
                new ChildJvm(ThreadLimitProbe.class, List.of(ThreadLimitProbe.HUGE_STACKS), image.toString())) {
            assertThat(probe.finish()).doesNotContain("Exception in thread");
        }
    }
}
