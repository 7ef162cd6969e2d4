package dev.verbena.srp.scsi;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@EnabledOnOs(OS.LINUX)
class OutOfSpaceTest {
    @ParameterizedTest
    @ValueSource(strings = {"--enable-native-access=ALL-UNNAMED", "--illegal-native-access=deny"})
    void aFullDiskIsRecognisedUnderATranslatedCLibrary(String nativeAccess) throws Exception {
        var builder = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        nativeAccess,
                        "-cp",
                        System.getProperty("java.class.path"),
                        FailingWrites.class.getName())
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        builder.environment().putAll(Map.of("LC_ALL", "C.UTF-8", "LANGUAGE", "ru"));
        List<String> lines = new String(builder.start().getInputStream().readAllBytes(), UTF_8)
                .lines()
                .toList();

        assertThat(lines).hasSize(2);
        assertThat(lines.get(0)).startsWith("7/27/07");
        assertThat(lines.get(1)).startsWith("3/0C/00");
        assumeFalse(lines.get(0).contains("No space left"), "this system's C library is not translated");
    }

    /** Prints the sense data and the message of a write that fails with ENOSPC, and of one that fails with EISDIR. */
    static final class FailingWrites {
        private FailingWrites() {}

        static void main() {
            for (String file : List.of("/dev/full", "/")) {
                try {
                    Files.write(Path.of(file), new byte[1], StandardOpenOption.WRITE);
                } catch (IOException e) {
                    Sense sense = Sense.parse(CheckCondition.of(e, false).data());
                    IO.println("%X/%02X/%02X %s".formatted(sense.key(), sense.asc(), sense.ascq(), e.getMessage()));
                }
            }
        }
    }
}
