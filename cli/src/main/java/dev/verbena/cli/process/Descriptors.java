package dev.verbena.cli.process;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.Stream;

/**
 * Tells the file descriptors that the process inherited from those that the JVM opened for itself. The JVM's files take
 * the lowest free numbers, so with standard input closed, descriptor 0 is the JDK's {@code lib/modules}.
 */
final class Descriptors {
    private static final Path PROCESS = Path.of("/proc/self");
    private static final Path LINKS = PROCESS.resolve("fd");

    // From Linux's asm-generic/fcntl.h.
    private static final int O_ACCMODE = 3;
    private static final int O_RDONLY = 0;
    private static final int O_WRONLY = 1;
    private static final int O_CLOEXEC = 0x80000;

    /** Linux follows no more symbolic links than this in one path. */
    private static final int MAX_SYMBOLIC_LINKS = 40;

    private Descriptors() {}

    /** The other methods need Linux's {@code /proc}. */
    static boolean canBeInspected() {
        return Files.isDirectory(LINKS);
    }

    static Stream<Integer> open() {
        String[] numbers = LINKS.toFile().list();
        return numbers == null ? Stream.empty() : Stream.of(numbers).map(Integer::valueOf);
    }

    static boolean isOpen(int descriptor) {
        return Files.exists(link(descriptor), LinkOption.NOFOLLOW_LINKS);
    }

    /**
     * Whether the parent process passed this descriptor. A standard descriptor that is open only in the wrong direction
     * counts as not passed: that is how the launchers fill one that was closed.
     */
    static boolean isInherited(int descriptor) {
        try {
            int flags = flags(descriptor);
            boolean wrongDirection = descriptor <= 2 && (flags & O_ACCMODE) == (descriptor == 0 ? O_WRONLY : O_RDONLY);
            // A descriptor with O_CLOEXEC cannot have survived the exec that started this process.
            return !wrongDirection && (flags & O_CLOEXEC) == 0 && !holdsClassesForJvm(descriptor);
        } catch (IOException notOpen) {
            return false;
        }
    }

    private static int flags(int descriptor) throws IOException {
        for (String line : Files.readAllLines(PROCESS.resolve("fdinfo").resolve(Integer.toString(descriptor)))) {
            if (line.startsWith("flags:")) {
                return Integer.parseInt(line.substring("flags:".length()).strip(), 8);
            }
        }
        throw new IOException("Descriptor " + descriptor + " has no flags");
    }

    /** The JVM opens each such file once. If the user redirects input from it too, the JVM's number is the higher. */
    private static boolean holdsClassesForJvm(int descriptor) {
        List<String> files = new ArrayList<>(
                List.of(System.getProperty("java.class.path", "").split(File.pathSeparator, -1)));
        files.add(String.join(File.separator, System.getProperty("java.home"), "lib", "modules"));
        for (String file : files) {
            if (new File(file).isFile() && isSameFile(link(descriptor), Path.of(file))) {
                return !isAlsoOpenAbove(descriptor);
            }
        }
        return false;
    }

    private static boolean isAlsoOpenAbove(int descriptor) {
        return open().anyMatch(number -> number > descriptor && isSameFile(link(number), link(descriptor)));
    }

    private static boolean isSameFile(Path one, Path other) {
        try {
            return Files.isSameFile(one, other);
        } catch (IOException missing) {
            return false;
        }
    }

    /** The descriptor that a path stands for, such as 0 for {@code /dev/stdin} or for a symbolic link to it. */
    static OptionalInt namedBy(Path file) {
        try {
            Path path = file.toAbsolutePath();
            for (int links = 0; links < MAX_SYMBOLIC_LINKS && path.getParent() != null; links++) {
                Path folder = path.getParent().toRealPath();
                String name = String.valueOf(path.getFileName());
                if (folder.endsWith("fd") && folder.startsWith(PROCESS.toRealPath()) && name.matches("[0-9]{1,9}")) {
                    return OptionalInt.of(Integer.parseInt(name));
                }
                path = folder.resolve(Files.readSymbolicLink(path));
            }
        } catch (IOException noLink) {
            // The path is missing or is no symbolic link, so it names no descriptor.
        }
        return OptionalInt.empty();
    }

    private static Path link(int descriptor) {
        return LINKS.resolve(Integer.toString(descriptor));
    }
}
