package dev.verbena.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs {@code ./verbena} in a checkout of its own, where Maven and Java are scripts that say how they were called. */
class LauncherTest {
    private static final String WARNINGS_TO_STDERR = "-Xlog:disable|-Xlog:all=warning,cds*=off,aot*=off:stderr|";

    @TempDir
    Path temporary;

    private Path checkout;
    private Path source;
    private String javaOptions = "-Xa -Xb";
    private String aot = "off";

    @BeforeEach
    void makeCheckout() throws IOException {
        checkout = temporary.resolve("a checkout");
        for (String file : List.of(
                "verbena", "scripts/find-jdk.sh", "scripts/build.sh", "scripts/run-jar.sh", "scripts/aot-cache.sh")) {
            write(checkout.resolve(file), Files.readString(Path.of("..", file)));
        }
        write(temporary.resolve("archive/bin/verbena"), Files.readString(Path.of("../dist/src/archive/verbena")));
        for (String file : List.of("find-jdk.sh", "run-jar.sh", "aot-cache.sh")) {
            write(temporary.resolve("archive/lib/verbena/" + file), Files.readString(Path.of("../scripts", file)));
        }
        write(checkout.resolve("pom.xml"), "");
        for (String module : List.of("verbs", "soft", "ibverbs", "srp", "sdp", "explain", "cli")) {
            write(checkout.resolve(module + "/pom.xml"), "");
            Files.createDirectories(checkout.resolve(module + "/src/main"));
        }
        source = write(checkout.resolve("cli/src/main/Source.java"), "");
        write(temporary.resolve("jdk/release"), "JAVA_VERSION=\"25\"");
        write(temporary.resolve("jdk/bin/javac"), "");
        write(temporary.resolve("jdk/bin/java"), "#!/bin/sh\nprintf '%s|' \"$@\"; cat; exit 7");
        writeMaven("echo >>builds; cat; echo noise; mkdir -p cli/target; echo >cli/target/verbena.jar");
        Files.createSymbolicLink(temporary.resolve("link"), checkout.resolve("verbena"));
    }

    @Test
    void itBuildsQuietlyAndHandsItsArgumentsInputAndStatusToTheJvm() throws Exception {
        Process launcher = launch("two words");

        assertThat(launcher.inputReader().readAllAsString())
                .isEqualTo(WARNINGS_TO_STDERR + "-XX:+UseSerialGC|-Xa|-Xb|-jar|" + checkout.toRealPath()
                        + "/cli/target/verbena.jar|two words|input");
        assertThat(launcher.errorReader().readAllAsString())
                .contains("building")
                .doesNotContain("noise");
        assertThat(launcher.waitFor()).isEqualTo(7);
    }

    @Test
    void aCollectorThatTheUserNamesIsTheOnlyOne() throws Exception {
        javaOptions = "-XX:+UseZGC";

        assertThat(launch("a").inputReader().readAllAsString()).startsWith(WARNINGS_TO_STDERR + "-XX:+UseZGC|-jar|");
    }

    @Test
    void loggingThatTheUserSetsUpIsLeftAlone() throws Exception {
        javaOptions = "-Xlog:gc";

        assertThat(launch("a").inputReader().readAllAsString()).startsWith("-XX:+UseSerialGC|-Xlog:gc|-jar|");
    }

    @Test
    void itBuildsOnceForTwoAtOnceAndAgainOnlyWhenASourceIsNewer() throws Exception {
        Process first = launch("a");
        Process second = launch("b");
        assertThat(List.of(first.waitFor(), second.waitFor(), launch("c").waitFor()))
                .containsOnly(7);
        assertThat(Files.readAllLines(checkout.resolve("builds"))).hasSize(1);

        Files.setLastModifiedTime(source, FileTime.from(Instant.now().plusSeconds(60)));

        assertThat(launch("d").waitFor()).isEqualTo(7);
        assertThat(Files.readAllLines(checkout.resolve("builds"))).hasSize(2);
    }

