package dev.verbena.acceptance.soak;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What Linux's {@code /proc} says of a process, and of the host's sockets. */
final class ProcFiles {
    private ProcFiles() {}

    /** Linux keeps the first 15 bytes of each name. */
    static List<String> threadNames(ProcessHandle process) {
        List<String> names = new ArrayList<>();
        for (Path task : entries(file(process, "task"))) {
            try {
                names.add(Files.readString(task.resolve("comm")).strip());
            } catch (IOException e) {
                // The thread has just ended.
            }
        }
        return names;
    }

    static long descriptors(ProcessHandle process) {
        return entries(file(process, "fd")).size();
    }

    /** The file of each mapping that has one. Anonymous mappings come and go with the JVM's own allocators. */
    static List<String> mappedFiles(ProcessHandle process) {
        try (Stream<String> lines = Files.lines(file(process, "maps"))) {
            return lines.filter(line -> line.contains("/"))
                    .map(line -> line.substring(line.indexOf('/')))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** How often the process has called {@code read}. */
    static long readCalls(ProcessHandle process) throws IOException {
        String key = "syscr: ";
        return Files.readAllLines(file(process, "io")).stream()
                .filter(line -> line.startsWith(key))
                .mapToLong(line -> Long.parseLong(line.substring(key.length())))
                .sum();
    }

    /** Whether a table of {@code /proc/net}, such as {@code tcp}, has a line with the pattern. */
    static boolean hasSocket(String table, Pattern pattern) throws IOException {
        Path file = Path.of("/proc/net", table);
        if (!Files.exists(file)) {
            return false;
        }
        // The name of a Unix socket can have any bytes.
        try (Stream<String> lines = Files.lines(file, StandardCharsets.ISO_8859_1)) {
            return lines.anyMatch(pattern.asPredicate());
        }
    }

    private static Path file(ProcessHandle process, String name) {
        return Path.of("/proc", Long.toString(process.pid()), name);
    }

    private static List<Path> entries(Path folder) {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
