package dev.verbena.nio.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.verbena.nio.SdpSelectorProvider;
import dev.verbena.nio.agent.programs.BusyAtExit;
import dev.verbena.nio.agent.programs.Careless;
import dev.verbena.nio.agent.programs.Duplex;
import dev.verbena.nio.agent.programs.Echo;
import dev.verbena.nio.agent.programs.Observe;
import dev.verbena.nio.agent.programs.OwnDevice;
import dev.verbena.nio.agent.programs.Transfer;
import dev.verbena.nio.report.ReportFile;
import dev.verbena.nio.report.Reports;
import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.ClassFile;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** The agent in JVMs of its own, whose programs have nothing of Verbena unless a test says so. */
@EnabledOnOs(OS.LINUX)
@Tag("extended")
class AgentTest {
    private static final String ECHO = Echo.class.getName();
    private static final String OBSERVE = Observe.class.getName();

    private static String agent;
    private static String reporting;
    private static String programs;

    @TempDir
    Path folder;

    @BeforeAll
    static void makeJars(@TempDir Path jars) throws Exception {
        Path spaced = Files.createDirectory(jars.resolve("my jars"));
        agent = "-javaagent:" + Jars.agent(spaced.resolve("verbena-nio.jar"));
        reporting = agent + "=report=report.json";
        programs = Jars.programs(spaced.resolve("programs.jar"), OBSERVE).toString();
    }

    private Jvm start(Path jdk, String... arguments) throws IOException {
        return Jvm.start(
                jdk,
                folder,
                Stream.concat(Stream.of("-cp", programs), Stream.of(arguments)).toList());
    }

    private Jvm start(String... arguments) throws IOException {
        return start(Jvm.THIS_JDK, arguments);
    }

    private List<String> run(String... arguments) throws Exception {
        return start(arguments).await(0);
    }

    private Path report() {
        return folder.resolve("report.json");
    }

    private static String summary(JsonNode connection) {
        return connection.required("provider").asString() + " " + connection.required("bytes_sent") + " "
                + connection.required("bytes_received");
    }

    private void assertEchoedOver(String provider) {
        assertThat(Reports.connections(report()))
                .map(AgentTest::summary)
                .containsExactlyInAnyOrder(provider + " 1000 0", provider + " 0 1000");
    }

    @ParameterizedTest
    @ValueSource(strings = {"close", "leave open"})
    void aProgramRunsOverSharedMemoryWithNoFlagAndNoWarning(String ending) throws Exception {
        assertThat(run(reporting, ECHO, ending)).containsExactly("echoed");
        assertEchoedOver("shm");
    }

    @ParameterizedTest
    @ValueSource(strings = {"iwarp", "tcp"})
    void rulesChooseTheProvider(String provider) throws Exception {
        Files.writeString(folder.resolve("my rules"), "bind * * %1$s\nconnect * * %1$s".formatted(provider));

        assertThat(run(reporting + ",rules=my rules", ECHO)).containsExactly("echoed");
        assertEchoedOver(provider);
    }

    @Test
    void thePeerOfASocketThatIsOpenAtExitGetsItsDataAndItsEnd() throws Exception {
        try (var provider = SdpSelectorProvider.create();
                var listener = provider.openServerSocketChannel()
                        .bind(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0))) {
            run(
                    agent,
                    Careless.class.getName(),
                    Integer.toString(listener.socket().getLocalPort()));

            try (var accepted = listener.accept()) {
                assertThat(accepted.getOption(SdpSelectorProvider.PROVIDER)).isEqualTo("shm");
                assertThat(accepted.socket().getInputStream().readAllBytes().length)
                        .isEqualTo(Careless.LENGTH);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"write", "read"})
    void aDaemonThreadSeesNeitherAnErrorNorTheEndWhileItsJvmExits(String call) throws Exception {
        assertThat(run(agent, BusyAtExit.class.getName(), call)).containsExactly("true");
    }

    @Test
    void withNoAdapterItsProviderHasNativeAccessAndFallsBackAndTheRecorderSaysWhy() throws Exception {
        Files.writeString(folder.resolve("rules"), "connect * * ibverbs,tcp");

        assertThat(run(
                        reporting + ",rules=rules",
                        "--illegal-native-access=deny",
                        "-XX:StartFlightRecording:filename=recording.jfr",
                        "-Xlog:jfr+startup=off",
                        ECHO))
                .endsWith("echoed")
                .anyMatch(line -> line.contains("without ibverbs"));

        assertEchoedOver("tcp");
        assertThat(Reports.connections(report()))
                .map(connection -> connection.path("fallback").asString(""))
                .anyMatch(reason -> reason.startsWith("ibverbs: Cannot open ibverbs"))
                .noneMatch(reason -> reason.contains("native") || reason.contains("no provider named"));
        assertThat(RecordingFile.readAllEvents(folder.resolve("recording.jfr")))
                .filteredOn(event -> event.hasField("provider"))
                .map(event -> event.getEventType().getName() + " " + event.getString("provider"))
                .contains("dev.verbena.SocketFallback ibverbs", "dev.verbena.SocketConnection tcp");
    }

