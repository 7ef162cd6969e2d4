package dev.verbena.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Restarts of a target with other LUNs. In the arguments, {@code @} is the folder of the images. */
class TargetLunMapTest {
    @TempDir
    Path folder;

    /** What a host sees of a target. */
    private record Seen(String identity, Map<Integer, String> serials, String log) {}

    @BeforeEach
    void makeImages() throws IOException {
        for (String name : List.of("a", "b", "c", "d")) {
            Files.write(folder.resolve(name), new byte[8192]);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            @a @b @c @d                 | @a @c @d                   | --lun 0=@a --lun 2=@c --lun 3=@d
            @a @b @c --serial S         | @a @c --serial S           | --lun 0=@a --lun 2=@c --serial S
            @a @b @c                    | @b @c                      | --lun 1=@b --lun 2=@c
            @a @b @c --serial S         | @b @c --serial S           | --lun 1=@b --lun 2=@c --serial S
            @a @b                       | @b @a                      | --lun 0=@a --lun 1=@b
            @a @b @c                    | @a --lun 1=@c              | --lun 0=@a --lun 2=@c
            @a @b --memory 1m --serial S| @a --memory 1m --serial S  | --lun 0=@a --memory 2=1MiB --serial S
            @a --block-size 4k          | @a                         | --lun 0=@a --block-size 4096
            @a @b                       | @a --block-size 4k         | --lun 0=@a
            """)
    void aRefusalPrintsTheCommandThatKeepsEveryIdentity(String first, String second, String advice) throws Exception {
        Seen before = serve(first);

        List<String> printed = printedCommand(refuse(second));

        assertThat(printed).isEqualTo(arguments(advice));
        for (int restart = 0; restart < 2; restart++) {
            Seen after = serve(printed);
            assertThat(after.identity()).isEqualTo(before.identity());
            assertThat(before.serials()).containsAllEntriesOf(after.serials());
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            @a @b          | @a @new    | --lun 0=@a --lun 2=@new
            @a @b          | @new @a @b | --lun 0=@a --lun 1=@b --lun 2=@new
            @a --memory 1m | @a @new    | --lun 0=@a --lun 2=@new
            """)
    void aNewImageIsNotCreatedAtANumberThatMeantAnother(String first, String second, String advice) throws Exception {
        Seen before = serve(first);
        String map = Files.readString(onlyMap());

        List<String> printed = printedCommand(refuse(second + " --create 1m"));

        assertThat(folder.resolve("new")).doesNotExist();
        assertThat(onlyMap()).hasContent(map);
        assertThat(printed).isEqualTo(arguments(advice + " --create 1m"));
        assertThat(serve(printed).identity()).isEqualTo(before.identity());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            @a @b             | @a @b @c
            @a @b @c          | @a @b
            @a @b             | @c @d
            @a @b             | @c @b
            @a @b             | @a --lun 7=@b
            @a @b --serial S  | @b @a --serial T
            @a --memory 1m    | @a --memory 2m
            @a @b --read-only | @b --read-only
            """)
    void whatCannotMisleadAHostStartsWithTheIdentityOfAFirstStart(String first, String second) throws Exception {
        serve(first);
        Seen withHistory = serve(second);
        Files.move(folder.resolve("state"), folder.resolve("old state"));

        assertThat(withHistory.identity()).isEqualTo(serve(second).identity());
    }

    @Test
    void aRetiredNumberIsRememberedUntilTheTargetIsRenumbered() throws Exception {
        serve("@a @b @c");
        serve("@a");
        serve("@a");
        assertThat(refuse("@a @d")).contains("LUN 1 was " + folder.toRealPath().resolve("b"), "--renumber");

        assertThat(serve("@a @d --renumber").log()).contains("Leave it out");

        serve("@a @d @b");
        refuse("@a @b @c");
    }

    @Test
    void anImageIsKnownUnderAnyNameAndAfterARestore() throws Exception {
        Seen before = serve("@a @b @c");
        Files.move(folder.resolve("b"), folder.resolve("renamed"));
        Files.createSymbolicLink(folder.resolve("link"), Path.of("c"));
        Path relative = Path.of("").toAbsolutePath().relativize(folder.resolve("a"));
        assertThat(serve(relative + " @renamed @link").serials()).isEqualTo(before.serials());

        Files.move(folder.resolve("d"), folder.resolve("c"), StandardCopyOption.REPLACE_EXISTING);

        assertThat(serve("@a @renamed @link").log()).contains("is not the same file");
    }

    @Test
    void imagesThatHaveSwappedNamesAreRefused() throws Exception {
        serve("@a @b @c --serial S");
        Files.move(folder.resolve("b"), folder.resolve("spare"));
        Files.move(folder.resolve("c"), folder.resolve("b"));
        Files.move(folder.resolve("spare"), folder.resolve("c"));

        assertThat(printedCommand(refuse("@a @b @c --serial S")))
                .isEqualTo(arguments("--lun 0=@a --lun 1=@c --lun 2=@b --serial S"));
    }

    @Test
    void imagesOfTwoTargetsThatHaveSwappedNamesAreRefused() throws Exception {
        serve("@a @b");
        serve("@c @d");
        Files.move(folder.resolve("b"), folder.resolve("spare"));
        Files.move(folder.resolve("d"), folder.resolve("b"));
        Files.move(folder.resolve("spare"), folder.resolve("d"));

        assertThat(refuse("@a @b")).contains("another file of that name");
        assertThat(printedCommand(refuse("@c @d"))).isEqualTo(arguments("--lun 0=@c --lun 2=@d"));
    }

    @Test
    void aRestoredImageIsAcceptedByEachTargetThatServedItsPath() throws Exception {
        serve("@a @b");
        serve("@a @b --serial S");
        Files.move(folder.resolve("d"), folder.resolve("b"), StandardCopyOption.REPLACE_EXISTING);

        assertThat(serve("@a @b").log()).contains("is not the same file");
        assertThat(serve("@a @b --serial S").log()).contains("is not the same file");
    }

    @Test
    void aNewImageWithTheNameOfARetiredOneDoesNotGetItsNumber() throws Exception {
        serve("@a @b");
        serve("@a");
        Files.move(folder.resolve("b"), folder.resolve("archived"));

        assertThat(printedCommand(refuse("@a @b --create 1m")))
                .isEqualTo(arguments("--lun 0=@a --lun 2=@b --create 1m"));
        assertThat(serve("@a @archived").serials()).containsOnlyKeys(0, 1);
    }

    @Test
    void aTargetWithNoLunZeroDoesNotChangeItsIdentityWhenItsMapIsDamaged() throws Exception {
        Seen before = serve("@a @b");
        String intact = Files.readString(onlyMap());
        Files.writeString(onlyMap(), "{");

        assertThat(refuse("--lun 1=@b")).contains("is damaged");

        Files.writeString(onlyMap(), intact);
        assertThat(serve("--lun 1=@b").identity()).isEqualTo(before.identity());
    }

    /** Even root cannot read the first page of its own memory. */
    @Test
    @EnabledOnOs(OS.LINUX)
    void aMapThatCannotBeReadStopsItsTargetAndIsNotReplaced() throws Exception {
        serve("@a @b @c");
        Path map = onlyMap();
        Files.delete(map);
        Files.createSymbolicLink(map, Path.of("/proc/self/mem"));

        assertThat(refuse("@a @c")).contains("cannot be read");
        assertThat(map).isSymbolicLink();
    }

    @Test
    void anEmptyStateFolderNameIsRefused() throws Exception {
        try (Run target = Run.start(List.of("target", "--memory", "1m", "--listen", ":0", "--state", ""))) {
            assertThat(target.awaitExit(2).err()).contains("--state is empty");
        }
    }

    @Test
    void aCopyThatIsGivenItsOriginalsSerialIsThatDisk() throws Exception {
        Seen before = serve("@a");

        assertThat(serve("@b --serial " + before.serials().get(0)).identity()).isEqualTo(before.identity());
    }

    @Test
    void thePrintedCommandHoldsEveryOptionAndSurvivesAShell() throws Exception {
        Path odd = Files.move(folder.resolve("c"), folder.resolve("it's $(a) =\n\u001b[2J*"));
        List<String> rest = List.of("--read-only", "--serial=-my disk", "--allow", "127.0.0.0/8,::1", "--no-crc");
        serve(join(arguments("@a @b"), List.of(odd.toString()), rest));

        String message = Run.start(join(List.of("--verbose"), arguments("@a"), List.of(odd.toString()), rest))
                .awaitExit(2)
                .err();

        assertThat(message).doesNotContain("\u001b");
        assertThat(printedCommand(message))
                .containsExactlyInAnyOrderElementsOf(
                        join(arguments("--lun 0=@a --verbose"), List.of("--lun", "2=" + odd), rest));
    }

    @Test
    void aStartThatFailsLeavesTheMapAsItWas() throws Exception {
        serve("@a");
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.ofLiteral("127.0.0.1"))) {
            Run.start(arguments("@a @b --listen :" + taken.getLocalPort())).awaitExit(1);
        }

        assertThat(serve("@a @c").serials()).containsOnlyKeys(0, 1);
    }

    @Test
    void aLockedImageIsAFailureAndOneThatIsTooSmallIsMisuse() throws Exception {
        try (Run first = Run.start(arguments("@a"))) {
            first.address();
            assertThat(Run.start(arguments("@a")).awaitExit(1).err()).contains("in use");
        }
        Files.write(folder.resolve("b"), new byte[511]);

        assertThat(refuse("@b")).contains("less than one block");
    }

    @Test
    void withNoStateFolderItStartsAsBeforeAndWarns() throws Exception {
        Files.writeString(folder.resolve("state"), "not a folder");
        Seen without = serve("@a @b");
        Files.delete(folder.resolve("state"));
        Seen with = serve("@a @b");

        assertThat(without.log()).contains("The LUN map cannot be saved", "--state");
        assertThat(with.log()).doesNotContain("Warning");
        assertThat(without.identity()).isEqualTo(with.identity());
        assertThat(without.serials()).isEqualTo(with.serials());
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "{\"version\": 1, \"ioc", "{\"version\": 2}"})
    void aMapThatCannotBeUnderstoodStopsItsOwnTargetAndNoOther(String content) throws Exception {
        serve("@a");
        Path map = Files.writeString(onlyMap(), content);

        assertThat(refuse("@a"))
                .contains(map.toString(), content.contains("2") ? "format version 2" : "is damaged")
                .doesNotContain("Exception");
        assertThat(serve("@b").log()).containsOnlyOnce("Warning");
        assertThat(map).hasContent(content);
    }

    private List<String> arguments(String words) {
        return Stream.of(("target " + words + " --listen :0 --state @state").split(" "))
                .map(word -> word.replace("@", folder + "/"))
                .toList();
    }

    @SafeVarargs
    private static List<String> join(List<String>... parts) {
        List<String> all = new ArrayList<>();
        for (List<String> part : parts) {
            all.addAll(part);
        }
        return all;
    }

    private Seen serve(String words) throws Exception {
        return serve(arguments(words));
    }

    private static Seen serve(List<String> arguments) throws Exception {
        try (Run target = Run.start(arguments)) {
            Map<Integer, String> serials = new TreeMap<>();
            for (JsonNode lun : Run.exiting(0, "disk info --json " + target.address())
                    .json()
                    .get("luns")) {
                serials.put(lun.get("lun").asInt(), lun.get("serial").asString());
            }
            return new Seen(target.out().strip().replaceFirst("dest=.*", ""), serials, target.err());
        }
    }

    private String refuse(String words) throws Exception {
        try (Run target = Run.start(arguments(words))) {
            assertThat(target.awaitExit(2).out()).isEmpty();
            return target.err();
        }
    }

    /** The arguments that bash passes on when it is given the command in the message. */
    private static List<String> printedCommand(String message) throws Exception {
        String line = message.lines()
                .filter(each -> each.startsWith("  verbena target "))
                .findAny()
                .orElseThrow(() -> new AssertionError(message));
        Process shell = new ProcessBuilder("bash", "-c", "verbena() { printf '%s\\0' \"$@\"; };" + line).start();
        String words = new String(shell.getInputStream().readAllBytes(), UTF_8);
        assertThat(Jvms.exitStatus(shell)).isZero();
        return List.of(words.split("\0"));
    }

    private Path onlyMap() throws IOException {
        try (Stream<Path> files = Files.list(folder.resolve("state/lun-maps"))) {
            List<Path> maps = files.toList();
            assertThat(maps).hasSize(1);
            return maps.getFirst();
        }
    }
}
