package dev.verbena.srp.block;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LinuxFileTest {
    @Test
    void aFileThatTakesALockedImagesNameIsLeftAlone(@TempDir Path folder) throws IOException {
        byte[] ones = new byte[8192];
        Arrays.fill(ones, (byte) 1);
        Path image = Files.write(folder.resolve("image"), ones);
        try (LockedFile locked = LockedFile.open(image, false, false)) {
            Files.move(image, folder.resolve("moved"));
            Files.write(image, ones);

            try (LinuxFile second = LinuxFile.open(image, locked, false)) {
                assertThat(second.punch(0, ones.length)).isFalse();
            }
            assertThatThrownBy(() -> locked.requireAt(image)).hasMessageContaining("renamed or replaced");
        }
        assertThat(image).hasBinaryContent(ones);
    }
}
