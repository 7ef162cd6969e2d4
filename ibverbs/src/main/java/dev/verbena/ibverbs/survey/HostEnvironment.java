package dev.verbena.ibverbs.survey;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Predicate;

/**
 * The machine as this process sees it.
 *
 * @param root the folder that holds {@code sys}, {@code dev} and {@code proc}
 * @param memlock the limit on locked memory in bytes, if there is one
 * @param mayUse whether the process may read and write a file
 */
public record HostEnvironment(Path root, OptionalLong memlock, Predicate<Path> mayUse) {
    private static final int CAP_IPC_LOCK = 14;

    public static HostEnvironment local(OptionalLong memlock) {
        return new HostEnvironment(Path.of("/"), memlock, file -> Files.isReadable(file) && Files.isWritable(file));
    }

    /** Whether the process may lock memory beyond its limit. */
    public boolean isExemptFromMemlock() {
        // Capabilities held in a user namespace, as in a rootless container, do not lift the limit.
        Optional<String> users = Sysfs.text(root.resolve("proc/self/uid_map"));
        if (users.isPresent() && !users.get().matches("0 +0 +4294967295")) {
            return false;
        }
        try {
            return Files.readAllLines(root.resolve("proc/self/status"), StandardCharsets.ISO_8859_1).stream()
                    .filter(line -> line.matches("CapEff:\t[0-9a-f]{16}"))
                    .map(line -> Long.parseUnsignedLong(line.substring(line.indexOf('\t') + 1), 16))
                    .anyMatch(capabilities -> (capabilities & (1L << CAP_IPC_LOCK)) != 0);
        } catch (IOException e) {
            return false;
        }
    }
}
