package dev.verbena.acceptance.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Device;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

/** The tables in the docs that restate the code. */
class DocsTest {
    private static final Path DOCS = Path.of("..", "docs");

    @Test
    void theTableOfCausesIsTheCatalogue() throws Exception {
        assertThat(Files.readAllLines(DOCS.resolve("failures.md")))
                .containsSequence(Arrays.stream(Cause.values())
                        .map(cause -> "| `" + cause.id() + "` | " + cause.meaning() + " | " + cause.advice() + " |")
                        .toList());
    }

    @Test
    void everyCounterIsExplained() throws Exception {
        try (Device device = Device.at(InetAddress.getLoopbackAddress())) {
            assertThat(Files.readString(DOCS.resolve("verbs.md")))
                    .contains(device.counters().keySet().stream()
                            .map(name -> "`" + name + "`")
                            .toList());
        }
    }
}
