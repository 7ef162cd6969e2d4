package dev.verbena.acceptance.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.acceptance.footprint.ChildJvm;
import dev.verbena.examples.FirstRead;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class FirstReadTest {
    private static final Path SOURCE = Path.of("src/main/java/dev/verbena/examples/FirstRead.java");

    @Test
    void itPrintsWhatItReadAndEnds() throws Exception {
        try (ChildJvm example = new ChildJvm(FirstRead.class)) {
            // The JVM itself may print a line about options that it found in the environment.
            assertThat(example.finish().lines().filter(line -> !line.contains("Picked up ")))
                    .containsExactly("Hello from remote memory");
        }
    }

    @Test
    void bothSidesTakeUnderThirtyLines() throws Exception {
        assertThat(Files.readAllLines(SOURCE)).hasSizeLessThan(30);
    }

    @Test
    void theReadmeShowsItVerbatim() throws Exception {
        assertThat(Files.readString(Path.of("../README.md"))).contains("```java\n" + Files.readString(SOURCE) + "```");
    }
}
