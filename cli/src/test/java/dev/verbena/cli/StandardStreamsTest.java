package dev.verbena.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the command with {@code java -jar} and no locale, from a shell that closes or breaks its descriptors. */
@Tag("extended")
class StandardStreamsTest {
    private final Jvms jvms = new Jvms();

    @TempDir
    Path folder;

    @BeforeEach
    void makeJar() throws IOException {
        Manifest manifest = new Manifest();
        Attributes attributes = manifest.getMainAttributes();
        attributes.put(Attributes.Name.MANIFEST_VERSION, "1.0");
        attributes.put(Attributes.Name.MAIN_CLASS, Verbena.class.getName());
        attributes.put(
                Attributes.Name.CLASS_PATH,
                Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                        .map(entry -> Path.of(entry).toUri().toString())
                        .collect(Collectors.joining(" ")));
        new JarOutputStream(Files.newOutputStream(folder.resolve("verbena.jar")), manifest).close();
    }

    @AfterEach
    void endProcesses() {
        jvms.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"- <&-", "- <&- >&-", "- <&- 2>&-", "- <&- >&- 2>&-", "/dev/stdin <&-", "/dev/fd/3"})
    void aClosedInputNeverReachesTheDisk(String input) throws Exception {
        Path image = Files.write(folder.resolve("disk.img"), Images.random(Images.MIB));
        try (Run target = Run.start("target " + image + " --listen :0")) {
            shell(2, "verbena disk write --yes --length 4k " + target.address() + " " + input);
        }

        assertThat(image).hasBinaryContent(Images.random(Images.MIB));
    }

    // No case names one of the JDK's files as an output, since a regression would then overwrite it.
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            2 | verbena cat --listen :0 <&-                     | Cannot read standard input: it is closed
            2 | verbena explain <&-                             | Cannot read standard input: it is closed
            2 | verbena explain 0>/dev/null                     | Cannot read standard input: it is closed
            2 | ln -s /dev/stdin log; verbena explain log <&-   | 'log' stands for standard input, which is closed
            2 | verbena explain --html=/dev/stdout 1</dev/null  | '/dev/stdout' stands for standard output
            2 | verbena ping --listen :0 --pcap /dev/fd/99      | stands for descriptor 99, which is closed
            1 | verbena cat --listen :0 >&-                     | Cannot write standard output: it is closed
            1 | verbena --version <&- >&-                       | Cannot write standard output: it is closed
            1 | verbena disk load --help >/dev/full             | Cannot write standard output
            1 | verbena devices --provider iwarp >/dev/full     | Cannot write standard output
            1 | verbena explain --json <<<text >/dev/full       | Cannot write standard output
            1 | verbena target --memory 1m --listen :0 >&-      | Cannot write standard output: it is closed
            """)
    void aStreamThatCannotBeUsedIsAClearFailure(int status, String line, String message) throws Exception {
        assertThat(shell(status, line)).contains(message).doesNotContain("Exception", "listening on");
    }

    @Test
    void aDescriptorThatTheUserOpenedIsReadByItsName() throws Exception {
        assertThat(shell(0, "verbena explain <(echo 'ib_srpt: failed send status= 4') <&- 2>&-"))
                .contains("bad-local-buffer");
    }

    @Test
    void anInputThatTheJvmAlsoHasOpenIsNotTakenForClosed() throws Exception {
        assertThat(shell(2, "verbena explain <verbena.jar")).contains("standard input is not text");
    }

    @Test
    void aShortReportDoesNotFailWhenItsReaderTakesOnlyTheFirstLine() throws Exception {
        assertThat(shell(0, "set -o pipefail; verbena explain <<<'ib_srpt: failed send status= 4' | head -1"))
                .startsWith("fault[bad-local-buffer]")
                .hasLineCount(1);
    }

    @Test
    void anEndlessPingEndsWhenItsReaderHasGone() throws Exception {
        try (Run server = Run.start("ping --listen :0")) {
            assertThat(shell(1, "set -o pipefail; verbena ping --count 0 " + server.address() + " | head -1"))
                    .contains("round=0", "Cannot write standard output");
        }
    }

    @Test
    void messagesNeverLandInAFileThatTookTheNumberOfStandardError() throws Exception {
        shell(2, "JAVA_TOOL_OPTIONS=-Xlog:gc:file=gc.log verbena explain <&- 2>&-");

        assertThat(folder.resolve("gc.log")).content().isNotEmpty().doesNotContain("verbena:");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "verbena target $'d\\xc3\\xafsk.img' --create 1m --listen :0",
                "LC_ALL=C.UTF-8 verbena target $'d\\xefsk.img' --create 1m --listen :0",
                "d=$'\\xc3\\xaf'; mkdir $d; trap 'rm -r ../$d' EXIT; cd $d; verbena target disk.img --listen :0"
            })
    void aNameThatTheLocaleCannotDecodeIsRefusedWithAMessageThatNamesTheLocale(String line) throws Exception {
        assertThat(shell(2, line)).contains("the locale's encoding", "LC_ALL");
    }

    /** Checks the exit status, and returns all that was printed. */
    private String shell(int status, String line) throws Exception {
        Path printed = folder.resolve("printed");
        ProcessBuilder builder = new ProcessBuilder("bash", "-c", """
                        jar=$PWD/verbena.jar
                        verbena() { "$JAVA" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -jar "$jar" "$@"; }
                        """ + line)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(printed.toFile());
        builder.environment().keySet().retainAll(Set.of("PATH"));
        builder.environment().put("JAVA", Jvms.command("").getFirst());
        Process shell = jvms.start(builder);
        try {
            assertThat(Jvms.exitStatus(shell)).as(Files.readString(printed)).isEqualTo(status);
        } finally {
            shell.descendants().forEach(ProcessHandle::destroyForcibly);
        }
        return Files.readString(printed);
    }
}
