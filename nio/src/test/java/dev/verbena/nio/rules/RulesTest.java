package dev.verbena.nio.rules;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class RulesTest {
    private static final String SAMPLE = """
            connect  10.1.0.0/16  7000-7100  ibverbs,tcp
            # Kafka
            bind     *            9092       iwarp
            """;

    @TempDir
    Path folder;

    static InetSocketAddress at(String address, int port) {
        return new InetSocketAddress(InetAddress.ofLiteral(address), port);
    }

    @Test
    void withNoRulesAListenerTakesTcpAndSharedMemory() {
        assertThat(Rules.defaults().providersForBind(at("0.0.0.0", 80))).containsExactly("tcp", "shm");
        assertThat(Rules.defaults().providersForBind(at("192.0.2.7", 0))).containsExactly("tcp", "shm");
    }

    @Test
    void withNoRulesACallerTriesSharedMemoryOnlyForThisHost() throws IOException {
        Rules rules = Rules.defaults();
        Stream<InetAddress> own = NetworkInterface.networkInterfaces()
                .flatMap(NetworkInterface::inetAddresses)
                .filter(address -> !address.isLinkLocalAddress());

        assertThat(Stream.concat(own, Stream.of("127.9.9.9", "::1", "0.0.0.0").map(InetAddress::ofLiteral)))
                .allSatisfy(address -> assertThat(rules.providersForConnect(new InetSocketAddress(address, 80)))
                        .containsExactly("shm", "tcp"));
        assertThat(rules.providersForConnect(at("2001:db8:77::7", 80))).containsExactly("tcp");
        assertThat(rules.providersForConnect(InetSocketAddress.createUnresolved("localhost", 80)))
                .containsExactly("tcp");
    }

    @Test
    void theFirstRuleThatMatchesDecidesAndTheDefaultsServeTheRest() {
        Rules rules = new Rules(RuleParser.parse("rules", "connect 10.1.2.3 * roce\n" + SAMPLE), _ -> false);

        assertThat(rules.providersForConnect(at("10.1.2.3", 7000))).containsExactly("roce");
        assertThat(rules.providersForConnect(at("10.1.2.4", 7100))).containsExactly("ibverbs", "tcp");
        assertThat(rules.providersForConnect(at("10.1.2.4", 7101))).containsExactly("tcp");
        assertThat(rules.providersForConnect(at("10.2.0.0", 9092))).containsExactly("tcp");
        assertThat(rules.providersForBind(at("10.1.2.3", 7000))).containsExactly("tcp", "shm");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            *                    | *             | 2001:db8::1 | 0     | true
            10.0.0.0/9           | 1024-*        | 10.127.0.1  | 65535 | true
            10.0.0.0/9           | *             | 10.128.0.1  | 1     | false
            10.1.2.3/16          | *             | 10.1.9.9    | 1     | true
            10.0.0.1,10.0.0.2    | 80, 443       | 10.0.0.2    | 443   | true
            2001:DB8::/32        | 80            | 2001:db8::9 | 80    | true
            [::1]                | 80            | ::1         | 80    | true
            ::ffff:10.0.0.0/104  | 80            | 10.3.3.3    | 80    | true
            0.0.0.0/0            | *             | 2001:db8::9 | 80    | false
            ::/0                 | *             | 10.0.0.1    | 80    | false
            0.0.0.0              | *             | ::          | 80    | true
            ::                   | *             | 0.0.0.0     | 80    | true
            0.0.0.0              | *             | 10.0.0.1    | 80    | false
            10.0.0.0/8           | *             | 0.0.0.0     | 80    | false
            *                    | 1024-65535    | 10.0.0.1    | 0     | false
            *                    | 0             | 10.0.0.1    | 0     | true
            """)
    void aBindMatchesByTheAddressAndPortThatItAskedFor(
            String addresses, String ports, String address, int port, boolean matches) {
        Rules rules = Rules.parse("rules", "bind " + addresses + " " + ports + " roce");

        assertThat(rules.providersForBind(at(address, port)))
                .isEqualTo(matches ? List.of("roce") : List.of("tcp", "shm"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            listen * * tcp               | not with 'listen'
            version 2                    | needs a newer Verbena
            bind * 80                    | this has 3
            connect * * shm tcp          | this has 5
            connect localhost * shm      | Host names are not looked up
            connect 10.1 * shm           | '10.1' is not an IP address
            connect 010.0.0.1 * shm      | '010.0.0.1' is not an IP address
            connect 10.0.0.256 * shm     | is not an IP address
            connect 10.0.0.1:80 * shm    | is not an IP address
            connect fe80::1%eth0 * shm   | is not an IP address
            connect 10.0.0.0/33 * shm    | must be from 0 to 32
            connect ::/129 * shm         | must be from 0 to 128
            connect * 65536 shm          | '65536' is not a port
            connect * 80- shm            | '80-' is not a port
            connect * 90-80 shm          | Put the lower port first
            connect * 0 shm              | nothing can connect to port 0
            connect * * rdma             | 'rdma' is not a provider
            connect * * shm,             | '' is not a provider
            connect * * shm,shm          | shm is named twice
            connect * * tcp,shm          | Put tcp last
            bind * * iwarp,shm,tcp       | cannot take both iwarp and tcp
            bind * 1–9 shm               | '1\\u20139' is not a port
            """)
    void aMistakeIsNamedWithItsLine(String line, String message) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Rules.parse("my.rules", "# first\r\n\r\n" + line))
                .withMessageStartingWith("my.rules, line 3: ")
                .withMessageContaining(message);
    }

    /** Every later release must read this file so. Never change it. */
    @Test
    void aFileOfVersion1WithEveryFormIsReadWhole() throws IOException {
        Rules rules = Rules.read(Files.writeString(folder.resolve("rules"), """
                version 1
                # action  addresses                 ports           providers
                connect   192.0.2.7,2001:db8::7     9092            roce,iwarp  # two brokers
                connect   192.0.2.0/24              80,7000-7100    ibverbs,shm,tcp
                bind      2001:db8::/32             1024-*          iwarp
                bind      *                         0               shm
                bind      0.0.0.0                   *               tcp,ibverbs
                """));

        assertThat(rules.providersForConnect(at("192.0.2.7", 9092))).containsExactly("roce", "iwarp");
        assertThat(rules.providersForConnect(at("2001:db8::7", 9092))).containsExactly("roce", "iwarp");
        assertThat(rules.providersForConnect(at("192.0.2.9", 80))).containsExactly("ibverbs", "shm", "tcp");
        assertThat(rules.providersForConnect(at("192.0.2.9", 7100))).containsExactly("ibverbs", "shm", "tcp");
        assertThat(rules.providersForBind(at("2001:db8::9", 65_535))).containsExactly("iwarp");
        assertThat(rules.providersForBind(at("2001:db8::9", 0))).containsExactly("shm");
        assertThat(rules.providersForBind(at("::", 80))).containsExactly("tcp", "ibverbs");
        assertThat(rules.providersForBind(at("192.0.2.9", 80))).containsExactly("tcp", "shm");
    }

    static Stream<byte[]> savedForms() {
        return Stream.of(
                ("\uFEFF" + SAMPLE).getBytes(UTF_8),
                SAMPLE.replace("\n", "\r\n").getBytes(UTF_8),
                SAMPLE.replace("\n", "\r").getBytes(UTF_8),
                SAMPLE.replaceAll(" +", "\t").strip().getBytes(UTF_8),
                SAMPLE.replace(' ', '\u00A0').getBytes(UTF_8),
                SAMPLE.replace(",", ", ").replace("iwarp", "iWARP# for now").getBytes(UTF_8),
                SAMPLE.replace("Kafka", "Zoë's broker").getBytes(ISO_8859_1));
    }

    @ParameterizedTest
    @MethodSource("savedForms")
    void aFileAsPeopleSaveItReadsLikeACleanOne(byte[] content) throws IOException {
        Rules rules = Rules.read(Files.write(folder.resolve("rules"), content));

        assertThat(rules.providersForConnect(at("10.1.0.1", 7000))).containsExactly("ibverbs", "tcp");
        assertThat(rules.providersForBind(at("::", 9092))).containsExactly("iwarp");
    }

    @Test
    void aFileThatCannotBeUsedIsNamedWithTheReason() throws IOException {
        Path wide = Files.writeString(folder.resolve("wide"), SAMPLE, UTF_16);
        Path large = Files.writeString(folder.resolve("large"), "#".repeat(Rules.MAX_BYTES + 1));

        assertThatIOException().isThrownBy(() -> Rules.read(wide)).withMessageContainingAll("wide, line 1", "UTF-8");
        assertThatIOException().isThrownBy(() -> Rules.read(large)).withMessageContainingAll("large", "1 MiB");
        assertThatIOException()
                .isThrownBy(() -> Rules.read(folder.resolve("missing")))
                .withMessageContainingAll("Cannot read the rules", "missing");
    }
}
