package dev.verbena.acceptance.adapter;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** A folder that the run has made. Closing removes it, with all that it holds. */
record TemporaryFolder(Path path) implements AutoCloseable {
    /** What cannot be removed is left and named. On NFS, that is any file that a stuck process holds open. */
    @Override
    public void close() {
        try (Stream<Path> files = Files.walk(path)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.deleteIfExists(file);
            }
        } catch (IOException e) {
            System.err.println(Texts.printable("test-adapter: " + path + " could not be removed: " + e));
        }
    }
}