    @Test
    void theAotCacheIsMadeOnceAndAgainForAnotherJarOrJdk() throws Exception {
        useJvmThatTrains("echo classes >\"$output\"");
        assertThat(List.of(output("a"), output("b"))).allMatch(line -> line.contains("-XX:AOTCache="));
        assertThat(trainings()).isEqualTo(1);

        Path jar = checkout.resolve("cli/target/verbena.jar");
        FileTime built = Files.getLastModifiedTime(jar);
        Files.setLastModifiedTime(Files.writeString(jar, "another release"), built);
        assertThat(output("c")).contains("-XX:AOTCache=");
        assertThat(trainings()).isEqualTo(2);

        write(temporary.resolve("jdk/release"), "JAVA_VERSION=\"25.0.1\"");
        assertThat(output("d")).contains("-XX:AOTCache=");
        assertThat(trainings()).isEqualTo(3);
        assertThat(cacheFiles()).hasSize(1);
    }

    @Test
    void aTrainingRunThatFailsIsNotRepeatedAndTheCommandDoesWithout() throws Exception {
        useJvmThatTrains("echo noise; exit 1");

        assertThat(List.of(output("a"), output("b")))
                .allMatch(line -> line.matches("-Xlog:disable .* [ab]\n"))
                .noneMatch(line -> line.contains("AOTCache"));
        assertThat(trainings()).isEqualTo(1);
    }

    @Test
    void aCommandDoesNotWaitForATrainingRunThatWasKilled() throws Exception {
        useJvmThatTrains("kill -KILL $PPID");
        assertThat(output("a")).doesNotContain("AOTCache");
        assertThat(cacheFiles()).as("the lock").isEmpty();

        useJvmThatTrains("echo classes >\"$output\"");

        assertThat(output("b")).contains("-XX:AOTCache=");
    }

    @Test
    void noAotCacheIsMadeOnAFileSystemThatCannotKeepTheJarsTime() throws Exception {
        useJvmThatTrains("echo classes >\"$output\"");
        write(temporary.resolve("tools/touch"), """
                #!/bin/sh
                if [ "$1" = -r ]; then set -- -t 200001010000 "$3"; fi
                command -p touch "$@"
                """);

        assertThat(output("a")).endsWith(" a\n").doesNotContain("AOTCache");
        assertThat(temporary.resolve("trainings")).doesNotExist();
    }

    @Test
    void jvmOptionsThatMayDisagreeWithTheAotCacheGoWithoutIt() throws Exception {
        useJvmThatTrains("echo classes >\"$output\"");
        assertThat(output("a")).contains("-XX:AOTCache=");

        javaOptions = "-Xmx1g -Xshare:off";

        assertThat(output("a")).doesNotContain("AOTCache");
    }

    @Test
    void commandsEndWithoutWaitingForTheAotCacheAndOnlyOneOfThemMakesIt() throws Exception {
        Path gate = temporary.resolve("gate");
        useJvmThatTrains("while [ -d '" + temporary + "' ] && [ ! -e '" + gate
                + "' ]; do sleep 0.1; done; echo classes >\"$output\"");
        aot = "";

        assertThat(List.of(output("a"), output("b"))).noneMatch(line -> line.contains("AOTCache"));
        Files.createFile(gate);

        aot = "wait";
        assertThat(output("c")).contains("-XX:AOTCache=");
        assertThat(trainings()).isEqualTo(1);
    }

    private void useJvmThatTrains(String training) throws IOException {
        aot = "wait";
        javaOptions = "-Dname=value -Xmx1g";
        write(temporary.resolve("jdk/bin/java"), """
#!/bin/bash
for word; do
  case $word in
    -XX:AOTCacheOutput=*) output=${word#*=}; echo >>'TRAININGS'; TRAIN; exit;;
    -XX:AOTCache=*) [ -s "${word#*=}" ] || exit 1;;
  esac
done
echo "$@"
""".replace(
                        "TRAININGS", temporary.resolve("trainings").toString())
                .replace("TRAIN;", training + ";"));
    }

