package dev.verbena.cli;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class TargetCommandTest {
    @TempDir
    Path folder;

    @Test
    void itServesFilesAndThenMemoryAtTheLineThatItPrints() throws Exception {
        Path image = folder.resolve("new.img");
        try (Run target = Run.start("target --memory 1m " + image
                + " --create 3t --block-size 4k --serial db --listen :0 --state " + folder)) {
            String address = target.address();
            assertThat(target.out().strip())
                    .matches("id_ext=[0-9a-f]{16},ioc_guid=[0-9a-f]{16},dest=" + Pattern.quote(address));

            JsonNode luns = Run.exiting(0, "disk info --json " + target.out().strip())
                    .json()
                    .get("luns");

            assertThat(luns.findValuesAsString("serial")).containsExactly("db", "db-1");
            assertThat(luns.at("/0/size").asLong()).isEqualTo(3L << 40);
            assertThat(luns.at("/0/block_size").asInt()).isEqualTo(4096);
            assertThat(luns.at("/1/blocks").asLong()).isEqualTo(256);
            assertThat(Run.exiting(0, "disk info " + address).out())
                    .startsWith(address)
                    .containsPattern("0 +3 TiB +4096 +read-write");
            target.awaitLog("logged in");
            target.awaitLog("logged out");
        }
    }

    @Test
    void theLineAndTheIdentityOutliveARestartAndARename() throws Exception {
        Path image = Files.write(folder.resolve("a.img"), new byte[4096]);
        String before = identityOf(image);

        assertThat(identityOf(Files.move(image, folder.resolve("b.img")))).isEqualTo(before);
        assertThat(identityOf(Files.copy(folder.resolve("b.img"), image))).isNotEqualTo(before);
    }

    private static String identityOf(Path image) throws Exception {
        try (Run target = Run.start("target " + image + " --listen :0 --json")) {
            JsonNode info =
                    Run.exiting(0, "disk info --json " + target.address()).json();
            return target.json().at("/targets/0/add_target").asString().replaceFirst("dest=.*", "")
                    + info.requiredAt("/luns/0/identity");
        }
    }

    @Test
    void anImageThatExistsKeepsItsBytesAndTheLogSaysWhatIsServed() throws Exception {
        Path image = Files.write(folder.resolve("odd.img"), Images.random(5000));
        try (Run target = Run.start("target " + image + " --create 512 --listen :0")) {
            target.address();

            assertThat(target.err())
                    .contains("keeps its size", "the first 4,608 are served", "the last 392 are left alone");
        }
        assertThat(image).hasBinaryContent(Images.random(5000));
    }

    @Test
    void theLogHasTimesAndSaysWhatWasCreatedAndWhatLooksLikeQcow2() throws Exception {
        Path qcow = Files.write(
                folder.resolve("vm.qcow2"), Arrays.copyOf(HexFormat.of().parseHex("514649fb00000003"), 4096));
        try (Run target = Run.start("target " + folder.resolve("typo.img") + " " + qcow
                + " --create 4k --write-through --listen :0 --state " + folder)) {
            target.address();

            assertThat(target.err().lines())
                    .satisfiesExactly(
                            line -> assertThat(line)
                                    .matches("\\d{4}-\\d\\d-\\d\\dT[\\d:.]{12}\\S+ LUN 0: .*write-through.*"),
                            line -> assertThat(line).endsWith("It was missing, so it was created as a blank disk."),
                            line -> assertThat(line).contains("LUN 1: "),
                            line -> assertThat(line).contains("LUN 1 looks like a qcow2 image"),
                            line -> assertThat(line).startsWith("listening on "));
        }
    }

    @Test
    void aCommandLineWithNoAddressOfThisHostFailsAtOnce() throws Exception {
        assertThat(Run.exiting(1, "target --memory 1m --listen 203.0.113.77").err())
                .contains("203.0.113.77")
                .doesNotContain("keeps trying");
    }

    @Test
    void onlyAllowedAddressesMayLogIn() throws Exception {
        try (Run target = Run.start("target --memory 1m --listen :0 --allow 127.0.1.0/24 --allow ::1")) {
            Run.exiting(0, "disk info --bind 127.0.1.9 " + target.address());

            Run.exiting(1, "disk info --bind 127.0.2.9 " + target.address());
            target.awaitLog("127.0.2.9");
        }
    }

    @Test
    void aCallerThatTheListenerDropsIsLogged() throws Exception {
        try (Run target = Run.start("target --memory 1m --listen :0");
                Socket caller = new Socket()) {
            caller.connect(target.socketAddress());
            caller.getOutputStream().write("GET / HTTP/1.1\r\nHost: localhost\r\n\r\n".getBytes(US_ASCII));

            target.awaitLog("127.0.0.1:" + caller.getLocalPort());
        }
    }

    @Test
    void aSecondAddressLeadsToTheSameTarget() throws Exception {
        try (Run target = Run.start("target --memory 1m --listen :0 --listen 127.0.0.2:0")) {
            target.awaitLog("listening on 127.0.0.2");
            String second = target.out().lines().toList().get(1);

            Run info = Run.exiting(0, "disk info --json 127.0.0.1:1 --also " + second);

            // That key names Linux's port, and is no part of the target's address.
            assertThat(second).contains("initiator_ext=");
            assertThat(info.json().get("target").asString()).isEqualTo(second.replaceFirst("initiator_ext=\\w+,", ""));
        }
    }

    @Test
    void whatDiscoveryListsCanBeLoggedInTo() throws Exception {
        String host = Run.ownLoopbackAddress();
        try (Run target = Run.start(
                "target --memory 1m --serial found --provider roce --listen " + host + " --state " + folder)) {
            target.address();

            String line = Run.exiting(0, "disk discover --json " + host)
                    .json()
                    .requiredAt("/controllers/0/targets/0")
                    .asString();

            assertThat(Run.exiting(0, "disk discover " + host).out()).contains("slot 1", line);
            assertThat(Run.exiting(0, "disk info --provider roce " + line).out())
                    .contains("found");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            target --listen :0                               | Give a FILE
            target --memory 1m                               | --listen
            target --create 1m --listen :0                   | --create needs a FILE
            target @/none --listen :0                        | no such file or directory. --create
            target @/no/such --create 1m --listen :0         | no such file or directory
            target @ --listen :0                             | not a regular file
            target @/a --create 1000 --listen :0             | multiple of its 512-byte blocks
            target @/a --create 1m --read-only --listen :0   | cannot go with --read-only
            target @/a --create 1m --serial é --listen :0    | printable ASCII
            target --lun @/a --create 1m --listen :0         | must be N=FILE
            target --lun 1= --create 1m --listen :0          | must be N=FILE
            target --lun 16384=@/a --create 1m --listen :0   | from 0 to 16383
            target @/a --lun 0=@/b --create 1m --listen :0   | LUN 0 is given twice
            target --memory 1=lots --listen :0               | is not a size
            target --memory 0 --listen :0                    | positive multiple
            target --memory 900t --listen :0                 | does not fit
            target --memory 1m --block-size 1k --listen :0   | 512 or 4096
            target --memory 1m --allow 10.0.0/8 --listen :0  | is not a network
            target --memory 1m --listen :1 --listen :1       | is given twice
            target --config @/none                           | no such file or directory
            target --config @/none --listen :0               | --listen cannot go with --config
            target --config @/none @/a                       | cannot go with --config
            target --config @/none --status --check          | cannot go with --check
            target --status                                  | --status needs --config
            disk                                             | Say what to do
            disk info id_ext=1,dest=127.0.0.1:1              | ioc_guid is missing
            disk info :0                                     | port 0
            disk discover 127.0.0.1 --provider iwarp         | Use --provider roce
            disk write :1 @/none --yes                       | no such file or directory
            disk write :1 @ --yes                            | is a directory
            disk write :1 -                                  | Give --yes
            disk read :1 - --json                            | cannot both go
            disk load :1 --rw randrw                         | Give --yes
            disk load --depth 0                              | --depth is 0
            disk load --bs 16m                               | --bs is
            disk load --read-percent 70                      | is for --rw rw
            disk load --seconds 0                            | more than 0
            """)
    void wrongUsageNamesItsCauseAndMakesNoFile(String arguments, String cause) throws Exception {
        Run run = Run.exiting(2, arguments.replace("@", folder.toString()));

        assertThat(run.err()).contains(cause).doesNotContain("Exception");
        assertThat(run.out()).isEmpty();
        assertThat(folder).isEmptyDirectory();
    }
}
