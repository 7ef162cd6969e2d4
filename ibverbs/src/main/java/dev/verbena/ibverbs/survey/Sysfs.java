package dev.verbena.ibverbs.survey;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads files in sysfs and procfs. On a faulty host any read may fail, so a failed read only yields nothing. */
final class Sysfs {
    private static final int MAX_VALUE_BYTES = 256;

    private Sysfs() {}

    /** The file's text, or nothing if it is missing, unreadable or blank. */
    static Optional<String> text(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            String text = new String(in.readNBytes(MAX_VALUE_BYTES), StandardCharsets.ISO_8859_1).strip();
            return text.isEmpty() ? Optional.empty() : Optional.of(printable(text));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    /** The words of a value such as {@code 4: ACTIVE}. */
    static Optional<String> label(Path file) {
        return text(file).map(text -> text.replaceFirst("^[0-9]+: +", ""));
    }

    /** A folder's entries, by name. */
    static List<Path> entries(Path folder) {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.sorted().toList();
        } catch (IOException | UncheckedIOException e) {
            return List.of();
        }
    }

    /** The entries that are named by a number, in numeric order. */
    static List<Path> numberedEntries(Path folder) {
        return entries(folder).stream()
                .filter(entry -> name(entry).matches("[0-9]{1,9}"))
                .sorted(Comparator.comparingInt(Sysfs::number))
                .toList();
    }

    static int number(Path entry) {
        return Integer.parseInt(name(entry));
    }

    static String name(Path entry) {
        return printable(String.valueOf(entry.getFileName()));
    }

    /** Replaces all but printable ASCII, since firmware and administrators choose text that is shown in terminals. */
    static String printable(String text) {
        return text.replaceAll("[^ -~]", "?");
    }
}
