package dev.verbena.dist;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.cli.Verbena;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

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
