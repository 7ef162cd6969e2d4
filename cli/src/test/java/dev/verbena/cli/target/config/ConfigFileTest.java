package dev.verbena.cli.target.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_32BE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.verbena.cli.args.Address;
import dev.verbena.cli.args.CommonOptions;
import dev.verbena.cli.args.IpPrefix;
import dev.verbena.verbs.DeviceOptions;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;

class ConfigFileTest {
    static final String SAMPLE = """
            # Disks of the lab
            listen = [
              "192.0.2.7:5556",  # the first port
              "[fd00::7]",
            ]
            allow = ["192.0.2.0/24"]
            serial = "lab"
            state = "state"
            provider = "roce"
            mtu = 1024
            pcap = "target.pcap"
            create = "1g"
            write-through = true

            [[lun]]
            number = 2
            path = "images/db.img"
            block-size = 4096
            allow = "192.0.2.9"

            [[lun]]
            number = 0
            path = "/srv/base.img"
            read-only = true
            write-through = false
            serial = "base"

            [[lun]]
            number = 16383
            memory = 1048576
            """;

    @TempDir
    Path folder;

    @ParameterizedTest
    @MethodSource("savedForms")
    void aFileAsPeopleSaveItSaysAllThatTheFlagsCan(byte[] content) throws IOException {
        TargetConfig config = read(content);

        assertThat(config.listen()).containsExactly(new Address("192.0.2.7", 5556), new Address("fd00::7", null));
        assertThat(config.allowed()).isEqualTo(allowing("192.0.2.0/24"));
        assertThat(config.serial()).isEqualTo("lab");
        assertThat(config.state()).isEqualTo(folder.resolve("state"));
        assertThat(config.device())
                .isEqualTo(new DeviceConfig("roce", true, 1024, null, null, folder.resolve("target.pcap")));
        var base = new DiskSource.Image(Path.of("/srv/base.img"));
        var db = new DiskSource.Image(folder.resolve("images/db.img"));
        var memory = new DiskSource.Memory(1 << 20);
        assertThat(config.luns().values())
                .containsExactly(
                        new LunConfig(0, base, null, null, "base", true, false, AllowList.EVERY_HOST),
                        new LunConfig(2, db, 1L << 30, 4096, "lab-2", false, true, allowing("192.0.2.9")),
                        new LunConfig(16383, memory, null, null, "lab-16383", false, true, AllowList.EVERY_HOST));
    }

    /** Every later release must read this file so. Never change it. */
    @Test
    void aFileOfVersion1WithEveryKeyIsReadWhole() throws IOException {
        TargetConfig config = read("""
                version = 1
                listen = "192.0.2.7"
                allow = ["192.0.2.0/24", "fd00::/8"]
                serial = "lab"
                state = "/var/lib/verbena"
                provider = "roce"
                no-crc = false
                mtu = 2048
                traffic-class = 106
                service-level = 3
                pcap = "target.pcap"
                create = "1g"
                block-size = 4096
                read-only = false
                write-through = true

                [[lun]]
                number = 0
                path = "a.img"
                create = 8192
                block-size = 512
                write-through = false
                serial = "first"
                allow = "192.0.2.9"

                [[lun]]
                number = 7
                memory = "1m"
                read-only = true
                """.getBytes(UTF_8));

        assertThat(config.listen()).containsExactly(new Address("192.0.2.7", null));
        assertThat(config.allowed()).isEqualTo(allowing("192.0.2.0/24", "fd00::/8"));
        assertThat(config.serial()).isEqualTo("lab");
        assertThat(config.state()).isEqualTo(Path.of("/var/lib/verbena"));
        assertThat(config.device())
                .isEqualTo(new DeviceConfig("roce", true, 2048, 106, 3, folder.resolve("target.pcap")));
        var image = new DiskSource.Image(folder.resolve("a.img"));
        var memory = new DiskSource.Memory(1 << 20);
        assertThat(config.luns().values())
                .containsExactly(
                        new LunConfig(0, image, 8192L, 512, "first", false, false, allowing("192.0.2.9")),
                        new LunConfig(7, memory, null, 4096, "lab-7", true, true, AllowList.EVERY_HOST));
    }

    @Test
    void aNewerVersionIsNamedBeforeTheKeysThatItAdds() {
        assertRefused(("colour = 'red'\nversion = 2\n" + SAMPLE).getBytes(UTF_8), "line 2", "needs a newer Verbena");
    }