    private String output(String argument) throws IOException {
        return launch(argument).inputReader().readAllAsString();
    }

    private int trainings() throws IOException {
        return Files.readAllLines(temporary.resolve("trainings")).size();
    }

    private List<Path> cacheFiles() throws IOException {
        try (var files = Files.list(checkout.resolve("cli/target"))) {
            return files.filter(file -> file.toString().contains(".aot")).toList();
        }
    }

    @Test
    void aBuildThatFailsShowsItsLogAndLeavesNoJar() throws Exception {
        writeMaven("mkdir -p cli/target; echo >cli/target/verbena.jar; echo cannot compile; exit 1");

        Process launcher = launch("a");

        assertThat(launcher.errorReader().readAllAsString()).contains("cannot compile", "the build failed");
        assertThat(launcher.waitFor()).isEqualTo(1);
        assertThat(checkout.resolve("cli/target/verbena.jar")).doesNotExist();
    }

    @ParameterizedTest
    @ValueSource(strings = {"link", "archive/bin/verbena"})
    void eachClosedDescriptorReachesTheJvmOpenInTheWrongDirection(String launcher) throws Exception {
        write(temporary.resolve("jdk/bin/java"), """
#!/bin/bash
for n in 0 1 2; do
  while read -u 9 -r key value; do [[ $key == flags: ]] && modes+=$((value & 3)); done 9</proc/$$/fdinfo/$n
done
echo "$modes" >modes
""");
        // All three come first, so that the build runs with them closed.
        for (int closed = 7; closed >= 0; closed--) {
            boolean in = (closed & 1) != 0;
            boolean out = (closed & 2) != 0;
            boolean err = (closed & 4) != 0;
            String line = "bash " + launcher + (in ? " <&-" : "") + (out ? " >&-" : "") + (err ? " 2>&-" : "");

            assertThat(Jvms.exitStatus(start("bash", "-c", line))).as(line).isZero();
            assertThat(Files.readString(temporary.resolve("modes")).strip())
                    .as("the access modes, 0 to read and 1 to write, for " + line)
                    .isEqualTo((in ? "1" : "0") + (out ? "0" : "1") + (err ? "0" : "1"));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "LC_ALL=C", "LANG=xx_XX.UTF-8", "LANG=xx_XX LC_CTYPE=C.UTF-8", "LANG=C.UTF-8"})
    void theJvmGetsAWorkingUtf8LocaleInPlaceOfNone(String locale) throws Exception {
        write(temporary.resolve("jdk/bin/java"), "#!/bin/sh\nlocale charmap 2>&1");
        for (String launcher : List.of("link", "archive/bin/verbena")) {
            String line = "env -i PATH=\"$PATH\" JAVA_HOME=\"$JAVA_HOME\" " + locale + " bash " + launcher;

            assertThat(start("bash", "-c", line).inputReader().readAllAsString())
                    .isEqualTo("UTF-8\n");
        }
    }

    private Process launch(String argument) throws IOException {
        return start("bash", "link", argument);
    }

    private Process start(String... command) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(temporary.toFile())
                .redirectInput(write(Files.createTempFile(temporary, "input", ""), "input")
                        .toFile());
        builder.environment().put("JAVA_HOME", temporary.resolve("jdk").toString());
        builder.environment().put("PATH", temporary.resolve("tools") + ":" + System.getenv("PATH"));
        builder.environment().put("VERBENA_JAVA_OPTS", javaOptions);
        builder.environment().put("VERBENA_AOT", aot);
        builder.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"));
        return builder.start();
    }

    private void writeMaven(String script) throws IOException {
        write(temporary.resolve("tools/mvn"), "#!/bin/sh\n" + script);
    }

    private static Path write(Path file, String text) throws IOException {
        Files.createDirectories(file.getParent());
        assertThat(Files.writeString(file, text).toFile().setExecutable(true)).isTrue();
        return file;
    }
}
