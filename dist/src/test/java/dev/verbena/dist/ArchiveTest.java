package dev.verbena.dist;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.cli.Verbena;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import tools.jackson.databind.json.JsonMapper;

/** The archive, unpacked far from the checkout, in a folder whose name has a space. */
class ArchiveTest {
    private static Shell shell;

    @BeforeAll
    static void unpack(@TempDir Path folder) throws Exception {
        shell = new Shell(folder);
        shell.run("""
                mkdir 'my tools'
                tar -xzf "$CHECKOUT/dist/target/verbena-$VERSION.tar.gz" -C 'my tools' --strip-components=1
                ln -s 'my tools/bin/verbena' verbena
                """);
    }

    @Test
    void itsLauncherRunsBenchThroughALink() throws Exception {
        assertThat(shell.run("./verbena bench --seconds 0.02"))
                .contains("data checked")
                .containsPattern("read +bandwidth +1 MiB");
    }

    @Test
    void benchsOwnPeerLooksForAnAdapterWithNoWarningFromTheJvm() throws Exception {
        assertThat(shell.run("./verbena bench --provider ibverbs --bind 127.0.0.1 --seconds 0.02 || true"))
                .containsAnyOf("peer: verbena: ", "data checked")
                .doesNotContain("WARNING");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void itsJarCarriesTheShimForNativePrograms() throws Exception {
        assertThat(shell.run("./verbena run -- cat /sys/class/infiniband_verbs/uverbs0/ibdev"))
                .startsWith("rxe0\n");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void sdpGivesTheAgentToEveryJvmWhateverItsFolderAndKeepsTheCallersOptions() throws Exception {
        Path work = Files.createDirectories(shell.folder().resolve("Zoe's \"work\", mostly/below"))
                .getParent();
        Files.writeString(work.resolve("my rules"), "bind * * iwarp\nconnect * * iwarp");

        assertThat(shell.run("""
                        cd Zoe*
                        JAVA_TOOL_OPTIONS="-Dgreeting='hello there'" ../verbena sdp --rules 'my rules' --report out.json -- \\
                          sh -c 'cd below; for each in 1 2; do "$JAVA_HOME/bin/java" "$CHECKOUT/dist/src/test/agent/Hello.java"; done'
                        """)).isEqualTo("hello there\n".repeat(2));
        assertThat(providers(work.resolve("out.json"))).containsExactly("iwarp", "iwarp", "iwarp", "iwarp");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void itsAgentWorksAloneAndShowsTheClassPathOnlyItsLauncher() throws Exception {
        assertThat(shell.run("""
                        cp 'my tools/lib/verbena/verbena-nio.jar' agent.jar
                        "$JAVA_HOME/bin/java" -javaagent:agent.jar=report=alone.json -Dgreeting=hello \\
                          "$CHECKOUT/dist/src/test/agent/Hello.java"
                        """)).isEqualTo("hello\n");
        assertThat(providers(shell.folder().resolve("alone.json"))).containsExactly("shm", "shm");
        try (ZipFile jar = new ZipFile(shell.folder().resolve("agent.jar").toFile())) {
            assertThat(jar.stream().map(ZipEntry::getName).filter(name -> name.endsWith(".class")))
                    .contains("META-INF/verbena/verbena-ibverbs/module-info.class")
                    .allMatch(name -> name.matches("dev/verbena/nio/agent/launch/.*"
                            + "|META-INF/verbena/verbena-(verbs|soft|ibverbs|sdp|nio)/(dev/verbena/|module-info).*"));
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void theReadmesPlainProgramTalksOverSharedMemory() throws Exception {
        assertThat(shell.run("""
                        ./verbena sdp --report http.json -- \\
                          "$JAVA_HOME/bin/java" 'my tools/share/doc/verbena/examples/src/main/java/dev/verbena/examples/PlainHttp.java'
                        """)).isEqualTo("Hello from the JDK's HTTP server\n");
        assertThat(providers(shell.folder().resolve("http.json"))).containsExactly("shm", "shm");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void sdpWorksFromTheCheckoutsJarToo() throws Exception {
        assertThat(shell.run("""
                        "$JAVA_HOME/bin/java" -jar "$CHECKOUT/cli/target/verbena.jar" sdp --report checkout.json -- \\
                          "$JAVA_HOME/bin/java" -Dgreeting=hello "$CHECKOUT/dist/src/test/agent/Hello.java"
                        """)).isEqualTo("hello\n");
        assertThat(providers(shell.folder().resolve("checkout.json"))).containsExactly("shm", "shm");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void sdpGivesItsCommandTheCallersEnvironmentLimitsAndDescriptors() throws Exception {
        assertThat(shell.run("""
                        unset LC_ALL LANG JAVA_TOOL_OPTIONS
                        export JDK_JAVA_OPTIONS=-Xno-such-option
                        ulimit -Sn 500
                        show='env | grep -v "^\\(_\\|SHLVL\\|JAVA_TOOL_OPTIONS\\)=" | sort; ulimit -Sn; ls /proc/self/fd; echo "$1"'
                        sh -c "$show" - $'\\xff' 7</dev/null >expected
                        ./verbena sdp -- sh -c "$show" - $'\\xff' 7</dev/null >actual
                        diff -a expected actual
                        """)).isEmpty();
    }

    private static Stream<String> providers(Path report) {
        return JsonMapper.shared()
                .readTree(report)
                .required("connections")
                .valueStream()
                .map(connection -> connection.required("provider").asString());
    }

    @Test
    void itsJarRunsAloneAndKnowsItsVersion() throws Exception {
        assertThat(shell.run("""
                        cp 'my tools/lib/verbena/verbena.jar' alone.jar
                        "$JAVA_HOME/bin/java" -jar alone.jar --version
                        ./verbena disk load --version
                        """)).isEqualTo(("verbena " + Shell.VERSION + "\n").repeat(2));
    }

    @Test
    void itKeepsAnAotCacheThatSuitsBenchsOwnPeerTooAndDoesWithoutOne() throws Exception {
        String explain = "echo 'ib_srpt: failed send status= 4' | VERBENA_AOT=wait ./verbena explain";

        assertThat(shell.run(explain)).startsWith("fault[bad-local-buffer]");
        // In this mode, a JVM that cannot use the cache does not start.
        assertThat(shell.run("""
                        "$JAVA_HOME/bin/java" -XX:+UseSerialGC -XX:AOTMode=on -XX:AOTCache="$(echo cache/verbena/*.aot)" \
                          -jar "$(pwd -P)/my tools/lib/verbena/verbena.jar" bench --size 64 --seconds 0.02
                        """)).contains("data checked");
        assertThat(shell.run("export XDG_CACHE_HOME=/dev/null; " + explain)).startsWith("fault[bad-local-buffer]");
    }

    @Test
    void everyCommandHasAManPageWithEveryOption() {
        assertThat(commands(Verbena.allCommands())).hasSizeGreaterThan(10).allSatisfy(command -> {
            Path page = shell.folder().resolve("my tools/share/man/man1/" + command.qualifiedName("-") + ".1");
            assertThat(Files.readString(page).replace("\\-", "-"))
                    .contains(".TH ", "verbena " + Shell.VERSION)
                    .contains(command.options().stream()
                            .filter(option -> !option.hidden())
                            .map(option -> option.longestName())
                            .toList());
        });
    }

    private static Stream<CommandSpec> commands(CommandLine command) {
        return Stream.concat(
                Stream.of(command.getCommandSpec()),
                command.getSubcommands().values().stream().flatMap(ArchiveTest::commands));
    }

    @Test
    void bashCompletesCommandsAndOptions() throws Exception {
        assertThat(shell.run("""
                        set +eu
                        source 'my tools/share/bash-completion/completions/verbena'
                        tab() {
                          COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMP_LINE="$*"
                          _complete_verbena 2>/dev/null
                          echo "${COMPREPLY[@]}"
                        }
                        tab verbena ex
                        tab verbena disk load --veri
                        """).lines().map(String::strip)).containsExactly("explain", "--verify");
    }
}