    @Test
    void badRulesStopTheStartWithOneLine() throws Exception {
        Files.writeString(folder.resolve("bad"), "\nbind * * tcp,iwarp");

        assertThat(start(agent + "=rules=bad", ECHO).await(1))
                .singleElement()
                .asString()
                .contains("verbena: ", "bad, line 2: ");
    }

    @Test
    void theProgramGainsNoLibraryAndNoAccessAndLosesNettysNativeTransports() throws Exception {
        assertThat(run(agent, OBSERVE))
                .containsExactly(
                        "main",
                        "noNative: true",
                        "shaded epoll: false",
                        "provider: AgentProvider",
                        "its native access: true",
                        "own native access: false",
                        "sees internals: false",
                        "sees Verbena: false");
    }

    @Test
    void aUserCanKeepOneCopyOfNettysNativeTransports() throws Exception {
        assertThat(run(agent, "-Dany.prefix.transport.noNative=false", OBSERVE))
                .contains("shaded epoll: true", "noNative: true");
    }

    @Test
    void beforeMainNothingLoadsLoggingTheRecorderOrTheNetwork() throws Exception {
        Files.writeString(folder.resolve("rules"), "bind * 9092 iwarp");

        assertThat(run(reporting + ",rules=rules", "-Xlog:class+load", OBSERVE).stream()
                        .takeWhile(line -> !line.equals("main")))
                .anyMatch(line -> line.contains(" dev.verbena.nio.rules.Rule "))
                .noneMatch(line -> line.matches(".* (java.util.logging|jdk.jfr|java.net.InetAddress ).*"));
    }

    @Test
    void transferToKeepsItsContractAndTakesTheShortWay() throws Exception {
        Files.writeString(folder.resolve("tcp"), "connect * * tcp");
        List<String> expected = new ArrayList<>(run(Transfer.class.getName()));
        assertThat(expected).startsWith("intact: true").endsWith("hooked: false");
        expected.set(expected.size() - 1, "hooked: true");

        assertThat(run(agent, "-Xverify:all", Transfer.class.getName())).isEqualTo(expected);
        assertThat(run(agent + "=rules=tcp", Transfer.class.getName())).isEqualTo(expected);
    }

    @Test
    void transferToStillWorksWhereTheJdksClassCannotBeChanged() throws Exception {
        Path limited = Jars.programs(folder.resolve("limited.jar"), "dev.verbena.nio.agent.launch.Premain");

        List<String> lines = run(
                "-cp",
                programs + ":" + agent.substring("-javaagent:".length()),
                "-javaagent:" + limited,
                Transfer.class.getName());

        assertThat(lines.getFirst()).startsWith("verbena: FileChannel.transferTo will copy in small pieces");
        assertThat(lines).contains("intact: true", "hooked: false");
    }

    @ParameterizedTest
    @ValueSource(strings = {"shm", "tcp"})
    void aReadFromAChannelsStreamDoesNotHoldUpAWrite(String provider) throws Exception {
        Files.writeString(folder.resolve("rules"), "connect * * " + provider);

        assertThat(run(agent + "=rules=rules", "-Xverify:all", Duplex.class.getName()))
                .containsExactly("7");
    }

    @Test
    void givenTwiceItIsOneAgentWithTheOptionsOfBoth() throws Exception {
        Files.writeString(folder.resolve("rules"), "connect * * tcp");

        assertThat(run(reporting, agent + "=rules=rules", ECHO)).containsExactly("echoed");
        assertEchoedOver("tcp");
    }

    @Test
    void itLeavesAProviderThatTheUserNames() throws Exception {
        List<String> lines = run(agent, "-Djava.nio.channels.spi.SelectorProvider=their.Provider", "-version");

        assertThat(lines.getFirst())
                .startsWith("verbena: The agent does nothing")
                .endsWith("their.Provider");
    }

    @Test
    void itLeavesAProviderThatTheProgramInstallsAsAService() throws Exception {
        Path services = Files.createDirectories(folder.resolve("META-INF/services"));
        Files.writeString(services.resolve("java.nio.channels.spi.SelectorProvider"), "their.Provider");

        assertThat(run(agent, "-cp", ".", "-version").getFirst()).contains("does nothing", "as a service");
    }

    @Test
    void itSaysSoIfAnEarlierAgentHasUsedTheProviderAndServesALaterOne() throws Exception {
        assertThat(run("-javaagent:" + programs, agent, OBSERVE))
                .contains("noNative: null", "shaded epoll: true", "provider: EPollSelectorProvider")
                .anyMatch(line -> line.contains("Put Verbena's -javaagent before other agents"));
        assertThat(run(agent, "-javaagent:" + programs, OBSERVE)).contains("early: AgentProvider");
    }

