package dev.verbena.dist;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Release 0.1.0, built from its commit: its programs run on today's jars, its commands talk to today's, and its disks open. */
@EnabledOnOs(OS.LINUX)
class PreviousReleaseTest {
    private static final String COMMIT = "0e45e6a90ee2930169e813e7fcb933dde5fbae98";

    // RoCE has one UDP port at each address, so these two are used by no other test.
    private static final String SERVER = "127.10.1.1";
    private static final String CLIENT = "127.10.1.2";

    private static Shell shell;

    @BeforeAll
    static void buildIt(@TempDir Path folder) throws Exception {
        shell = new Shell(folder);
        shell.run("""
                mkdir old
                git -C "$CHECKOUT" archive %s | tar -x -C old || { echo 'Run git fetch --unshallow.'; false; }
                MAVEN_OPTS=-XX:TieredStopAtLevel=1 "$MAVEN" -B -q -f old -Dmaven.repo.local='%s' -Dquick \\
                  -Dmaven.test.skip -pl cli,examples,testkit -am package
                """.formatted(COMMIT, System.getProperty("maven.repository")));
        byte[] data = new byte[3 << 20];
        new Random(1).nextBytes(data);
        Files.write(folder.resolve("data"), data);
    }

    private static String run(String script) throws Exception {
        return shell.run("source \"$CHECKOUT/dist/src/test/release.sh\"\n" + script);
    }

    private static String jars(String checkout, String version, String... libraries) {
        return Stream.of(libraries)
                .map(library -> "%s/%s/target/verbena-%s-%s.jar".formatted(checkout, library, library, version))
                .collect(Collectors.joining(":"));
    }

    @Test
    void itsFirstExampleRunsOnTodaysJars() throws Exception {
        assertThat(run("""
                        "$JAVA_HOME/bin/java" -cp "old/examples/target/classes:%s" dev.verbena.examples.FirstRead
                        """.formatted(jars("$CHECKOUT", Shell.VERSION, "verbs", "soft"))))
                .isEqualTo("Hello from remote memory\n");
    }

    /** They are compiled against the old jars, and linked against today's, which are on this JVM's class path. */
    @Test
    void itsExamplesPassTheirOwnTestsOnTodaysJars() throws Exception {
        String others = Stream.of(System.getProperty("java.class.path").split(":", -1))
                .filter(entry -> !Path.of(entry).startsWith(Shell.CHECKOUT))
                .collect(Collectors.joining(":"));
        run("""
                find old/examples/src/test -name '*.java' >sources
                "$JAVA_HOME/bin/javac" -d old-tests -cp "old/examples/target/classes:%s:%s" @sources
                """.formatted(jars("old", "0.1.0", "verbs", "soft", "srp", "testkit"), others));
        Path tests = shell.folder().resolve("old-tests");
        URL[] path = {
            tests.toUri().toURL(),
            shell.folder().resolve("old/examples/target/classes").toUri().toURL()
        };
        SummaryGeneratingListener listener = new SummaryGeneratingListener();

        ClassLoader own = Thread.currentThread().getContextClassLoader();
        try (URLClassLoader loader = new URLClassLoader(path, own)) {
            Thread.currentThread().setContextClassLoader(loader);
            LauncherFactory.create()
                    .execute(
                            LauncherDiscoveryRequestBuilder.request()
                                    .selectors(DiscoverySelectors.selectClasspathRoots(Set.of(tests)))
                                    .filters(EngineFilter.includeEngines("junit-jupiter"))
                                    .build(),
                            listener);
        } finally {
            Thread.currentThread().setContextClassLoader(own);
        }

        assertThat(listener.getSummary().getFailures())
                .map(failure -> failure.getException())
                .isEmpty();
        assertThat(listener.getSummary().getTestsSucceededCount())
                .isGreaterThan(15)
                .isEqualTo(listener.getSummary().getTestsFoundCount());
    }

    @ParameterizedTest(name = "over {0}, from the {1} command to the {2} one")
    @CsvSource({"iwarp, old, new", "iwarp, new, old", "roce, old, new", "roce, new, old"})
    void itsCommandsTalkToTodays(String provider, String client, String server) throws Exception {
        String output = run("""
                listen='--provider %1$s --listen %4$s:0' call='--provider %1$s --bind %5$s'

                serve %3$s ping $listen
                verbena %2$s ping $call $address --count 3 --size 60000
                stop

                serve %3$s bench $listen
                verbena %2$s bench $call $address --seconds 0.02
                stop

                serve %3$s cat $listen
                verbena %2$s cat $call $address <data
                wait $server
                cmp data served.out

                serve %3$s target --memory 3m $listen
                verbena %2$s disk write $call $address data --yes
                verbena %2$s disk read $call $address - | cmp data -
                stop
                """.formatted(provider, client, server, SERVER, CLIENT));

        assertThat(output).contains("3 rounds", "data checked");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "--serial shelf-7 --block-size 4096"})
    void itsDiskImagesOpenWithTheSameDataAndIdentity(String options) throws Exception {
        run("""
                rm -rf first.img second.img state
                for release in old new; do
                  serve $release target first.img second.img --create 3m --listen 127.0.0.1:0 %s
                  [[ $release == new ]] || verbena old disk write $address data --lun 1 --yes
                  verbena $release disk read $address - --lun 1 | cmp data -
                  verbena $release disk info $address --json >$release.json
                  grep -o 'id_ext=[0-9a-f]*,ioc_guid=[0-9a-f]*' served.out >$release.ids
                  stop
                done
                cmp old.ids new.ids
                cmp data second.img
                """.formatted(options));

        JsonNode before =
                JsonMapper.shared().readTree(shell.folder().resolve("old.json")).required("luns");
        JsonNode now =
                JsonMapper.shared().readTree(shell.folder().resolve("new.json")).required("luns");
        assertThat(now).hasSize(2).hasSameSizeAs(before);
        for (int lun = 0; lun < 2; lun++) {
            for (String key : new String[] {"lun", "size", "block_size", "vendor", "product", "serial", "identity"}) {
                assertThat(now.get(lun).required(key))
                        .as("%s of LUN %d", key, lun)
                        .isEqualTo(before.get(lun).required(key));
            }
        }
    }
}
