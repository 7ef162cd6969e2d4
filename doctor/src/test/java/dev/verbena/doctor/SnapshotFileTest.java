package dev.verbena.doctor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbena.doctor.evidence.SnapshotEvidence;
import dev.verbena.doctor.facts.Host;
import dev.verbena.verbs.host.Gid;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SnapshotFileTest {
    /** Written by the first release that had snapshots. It never changes. */
    private static final Path SAMPLE = Path.of("src/test/resources/snapshot-v1.json");

    @TempDir
    Path folder;

    private String sample;

    @BeforeEach
    void readSample() throws IOException {
        sample = Files.readString(SAMPLE);
    }

    @Test
    void theSampleOfVersion1IsRead() throws IOException {
        List<Snapshot> hosts = Snapshot.read(SAMPLE);

        assertThat(hosts).extracting(Snapshot::name).containsExactly("node1", "node2");
        assertThat(hosts.getFirst().devices()).containsExactly("mlx5_0");
        assertThat(hosts.getFirst().rdmaAddresses()).containsExactly(InetAddress.ofLiteral("192.0.2.1"));
        assertThat(SnapshotEvidence.of(hosts.getFirst()).addresses())
                .contains(InetAddress.ofLiteral("fe80::a00:27ff:fe01:1"));
        Host first = hosts.getFirst().host();
        assertThat(first.network().routableGid(first.ports().getFirst()))
                .map(Gid::index)
                .hasValue(3);
        assertThat(Doctor.check(hosts).findings())
                .extracting(Finding::check)
                .contains("memlock-low", "gid-index-empty", "gpu-acs", "mtu-differs");
    }

    @Test
    void everyFactOfTheSampleIsKeptUnderItsKey() throws IOException {
        String written = Doctor.check(Snapshot.read(SAMPLE)).toJson();

        assertThat(keysAndValues(written)).containsAll(keysAndValues(sample));
    }

    private static List<String> keysAndValues(String json) {
        return json.substring(0, json.indexOf("\"findings\""))
                .lines()
                .map(line -> line.strip().replaceFirst(",$", ""))
                .toList();
    }

    @ParameterizedTest
    @CsvSource({"UTF-8, true", "UTF-8, false", "UTF-16LE, true", "UTF-16BE, true", "UTF-16LE, false"})
    void aFileSavedOnWindowsReadsLikeACleanOne(Charset charset, boolean byteOrderMark) throws IOException {
        Path saved = Files.writeString(
                folder.resolve("a.json"), (byteOrderMark ? "\uFEFF" : "") + sample.replace("\n", "\r\n"), charset);

        assertThat(Doctor.check(Snapshot.read(saved)).toJson())
                .isEqualTo(Doctor.check(Snapshot.read(SAMPLE)).toJson());
    }

    @Test
    void keysOfALaterReleaseAreIgnoredAndMissingOptionalOnesAreUnknown() throws IOException {
        Report report = Doctor.check(read(sample.replace("\"environment\"", "\"later_key\"")));

        assertThat(report.findings())
                .extracting(Finding::check)
                .contains("mtu-differs")
                .doesNotContain("gid-index-empty");
        assertThat(report.notChecked()).contains("node1: the environment (/proc/self/environ)");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            "format_version" : 1     | "format_version" : 2      | format version 2, and this release reads only version 1
            "format_version" : 1     | "format_version" : "1"    | no valid format_version
            "verbena-doctor"         | "other"                   | is not a snapshot
            "hosts" : [ {            | "hosts" : [ null, {       | hosts[0] is not an object
            "name" : "node1"         | "name" : null             | hosts[0].name is missing
            "name" : "node1"         | "name" : "a", "name" : "" | not valid JSON at line 5
            "ports" : [ {            | "ports" : [ null, {       | hosts[0] has a null in a list
            "number" : 1             | "number" : "one"          | hosts[0].devices[0].ports[0].number
            "value" : "fe80          | "value" : "fe8g           | gids.used[0] has a bad value. A GID must be
            "prefix_length" : 24     | "prefix_length" : 99      | subnets[0] has a bad value
            [ "127.0.0.1"            | [ "localhost"             | hosts[0].network has a bad value
            "link_downed" : 1        | "link_downed" : ""        | ports[0].errors.link_downed
            """)
    void aNewerOrDamagedFileIsRefusedWithTheReason(String from, String to, String reason) {
        assertThatThrownBy(() -> read(sample.replace(from, to)))
                .isInstanceOf(IOException.class)
                .hasMessageContainingAll("a.json", reason);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "[]", "null", "{\"providers\": []}", "host node1\n", "\0\0\0\1"})
    void aForeignFileIsRefused(String content) {
        assertThatThrownBy(() -> read(content))
                .isInstanceOf(IOException.class)
                .hasMessageContaining("is not a snapshot");
    }

    @Test
    void aFileThatIsCutShortOrJoinedToAnotherIsRefused() {
        assertThatThrownBy(() -> read(sample.substring(0, 900))).hasMessageContaining("damaged");
        assertThatThrownBy(() -> read(sample + sample)).hasMessageContaining("damaged");
    }

    @Test
    void aFileBeyondTheLimitsIsRefused() {
        assertThatThrownBy(() -> read("[".repeat(100))).hasMessageContaining("beyond the limits");
        assertThatThrownBy(() ->
                        read(sample.replace("[ \"127.0.0.1\"", "[" + "\"127.0.0.1\",".repeat(5000) + "\"127.0.0.1\"")))
                .hasMessageContaining("4096 entries");
    }

    @Test
    void aFilesTextCannotSteerATerminal() throws IOException {
        List<Snapshot> hosts = read(sample.replace("node1", "no\\u001b[2Jde").replace("mlx5_0", "mlx5_0\\u202e\\n"));
        Report report = Doctor.check(hosts);

        assertThat(hosts.getFirst().name()).isEqualTo("no?[2Jde");
        assertThat(report.findings())
                .isNotEmpty()
                .allSatisfy(finding ->
                        assertThat(finding + finding.fix() + finding.devices()).matches("[ -~]+"));
        assertThat(report.toJson()).matches("[ -~\\r\\n]+");
    }

    @Test
    void twoSnapshotsOfOneNameAreToldApart() throws IOException {
        assertThat(Doctor.check(read(sample.replace("node2", "node1"))).findings())
                .filteredOn(finding -> finding.check().equals("mtu-differs"))
                .flatExtracting(Finding::hosts)
                .containsExactly("node1", "node1#2");
    }

    private List<Snapshot> read(String content) throws IOException {
        return Snapshot.read(Files.writeString(folder.resolve("a.json"), content));
    }
}
