package dev.verbena.acceptance.adapter;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A folder from which the command runs with only a JDK: the script, this JVM's class path, and the version. */
public final class Kit {
    private static final String VERSION = "VERSION";
    private static final String SCRIPT = "test-adapter";

    private Kit() {}

    /** Makes the folder from a checkout or another kit, and returns the path of its command. */
    public static Path pack(Path home, Path folder) throws IOException {
        Files.createDirectories(folder.toAbsolutePath().getParent());
        // Never into a folder that exists, where the jars of an older build would stay on the class path.
        Path lib = Files.createDirectory(Files.createDirectory(folder).resolve("lib"));
        int count = 0;
        for (String name : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            Path entry = Path.of(name);
            String jar = ++count + "-" + entry.getFileName();
            if (Files.isRegularFile(entry)) {
                Files.copy(entry, lib.resolve(jar));
            } else if (!name.isEmpty() && Files.isDirectory(entry)) {
                jar(entry, lib.resolve(jar + ".jar"));
            }
        }
        Path scripts = isKit(home) ? home : home.resolve("scripts");
        for (String script : List.of(SCRIPT, "find-jdk.sh")) {
            Files.copy(scripts.resolve(script), folder.resolve(script));
        }
        Files.writeString(folder.resolve(VERSION), version(home) + "\n");
        return Files.setPosixFilePermissions(folder.resolve(SCRIPT), PosixFilePermissions.fromString("rwxr-xr-x"));
    }

    /** Folders get entries too, since JUnit finds a package's tests by them. */
    private static void jar(Path classes, Path jar) throws IOException {
        try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar));
                Stream<Path> files = Files.walk(classes)) {
            for (Path file : files.skip(1).toList()) {
                boolean isFolder = Files.isDirectory(file);
                out.putNextEntry(new JarEntry(classes.relativize(file) + (isFolder ? "/" : "")));
                if (!isFolder) {
                    Files.copy(file, out);
                }
            }
        }
    }

    private static boolean isKit(Path home) {
        return Files.isRegularFile(home.resolve(VERSION));
    }

    /** Verbena's version and commit. */
    static String version(Path home) throws IOException {
        if (isKit(home)) {
            return Files.readString(home.resolve(VERSION)).strip();
        }
        String release = Pattern.compile("<version>(.+?)</version>")
                .matcher(Files.readString(home.resolve("pom.xml")))
                .results()
                .map(match -> match.group(1))
                .findFirst()
                .orElse("unknown");
        return release + ", commit " + commit(home);
    }

    private static String commit(Path checkout) {
        // Without this check, git would describe any repository that an unpacked archive happens to lie in.
        if (!Files.exists(checkout.resolve(".git"))) {
            return "unknown";
        }
        try {
            Process git = new ProcessBuilder("git", "describe", "--always", "--dirty", "--abbrev=12", "--exclude=*")
                    .directory(checkout.toFile())
                    .redirectError(ProcessBuilder.Redirect.DISCARD)
                    .start();
            String commit = new String(git.getInputStream().readAllBytes(), UTF_8).strip();
            return commit.isEmpty() ? "unknown" : commit;
        } catch (IOException e) {
            return "unknown";
        }
    }
}
