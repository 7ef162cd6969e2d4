package dev.verbena.fuzzing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Named;

/** A target's resource {@code /fuzz/CLASS.txt}. Each line is an input in Base64, and then the fault that it found, if any. */
final class KeptInputs {
    private static final String NAMELESS = "for coverage";

    private KeptInputs() {}

    static List<Named<byte[]>> of(Class<?> target) throws IOException {
        try (InputStream file = target.getResourceAsStream("/fuzz/" + target.getSimpleName() + ".txt")) {
            return new String(file == null ? new byte[0] : file.readAllBytes(), UTF_8)
                    .lines()
                    .map(line -> line.split(" ", 2))
                    .map(parts -> Named.of(
                            parts.length == 1 ? NAMELESS : parts[1],
                            Base64.getDecoder().decode(parts[0])))
                    .toList();
        }
    }

    static boolean isNameless(Named<byte[]> input) {
        return input.getName().equals(NAMELESS);
    }

    static String encode(byte[] input) {
        return Base64.getEncoder().encodeToString(input);
    }
}
