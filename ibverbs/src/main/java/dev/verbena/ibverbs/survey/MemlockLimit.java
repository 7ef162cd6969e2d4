package dev.verbena.ibverbs.survey;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.OptionalLong;

/** The process's limit on locked memory, which every registration counts against. */
public final class MemlockLimit {
    private static final String LINE = "Max locked memory";

    private MemlockLimit() {}

    /** Returns the soft RLIMIT_MEMLOCK in bytes, or nothing if there is no limit or it cannot be read. */
    public static OptionalLong read() {
        try {
            return Files.readAllLines(Path.of("/proc/self/limits")).stream()
                    .filter(line -> line.startsWith(LINE))
                    .map(line -> line.substring(LINE.length()).strip().split(" +", 2)[0])
                    .filter(value -> value.matches("[0-9]{1,18}"))
                    .mapToLong(Long::parseLong)
                    .findFirst();
        } catch (IOException e) {
            return OptionalLong.empty();
        }
    }
}
