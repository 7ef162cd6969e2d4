package dev.verbena.acceptance.run;

import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Stream;
import java.util.zip.Deflater;

/**
 * The archive's launcher, in a folder that any user can read. Its jar holds the tests' whole class path, since the
 * checkout and Maven's repository may be private, and the real jar is built only after the tests.
 */
public final class Installation {
    private static final Path CHECKOUT = Path.of("../..");
    private static final String SERVICES = "META-INF/services/";
    private static Installation shared;

    private final Path root;

    private Installation(Path root) {
        this.root = root;
    }

    /** It is made at first use, and removed when the JVM ends. */
    public static synchronized Installation shared() throws IOException {
        if (shared == null) {
            Path root = Files.createTempDirectory("verbena-installed");
            Runtime.getRuntime().addShutdownHook(new Thread(() -> delete(root)));
            shared = in(root, _ -> true);
        }
        return shared;
    }

    /** One whose jar has only the entries with the wanted names. */
    static Installation in(Path root, Predicate<String> wanted) throws IOException {
        Installation installation = new Installation(root);
        Files.createDirectories(root.resolve("bin"));
        Path library = Files.createDirectories(root.resolve("lib/verbena"));
        Files.copy(CHECKOUT.resolve("dist/src/archive/verbena"), installation.launcher());
        for (String script : List.of("aot-cache.sh", "find-jdk.sh", "run-jar.sh")) {
            Files.copy(CHECKOUT.resolve("scripts").resolve(script), library.resolve(script));
        }
        installation.pack(wanted);
        for (Path file : tree(root)) {
            Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwxr-xr-x"));
        }
        return installation;
    }

    public Path launcher() {
        return root.resolve("bin/verbena");
    }

    /** The class path for a JVM that is to run the tests' own classes. */
    public Path jar() {
        return root.resolve("lib/verbena/verbena.jar");
    }

    private void pack(Predicate<String> wanted) throws IOException {
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        manifest.getMainAttributes().put(Attributes.Name.MAIN_CLASS, "dev.verbena.cli.Verbena");
        manifest.getMainAttributes().putValue("Enable-Native-Access", "ALL-UNNAMED");
        try (JarOutputStream out =
                new JarOutputStream(new BufferedOutputStream(Files.newOutputStream(jar())), manifest)) {
            out.setLevel(Deflater.NO_COMPRESSION);
            Packer packer = new Packer(out, wanted, new HashSet<>(), new HashMap<>());
            for (String name : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
                Path entry = Path.of(name);
                if (Files.isRegularFile(entry)) {
                    try (FileSystem zip = FileSystems.newFileSystem(entry)) {
                        packer.add(zip.getPath("/"));
                    }
                } else if (!name.isEmpty() && Files.isDirectory(entry)) {
                    packer.add(entry);
                }
            }
            packer.addServices();
        }
    }

    private record Packer(
            JarOutputStream out,
            Predicate<String> wanted,
            Set<String> packed,
            Map<String, ByteArrayOutputStream> services) {
        void add(Path top) throws IOException {
            for (Path file : tree(top)) {
                String name = top.relativize(file).toString();
                // JUnit finds a package's tests by the entry of its folder.
                if (Files.isDirectory(file) && name.startsWith("dev") && packed.add(name)) {
                    out.putNextEntry(new JarEntry(name + "/"));
                }
                if (!Files.isRegularFile(file) || !wanted.test(name)) {
                    continue;
                }
                if (name.startsWith(SERVICES)) {
                    ByteArrayOutputStream lines = services.computeIfAbsent(name, _ -> new ByteArrayOutputStream());
                    Files.copy(file, lines);
                    lines.write('\n');
                } else if (!name.startsWith("META-INF/") && !name.equals("module-info.class") && packed.add(name)) {
                    out.putNextEntry(new JarEntry(name));
                    Files.copy(file, out);
                }
            }
        }

        void addServices() throws IOException {
            for (Map.Entry<String, ByteArrayOutputStream> service : services.entrySet()) {
                out.putNextEntry(new JarEntry(service.getKey()));
                service.getValue().writeTo(out);
            }
        }
    }

    private static List<Path> tree(Path top) throws IOException {
        try (Stream<Path> files = Files.walk(top)) {
            return files.toList();
        }
    }

    static void delete(Path top) {
        try {
            for (Path file :
                    tree(top).stream().sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
