package dev.verbena.dist;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The archive with its own runtime, for a user with no Java, no compiler and no home. That is nobody, if the tests run as root. */
@EnabledOnOs(OS.LINUX)
class RuntimeArchiveTest {
    private static Shell shell;

    @BeforeAll
    static void unpack(@TempDir Path folder) throws Exception {
        shell = new Shell(folder);
        shell.run("""
                mkdir verbena path work
                tar -xzf "$CHECKOUT/dist/target/verbena-$VERSION"-linux-*.tar.gz -C verbena --strip-components=1
                for tool in bash cat cksum env locale mkdir readlink sh sleep; do ln -s "$(type -P $tool)" path; done
                ln -s ../verbena/bin/verbena path
                chmod a+rx . path
                chmod a+rwx work
                """);
    }

    private static String run(String script) throws Exception {
        return shell.run("""
                as=()
                ((EUID != 0)) || as=(setpriv --reuid 65534 --regid 65534 --clear-groups)
                "${as[@]}" env -i -C work PATH="$PWD/path" HOME=/nonexistent bash -euo pipefail <<'SCRIPT'
                %s
                SCRIPT
                """.formatted(script));
    }

    @Test
    void itUsesItsOwnRuntimeWhateverJavaHomeSays() throws Exception {
        assertThat(run("JAVA_HOME=" + System.getProperty("java.home")
                        + " VERBENA_JAVA_OPTS=-XshowSettings:properties verbena --version"))
                .containsPattern("java.home = .*/verbena/lib/verbena/runtime\n");
    }

    @Test
    void itRunsACommandWithADeviceAndWithTheCallersJavaHome() throws Exception {
        assertThat(run("verbena run -- sh -c 'echo ${JAVA_HOME-unset}; cat /sys/class/infiniband_verbs/uverbs0/ibdev'"))
                .startsWith("unset\nrxe0\n");
    }

    @Test
    void itChecksAHostAndExplainsASavedPageWithThatSnapshot() throws Exception {
        assertThat(run("""
                        verbena doctor --json >host.json
                        echo '<!DOCTYPE html><html><body><pre>ib_srpt: failed send status= 4</pre>' >thread.html
                        verbena explain thread.html --host host.json --html report.html
                        test -s report.html
                        """)).startsWith("fault[bad-local-buffer]");
    }

    @Test
    void itBenchmarks() throws Exception {
        assertThat(run("verbena bench --seconds 0.02"))
                .contains("data checked")
                .containsPattern("read +bandwidth +1 MiB");
    }

    /** The training run uses the other commands too, so it would meet a module that the runtime lacks. */
    @Test
    void itMakesAnAotCache() throws Exception {
        assertThat(shell.run("""
                        verbena/lib/verbena/runtime/bin/java -jar verbena/lib/verbena/verbena.jar --train-aot-cache 2>&1
                        VERBENA_AOT=wait verbena/bin/verbena --version
                        test -s cache/verbena/*.aot
                        """)).doesNotContain("NoClassDefFoundError", "ClassNotFoundException");
    }
}
