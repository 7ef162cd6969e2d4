package dev.verbena.dist;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** The examples as somebody else's project, which has the BOM and the jars and nothing more of ours. */
class ConsumerTest {
    static final List<String> LIBRARIES =
            List.of("verbs", "soft", "ibverbs", "srp", "sdp", "nio", "doctor", "explain", "testkit");

    private static Shell shell;
    private static Path repository;

    /** Makes a repository with what {@code mvn install} would add, and leaves the user's own as it is. */
    @BeforeAll
    static void install(@TempDir Path folder) throws IOException {
        shell = new Shell(folder);
        repository = folder.resolve("repository");
        Path own = Path.of(System.getProperty("maven.repository"));
        linkAllBut("dev", own, repository);
        install("parent", Shell.CHECKOUT);
        install("bom", Shell.CHECKOUT.resolve("bom"));
        for (String library : LIBRARIES) {
            install(library, Shell.CHECKOUT.resolve(library));
            for (String suffix : List.of(".jar", "-sources.jar", "-javadoc.jar")) {
                Path jar = installed(library, suffix);
                Files.copy(Shell.CHECKOUT.resolve(library, "target").resolve(jar.getFileName()), jar);
            }
        }
    }

    private static void linkAllBut(String name, Path from, Path to) throws IOException {
        Files.createDirectories(to);
        try (var entries = Files.newDirectoryStream(from, entry -> !entry.endsWith(name))) {
            for (Path entry : entries) {
                Files.createSymbolicLink(to.resolve(entry.getFileName()), entry);
            }
        }
    }

    private static void install(String module, Path source) throws IOException {
        Path pom = installed(module, ".pom");
        Files.createDirectories(pom.getParent());
        Files.copy(source.resolve("pom.xml"), pom);
    }

    private static Path installed(String module, String suffix) {
        String artifact = "verbena-" + module;
        return repository.resolve("dev/verbena", artifact, Shell.VERSION, artifact + "-" + Shell.VERSION + suffix);
    }

    @Test
    void itBuildsTestsAndRunsOnTheClassPath() throws Exception {
        build("plain", "");

        assertThat(shell.run("""
                        "$JAVA_HOME/bin/java" -cp "plain/target/classes:%s" dev.verbena.examples.FirstRead
                        """.formatted(jars("verbs", "soft")))).isEqualTo("Hello from remote memory\n");
    }

    @Test
    void itBuildsTestsAndRunsOnTheModulePath() throws Exception {
        build(
                "modular",
                "module consumer { requires dev.verbena.srp; requires java.net.http; requires jdk.httpserver; }");

        assertThat(shell.run("""
                        "$JAVA_HOME/bin/java" --enable-native-access=dev.verbena.ibverbs \\
                          -p "modular/target/classes:%s" -m consumer/dev.verbena.examples.FirstRead
                        """.formatted(jars("verbs", "soft", "ibverbs", "srp"))))
                .isEqualTo("Hello from remote memory\n");
    }

    private static void build(String project, String moduleInfo) throws Exception {
        shell.run("""
                mkdir %1$s
                cp -R "$CHECKOUT/examples/src" "$CHECKOUT/dist/src/test/consumer/pom.xml" %1$s
                """.formatted(project));
        if (!moduleInfo.isEmpty()) {
            Files.writeString(shell.folder().resolve(project, "src/main/java/module-info.java"), moduleInfo);
        }
        assertThat(shell.run("""
                        MAVEN_OPTS=-XX:TieredStopAtLevel=1 "$MAVEN" -B -o -f %s -Dmaven.repo.local="$PWD/repository" \\
                          -Dverbena.version="$VERSION" -Dtest='*EchoTest' test
                        """.formatted(project))).contains("Tests run: 6, Failures: 0, Errors: 0, Skipped: 0");
    }

    private static String jars(String... libraries) {
        return String.join(
                ":",
                List.of(libraries).stream()
                        .map(library -> installed(library, ".jar").toString())
                        .toList());
    }

    @Test
    void allTheLibrariesResolveTogetherAsModules() throws Exception {
        String path = jars(LIBRARIES.toArray(String[]::new)) + ":" + jarOf(org.jsoup.Jsoup.class) + ":"
                + jarOf(tools.jackson.core.JsonParser.class) + ":" + jarOf(tools.jackson.databind.ObjectMapper.class)
                + ":" + jarOf(com.fasterxml.jackson.annotation.JsonProperty.class);

        assertThat(shell.run("""
                        "$JAVA_HOME/bin/java" -p "%s" --add-modules ALL-MODULE-PATH --list-modules
                        "$JAVA_HOME/bin/java" -p "%1$s" --add-modules ALL-MODULE-PATH --version
                        """.formatted(path)))
                .contains(LIBRARIES.stream()
                        .map(library -> "dev.verbena." + library + "@" + Shell.VERSION)
                        .toList());
    }

    private static Path jarOf(Class<?> type) throws Exception {
        return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
    }

    @ParameterizedTest
    @FieldSource("LIBRARIES")
    void aLibraryIsInTheBomWithItsSourcesAndTheJavadocOfItsApiAlone(String library) throws Exception {
        assertThat(installed("bom", ".pom")).content().contains("<artifactId>verbena-" + library + "<");
        assertThat(entries(installed(library, "-sources.jar"))).contains("module-info.java");
        assertThat(entries(installed(library, "-javadoc.jar")))
                .contains("dev.verbena." + library + "/module-summary.html")
                .noneMatch(name ->
                        name.matches(".*/(spi|support|soft|ibverbs|wire|scsi|network|reason|agent|rules|report)/.*"));
    }

    private static List<String> entries(Path jar) throws IOException {
        try (ZipFile zip = new ZipFile(jar.toFile())) {
            return zip.stream().map(ZipEntry::getName).toList();
        }
    }
}
