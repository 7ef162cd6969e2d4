package dev.verbena.uverbs;

import dev.verbena.uverbs.linux.Errno;
import dev.verbena.uverbs.linux.ErrnoException;
import dev.verbena.uverbs.linux.Syscall;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A run's private folder, for its socket, its sysfs tree and the shim. The run holds a lock on it, so one that is not
 * locked was left by a run that was killed.
 */
final class RunFolder implements AutoCloseable {
    private static final String PREFIX = "verbena-run-";
    private static final Pattern NAME = Pattern.compile(PREFIX + "[0-9a-f]{16}");

    /** A socket's name has at most 107 bytes, and LD_PRELOAD has no way to quote a space, a colon or a dollar sign. */
    private static final Pattern USABLE_PARENT = Pattern.compile("/[\\w./+@=,-]{0,63}");

    private static final int O_NONBLOCK = 0x800;
    private static final int O_CLOEXEC = 0x8_0000;
    private static final int LOCK_EX = 2;
    private static final int LOCK_NB = 4;
    private static final int ATTEMPTS = 8;

    private final Path path;
    private final int lock;

    private RunFolder(Path path, int lock) {
        this.path = path;
        this.lock = lock;
    }

    /** Makes it in TMPDIR, or else in one of the usual places. */
    static RunFolder create() throws IOException {
        List<String> parents = Stream.of(System.getenv("TMPDIR"), "/tmp", "/dev/shm")
                .filter(parent ->
                        parent != null && USABLE_PARENT.matcher(parent).matches())
                .toList();
        IOException failure = new IOException("Cannot make a folder in any of " + String.join(", ", parents)
                + ". Set TMPDIR to a local folder that you can write to, with a short path and no spaces");
        for (String parent : parents) {
            try {
                removeAbandoned(Path.of(parent));
                return createIn(Path.of(parent));
            } catch (IOException e) {
                failure.addSuppressed(e);
            }
        }
        throw failure;
    }

    private static RunFolder createIn(Path parent) throws IOException {
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            Path path = parent.resolve(PREFIX
                    + HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong()));
            Files.createDirectory(
                    path, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
            try {
                // Until it is locked, another run that is starting may take it for abandoned.
                RunFolder folder = tryLock(path);
                if (folder != null) {
                    return folder;
                }
            } catch (ErrnoException e) {
                Files.deleteIfExists(path);
                throw e;
            }
        }
        throw new IOException("Each new folder in " + parent + " was removed at once");
    }

    /** Returns null if another process has the folder, or has removed it. */
    private static @Nullable RunFolder tryLock(Path path) throws ErrnoException {
        int lock = -1;
        try (Arena arena = Arena.ofConfined()) {
            lock = (int) Syscall.OPEN.check(arena.allocateFrom(path.toString()).address(), O_NONBLOCK | O_CLOEXEC);
            Syscall.FLOCK.check(lock, LOCK_EX | LOCK_NB);
            if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
                return new RunFolder(path, lock);
            }
        } catch (ErrnoException e) {
            if (e.errno() != Errno.ENOENT && e.errno() != Errno.EAGAIN) {
                Syscall.close(lock);
                throw e;
            }
        }
        Syscall.close(lock);
        return null;
    }

    private static void removeAbandoned(Path parent) {
        try (DirectoryStream<Path> folders = Files.newDirectoryStream(
                parent,
                entry -> NAME.matcher(String.valueOf(entry.getFileName())).matches() && isOurs(entry))) {
            for (Path path : folders) {
                RunFolder abandoned = tryLock(path);
                if (abandoned != null) {
                    abandoned.close();
                }
            }
        } catch (IOException | DirectoryIteratorException e) {
            // What cannot be removed does no harm to this run.
        }
    }

    private static boolean isOurs(Path entry) throws IOException {
        try {
            return Files.getAttribute(entry, "unix:uid", LinkOption.NOFOLLOW_LINKS)
                    .equals(Syscall.GETEUID.call(0, 0, 0, 0));
        } catch (NoSuchFileException removedMeanwhile) {
            return false;
        }
    }

    Path path() {
        return path;
    }

    @Override
    public void close() {
        try {
            delete(path);
        } catch (IOException | DirectoryIteratorException e) {
            // The next run tries again.
        } finally {
            Syscall.close(lock);
        }
    }

    private static void delete(Path path) throws IOException {
        if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
            try (DirectoryStream<Path> entries = Files.newDirectoryStream(path)) {
                for (Path entry : entries) {
                    delete(entry);
                }
            }
        }
        Files.delete(path);
    }
}
