package dev.verbena.uverbs;

import dev.verbena.uverbs.linux.Syscall;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.Arena;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;

/** The library that the command preloads, unpacked from the jar. It finds the run's other files beside itself. */
final class Shim implements AutoCloseable {
    private static final String ARCHITECTURE = System.getProperty("os.arch");
    private static final String RESOURCE = "libverbena-run-" + ARCHITECTURE + ".so";
    private static final int MFD_CLOEXEC = 1;

    private final Path path;
    private int memfd = -1;

    /** A file beside the library tells it of {@code --yield}. */
    Shim(Path folder, boolean yields) throws IOException {
        path = folder.resolve("libverbena-run.so");
        byte[] library;
        try (InputStream resource = Shim.class.getResourceAsStream(RESOURCE)) {
            library = resource.readAllBytes();
        }
        Files.write(path, library);
        Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("r-x------"));
        if (!Files.isExecutable(path)) {
            moveToMemory(library);
        }
        if (yields) {
            Files.createFile(folder.resolve("yield"));
        }
    }

    static boolean isPresent() {
        return isLinux() && Shim.class.getResource(RESOURCE) != null;
    }

    private static boolean isLinux() {
        return "Linux".equals(System.getProperty("os.name"));
    }

    /** Call it before anything that needs Linux. */
    static void checkPresent() throws IOException {
        if (!isLinux()) {
            throw new IOException(
                    "'verbena run' needs Linux. On this system, use it in a container or a virtual machine");
        }
        if (!isPresent()) {
            throw new IOException(
                    "This build has no shim for " + ARCHITECTURE + ", which 'verbena run' needs. Install a C"
                            + " compiler (gcc and libc6-dev on Debian or Ubuntu, gcc on Fedora), and build again on this"
                            + " architecture with 'mvn clean package -DskipTests'");
        }
    }

    /** No library can be loaded from a file system that is mounted with noexec, but it may hold a link to one. */
    private void moveToMemory(byte[] library) throws IOException {
        try (Arena arena = Arena.ofConfined()) {
            memfd = (int) Syscall.MEMFD_CREATE.check(
                    arena.allocateFrom("verbena-shim").address(), MFD_CLOEXEC);
        }
        Path inMemory = Path.of("/proc/self").toRealPath().resolve("fd/" + memfd);
        Files.write(inMemory, library);
        Files.delete(path);
        Files.createSymbolicLink(path, inMemory);
    }

    Path path() {
        return path;
    }

    @Override
    public void close() {
        Syscall.close(memfd);
    }
}