    @ParameterizedTest
    @ValueSource(strings = {"-cp", "--module-path"})
    void aProgramKeepsItsOwnCopyOfVerbena(String option) throws Exception {
        String path = programs + ":" + Jars.path("verbs", "soft", "sdp", "nio");
        List<String> lines = option.equals("-cp")
                ? run(reporting, option, path, OwnDevice.class.getName())
                : run(
                        reporting,
                        option,
                        path,
                        "--add-modules=ALL-MODULE-PATH",
                        "-m",
                        "programs/" + OwnDevice.class.getName());

        assertThat(lines).containsExactly("iwarp: 42", "shm: 42", "own provider: 42", "the agent's: shm", "echoed");
        assertThat(Reports.connections(report()))
                .as("the agent's connections, and none of the program's own devices")
                .map(AgentTest::summary)
                .containsExactlyInAnyOrder("shm 0 0", "shm 0 0", "shm 1000 0", "shm 0 1000");
    }

    @Test
    void itNeedsNeitherTheRecorderNorAProgramThatRequiresItsModules() throws Exception {
        assertThat(run(reporting, "--limit-modules=java.instrument", ECHO)).containsExactly("echoed");
        assertEchoedOver("shm");
    }

    @Test
    void aRuntimeThatWasLinkedWithTooLittleStaysOnTcp() throws Exception {
        Path runtime = folder.resolve("runtime");
        int status = ToolProvider.findFirst("jlink")
                .orElseThrow()
                .run(System.out, System.err, "--add-modules=java.instrument", "--output=" + runtime);
        assertThat(status).isZero();

        assertThat(start(runtime, agent, ECHO).await(0))
                .containsExactly(
                        "verbena: The agent does nothing in this JVM: its runtime was linked without the module jdk.net",
                        "echoed");
    }

    @Test
    void theLibrarysJarIsAnAgentBesideTheOtherLibrariesAndOtherwiseSaysWhichJarIs() throws Exception {
        String thin = "-javaagent:" + Jars.thin(folder.resolve("thin.jar")) + "=report=report.json";

        assertThat(start(thin, ECHO).await(1)).singleElement().asString().contains("The agent that works alone");
        assertThat(run(thin, "-cp", programs + ":" + Jars.path("verbs", "soft", "sdp"), ECHO))
                .containsExactly("echoed");
        assertEchoedOver("shm");
    }

    @Test
    void severalJvmsShareAReport() throws Exception {
        try (Jvm first = start(reporting, ECHO, "close", "100");
                Jvm second = start(reporting, ECHO, "close", "100")) {
            first.await(0);
            second.await(0);

            for (Jvm jvm : List.of(first, second)) {
                assertThat(Reports.connections(report()))
                        .filteredOn(connection -> connection.required("pid").asLong()
                                == jvm.process().pid())
                        .map(AgentTest::summary)
                        .hasSize(200)
                        .containsOnly("shm 1000 0", "shm 0 1000");
            }
        }
    }

    @Test
    void aJvmThatHaltsLeavesItsConnectionsInTheReport() throws Exception {
        run(reporting, ECHO, "halt");

        assertThat(Reports.connections(report()))
                .hasSize(2)
                .allMatch(connection -> connection.required("open").asBoolean());
    }

    @Test
    void aJvmThatIsKilledLeavesItsRecentCountsInTheReport() throws Exception {
        ReportFile.create(report());

        try (Jvm _ = start(reporting, ECHO, "wait")) {
            Reports.await(
                    report(),
                    all -> all.stream()
                            .map(AgentTest::summary)
                            .toList()
                            .containsAll(List.of("shm 1000 0", "shm 0 1000")));
        }

        assertEchoedOver("shm");
    }

    @Test
    void itsEntryPointIsForJava8() throws IOException {
        try (InputStream in = Agent.class.getResourceAsStream("launch/Premain.class")) {
            assertThat(ClassFile.of().parse(in.readAllBytes()).majorVersion()).isEqualTo(ClassFile.JAVA_8_VERSION);
        }
    }

    @Test
    void anOlderJvmRunsOnWithOneLineOfWarning() throws Exception {
        Optional<Path> older = olderJdk();
        assumeTrue(older.isPresent(), "/usr/lib/jvm has no JVM older than 25");

        assertThat(start(older.get(), reporting, agent, "-version").await(0))
                .filteredOn(line -> line.startsWith("verbena: "))
                .singleElement()
                .asString()
                .contains("stays on TCP", "needs Java 25");
    }

    private static Optional<Path> olderJdk() throws IOException {
        Path installed = Path.of("/usr/lib/jvm");
        if (Files.isDirectory(installed)) {
            try (var jdks = Files.newDirectoryStream(installed, jdk -> Files.exists(jdk.resolve("release")))) {
                for (Path jdk : jdks) {
                    if (Files.readString(jdk.resolve("release")).matches("(?s).*JAVA_VERSION=\"(1|2[0-4]).*")) {
                        return Optional.of(jdk);
                    }
                }
            }
        }
        return Optional.empty();
    }
}
