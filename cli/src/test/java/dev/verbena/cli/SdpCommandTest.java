package dev.verbena.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.json.JsonMapper;

/** The command's own part, with shells as its programs. The tests of dist run JVMs under it, with the real agent. */
@EnabledOnOs(OS.LINUX)
@Tag("extended")
class SdpCommandTest {
    @AutoClose
    private final Jvms jvms = new Jvms();

    private Path folder;
    private Path agent;

    @BeforeEach
    void makeFiles(@TempDir Path temporary) throws IOException {
        folder = temporary.toRealPath();
        agent = Files.createFile(folder.resolve("the agent.jar"));
        Files.writeString(folder.resolve("good"), "bind * 9092 iwarp");
        Files.writeString(folder.resolve("bad"), "bind * 9092 iwarp\nconnect example.org * shm");
    }

    /** It always gets a process of its own, since the command takes the place of the JVM. */
    private Process start(String arguments, String... more) throws IOException {
        List<String> command = Jvms.command(arguments);
        command.add(1, "-Dverbena.agent=" + agent);
        command.addAll(List.of(more));
        ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
        builder.environment().put("JAVA_TOOL_OPTIONS", "-Dtheirs=1");
        return jvms.start(builder);
    }

    @Test
    void theAgentFollowsTheCallersOptionsWithWholePathsAndTheReportStartsAfresh() throws Exception {
        Path report = Files.writeString(folder.resolve("report"), "from an earlier run");

        Process process = start("sdp --rules good --report report printenv JAVA_TOOL_OPTIONS");

        assertThat(process.inputReader().readAllAsString())
                .isEqualTo("-Dtheirs=1 \"-javaagent:%s=rules=%s,report=%s\"\n", agent, folder.resolve("good"), report);
        assertThat(JsonMapper.shared().readTree(report).required("connections")).isEmpty();
    }

    @Test
    void theStreamsArgumentsAndExitStatusAreTheCommands() throws Exception {
        Process process = start("sdp -- sh -c", "read line; echo \"$line $1\"; echo oops >&2; exit 7", "-", "--help");
        process.outputWriter().append("hello\n").close();

        assertThat(process.inputReader().readAllAsString()).isEqualTo("hello --help\n");
        assertThat(process.errorReader().readAllAsString()).endsWith("\noops\n");
        assertThat(Jvms.exitStatus(process)).isEqualTo(7);
    }

    @Test
    void signalsAreTheCommandsAndNoneIsBlocked() throws Exception {
        Process process = start("sdp -- sh -c", "trap 'exit 9' TERM; echo $$; while :; do sleep 0.05; done");
        assertThat(process.inputReader().readLine()).isEqualTo(String.valueOf(process.pid()));

        process.toHandle().destroy();

        assertThat(Jvms.exitStatus(process)).isEqualTo(9);
        assertThat(start("sdp grep SigBlk /proc/self/status").inputReader().readLine())
                .matches("SigBlk:\\s+0+");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            sdp --rules bad -- touch ran                | 2   | bad, line 2:
            sdp --rules missing -- touch ran            | 2   | Cannot read the rules in missing
            sdp --rules /dev/stdin -- touch ran         | 2   | must be a regular file
            sdp --report no/folder -- touch ran         | 2   | Cannot write the report no/folder
            sdp --rules good --report good -- touch ran | 2   | holds the rules
            --provider roce sdp -- touch ran            | 2   | --provider does not apply to sdp
            sdp --json -- touch ran                     | 2   | --json does not apply to sdp
            sdp -- ./good                               | 126 | not a file that you may execute
            sdp -- ./missing                            | 127 | not found
            """)
    void whatStopsTheStartIsNamed(String arguments, int status, String message) throws Exception {
        Process process = start(arguments);

        assertThat(process.errorReader().readAllAsString()).contains(message);
        assertThat(Jvms.exitStatus(process)).isEqualTo(status);
        assertThat(folder.resolve("ran")).doesNotExist();
    }

    @Test
    void aMissingAgentIsNamed() throws Exception {
        Files.delete(agent);

        Process process = start("sdp true");

        assertThat(process.errorReader().readAllAsString()).contains("The agent is missing");
        assertThat(Jvms.exitStatus(process)).isEqualTo(1);
    }
}