    static Stream<byte[]> savedForms() {
        String windows = "\uFEFF" + SAMPLE.replace("\n", "\r\n");
        return Stream.of(
                SAMPLE.getBytes(UTF_8),
                windows.getBytes(UTF_8),
                windows.getBytes(UTF_16LE),
                SAMPLE.getBytes(UTF_16LE),
                SAMPLE.getBytes(UTF_16),
                SAMPLE.getBytes(UTF_32BE),
                SAMPLE.replace('\n', '\r').getBytes(UTF_8),
                SAMPLE.replace("\n", " \t\n\t").strip().getBytes(UTF_8),
                SAMPLE.replace("the lab", "Zoë's lab").getBytes(ISO_8859_1));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            block-size = 4096     | blocksize = 4096       | 18 | Unknown key 'blocksize'. Did you mean 'block-size'?
            read-only = true      | READ_ONLY = true       | 24 | Did you mean 'read-only'?
            serial = "lab"        | colour = "red"         |  7 | The keys here are listen, allow,
            serial = "lab"        | renumber = true        |  7 | give --renumber on the command line
            serial = "lab"        | path = "a.img"         |  7 | under a [[lun]]
            serial = "base"       | listen = ":1"          | 26 | above the first [[lun]]
            serial = "lab"        | version = 2            |  7 | needs a newer Verbena
            [[lun]]               | [[luns]]               | 15 | Did you mean 'lun'?
            "[fd00::7]"           | "192.0.2"              |  4 | is not an address
            "[fd00::7]"           | 5555                   |  4 | listen takes text in quotes
            "192.0.2.9"           | ["192.0.2.9/33"]       | 19 | is not a network
            number = 16383        | number = 16384         | 29 | from 0 to 16383
            number = 16383        | number = -1            | 29 | from 0 to 16383
            number = 16383        | number = 1.5           | 29 | must be a whole number
            number = 16383        | number = 2             | 29 | LUN 2 is given twice
            number = 16383        | ``                     | 28 | needs a number
            memory = 1048576      | ``                     | 28 | either path
            block-size = 4096     | memory = "1m"          | 18 | either path
            block-size = 4096     | block-size = "1k"      | 18 | 512 or 4096
            create = "1g"         | create = "lots"        | 12 | is not a size
            create = "1g"         | create = 1g            | 12 | not valid TOML
            create = "1g"         | create = “1g”          | 12 | U+201C, LEFT DOUBLE QUOTATION MARK
            create = "1g"         | create\u00A0= "1g"     | 12 | NO-BREAK SPACE
            write-through = true  | create = "2g"          | 13 | Duplicate key
            write-through = false | create = "2g"          | 25 | cannot go with read-only
            write-through = true  | write-through = "true" | 13 | true or false
            serial = "base"       | serial = "é"           | 26 | printable ASCII
            "images/db.img"       | ""                     | 17 | it is empty
            provider = "roce"     | provider = "tcp"       |  9 | is none of
            provider = "roce"     | provider = "shm"       | 10 | mtu is for the provider roce
            mtu = 1024            | no-crc = true          | 10 | no-crc is for software iWARP
            mtu = 1024            | traffic-class = 256    | 10 | from 0 to 255
            mtu = 1024            | service-level = 16     | 10 | from 0 to 15
            "target.pcap"         | "none/target.pcap"     | 11 | there is no folder
            """)
    void aMistakeIsNamedWithItsLine(String right, String wrong, int line, String cause) {
        for (String newline : List.of("\n", "\r\n")) {
            assertRefused(
                    SAMPLE.replace(right, wrong).replace("\n", newline).getBytes(UTF_8),
                    "target.toml, line " + line + ": ",
                    cause);
        }
    }

    @Test
    void aFileThatCannotBeAConfigurationIsRefusedWithTheReason() {
        assertRefused(new byte[0], "needs an address");
        assertRefused("listen = ':0'".getBytes(UTF_8), "There is no [[lun]]");
        assertRefused("listen = ':0'\n[lun]\nnumber = 1".getBytes(UTF_8), "line 2", "double brackets");
        assertRefused(SAMPLE.replace("db.img", "é.img").getBytes(ISO_8859_1), "line 17", "Save the file as UTF-8");
        assertRefused(("\nlisten = " + "[".repeat(100_000)).getBytes(UTF_8), "line 2", "not valid TOML");
        assertRefused("#".repeat(TomlDocument.MAX_BYTES + 1).getBytes(UTF_8), "at most 4 MiB");
        assertThatExceptionOfType(ConfigException.class)
                .isThrownBy(new ConfigFile(folder, new CommonOptions(), null)::read)
                .withMessageContaining("not a regular file");
    }

    @Test
    void anEmptyAllowListAllowsNobodyAndAMissingOneEverybody() throws IOException {
        InetAddress host = InetAddress.getLoopbackAddress();

        assertThat(read("listen = ':0'\nlun = []\nallow = []".getBytes(UTF_8)).allowed())
                .rejects(host);
        assertThat(read("listen = ':0'\nlun = []".getBytes(UTF_8)).allowed()).accepts(host);
    }

    @Test
    void theCommandLineOverridesTheFile() throws IOException {
        Path file = Files.writeString(folder.resolve("target.toml"), SAMPLE);
        CommonOptions flags = new CommonOptions();
        new CommandLine(flags).parseArgs("--mtu", "512");

        TargetConfig config = new ConfigFile(file, flags, Path.of("elsewhere")).read();

        assertThat(config.device().mtu()).isEqualTo(512);
        assertThat(config.state()).isEqualTo(Path.of("elsewhere"));
    }

    @Test
    void theTrafficClassAndServiceLevelReachTheDeviceFromTheFileOrTheFlags() throws IOException {
        Path file =
                Files.writeString(folder.resolve("target.toml"), "traffic-class = 104\nservice-level = 3\n" + SAMPLE);
        CommonOptions flags = new CommonOptions();
        DeviceOptions fromFile =
                new ConfigFile(file, flags, null).read().device().options();
        new CommandLine(flags).parseArgs("--traffic-class", "0", "--service-level", "15");

        assertThat(fromFile.trafficClass()).hasValue(104);
        assertThat(fromFile.serviceLevel()).hasValue(3);
        assertThat(List.of(
                        new ConfigFile(file, flags, null).read().device().options(),
                        DeviceConfig.of(flags).options(),
                        flags.deviceOptions()))
                .allSatisfy(options -> {
                    assertThat(options.trafficClass()).hasValue(0);
                    assertThat(options.serviceLevel()).hasValue(15);
                });
    }

    private static AllowList allowing(String... networks) {
        return new AllowList(Stream.of(networks).map(IpPrefix::parse).toList());
    }

    private void assertRefused(byte[] content, String... causes) {
        assertThatExceptionOfType(ConfigException.class)
                .isThrownBy(() -> read(content))
                .withMessageContainingAll(causes);
    }

    private TargetConfig read(byte[] content) throws IOException {
        return new ConfigFile(Files.write(folder.resolve("target.toml"), content), new CommonOptions(), null).read();
    }
}
