package dev.verbena.srp.block;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(OS.LINUX)
class LinuxFileTest {
    private static final int BYTES = 8192;

    @Test
    void holesArePunchedInTheLockedImageAndNotInAFileThatTookItsName(@TempDir Path folder) throws Exception {
        byte[] ones = new byte[BYTES];
        Arrays.fill(ones, (byte) 1);
        Files.write(folder.resolve("image"), ones);
        Files.write(folder.resolve("other"), ones);

        // This module's tests have no native access.
        Process jvm = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "--enable-native-access=ALL-UNNAMED",
                        "-cp",
                        System.getProperty("java.class.path"),
                        RenameAndPunch.class.getName(),
                        folder.toString())
                .redirectErrorStream(true)
                .start();
        String output = new String(jvm.getInputStream().readAllBytes(), UTF_8);

        assertThat(jvm.waitFor()).as(output).isZero();
        assertThat(folder.resolve("image")).hasBinaryContent(ones);
        assertThat(folder.resolve("moved")).hasBinaryContent(new byte[BYTES]);
    }

    /** Locks an image, gives its name to another file, and punches a hole through the old name and the new. */
    static final class RenameAndPunch {
        private RenameAndPunch() {}

        static void main(String[] arguments) throws IOException {
            Path image = Path.of(arguments[0], "image");
            try (LockedFile locked = LockedFile.open(image, false, false)) {
                Path moved = Files.move(image, image.resolveSibling("moved"));
                Files.move(image.resolveSibling("other"), image);
                for (Path name : new Path[] {image, moved}) {
                    try (LinuxFile second = LinuxFile.open(name, locked, false)) {
                        second.punch(0, BYTES);
                    }
                }
            }
        }
    }
}
