package dev.verbena.explain;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class BadInputTest {
    private static final String FAULT = "Failed status 12: wr_id 3 syndrom 0x81\n";

    static Stream<Arguments> notLogs() throws IOException {
        byte[] noise = new byte[4000];
        new Random(1).nextBytes(noise);
        return Stream.of(
                Arguments.of(new byte[0], "log is empty"),
                Arguments.of("\ufeff \r\n".getBytes(UTF_8), "log is empty"),
                Arguments.of(noise, "binary data"),
                Arguments.of(new byte[100_000], "binary data"),
                Arguments.of(Logs.gzip(new byte[1 << 22]), "binary data"),
                Arguments.of(Logs.gzip(Logs.gzip(FAULT.getBytes(UTF_8))), "gzip twice"),
                Arguments.of(new byte[] {0x1f, (byte) 0x8b, 1}, "damaged"),
                Arguments.of("PAGEDU64".getBytes(UTF_8), "!analyze -v"));
    }

    @ParameterizedTest(name = "{1}")
    @MethodSource("notLogs")
    void whatIsNoLogIsRefusedWithTheReason(byte[] input, String reason) {
        assertThatThrownBy(() -> Logs.explain(input))
                .isInstanceOf(IOException.class)
                .hasMessageContaining(reason);
    }

    @Test
    void zerosFromACrashOrARotationDoNotMakeALogBinary() throws IOException {
        assertThat(Logs.only("\0".repeat(50_000) + "booting\n" + "\0".repeat(3000) + "\n" + FAULT)
                        .firstFault()
                        .number())
                .isEqualTo(3);
    }

    @Test
    void aGzipFileThatIsCutShortIsReadAsFarAsItGoes() throws IOException {
        byte[] packed = Logs.gzip(
                (FAULT + IntStream.range(0, 20_000).mapToObj(Integer::toString).collect(Collectors.joining("\n")))
                        .getBytes(UTF_8));

        Explanation explanation = Logs.explain(Arrays.copyOf(packed, packed.length / 2));

        assertThat(explanation.incidents()).hasSize(1);
        assertThat(explanation.notes()).singleElement().asString().contains("cut short");
    }

    @Test
    void aFaultInAHugeLineIsQuotedShortly() throws IOException {
        String filler = "and so on ".repeat(1_000_000);

        LogLine line =
                Logs.only("first\n" + filler + FAULT.strip() + " " + filler).firstFault();

        assertThat(line.number()).isEqualTo(2);
        assertThat(line.text()).contains(FAULT.strip()).hasSizeLessThan(500);
    }

    @Test
    void aFloodIsCountedExactlyButNotKeptAndHidesNoOtherFault() throws IOException {
        List<Incident> incidents = Logs.explain(
                        FAULT + "ib_srpt: failed send status= 5\n".repeat(60_000) + "IBV_EVENT_DEVICE_FATAL\n")
                .incidents();

        assertThat(incidents)
                .extracting(incident -> incident.firstFault().number())
                .containsExactly(1L, 60_002L);
        assertThat(incidents.getFirst().count(Moment.Kind.CONSEQUENCE)).isEqualTo(60_000);
        assertThat(incidents.getFirst().timeline()).hasSizeLessThan(300);
    }

    @Test
    void endlessDifferentFaultsStopAtAStatedLimit() throws IOException {
        Explanation explanation = Logs.explain(IntStream.range(0, 13_000)
                .mapToObj(i -> "[" + 100 * i + ".000000] Step " + i + " failed [driver-bug]\n")
                .collect(Collectors.joining()));

        assertThat(explanation.incidents()).hasSize(100);
        assertThat(String.join(" ", explanation.notes()))
                .contains("more than 12,000 different messages", "more than 100 incidents");
    }

    @Property(tries = 25, seed = "3")
    void aDumpIsReadOnceWhereverTheLogIsCutIntoBlocksAndChunks(
            @ForAll @IntRange(min = 200_000, max = 1_400_000) int offset) throws IOException {
        Sample dump = Sample.named("an older kernel's dump of a failed receive");
        String line = "x".repeat(99) + "\n";

        Explanation explanation = Logs.explain(
                line.repeat(offset / 100) + "y".repeat(offset % 100) + "\n" + dump.log() + line.repeat(600));

        dump.assertReadRight(explanation);
        assertThat(explanation.incidents().getFirst().timeline())
                .extracting(moment -> moment.line().number())
                .containsExactly(offset / 100 + 2L);
    }
}
