package dev.verbena.explain;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.explain.analysis.Results;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DistortionTest {
    private static final List<Sample> SAMPLES = Sample.all();

    @Provide
    Arbitrary<Sample> samples() {
        return Arbitraries.of(SAMPLES);
    }

    /** The widths of mail and of terminals. */
    @Provide
    Arbitrary<Integer> widths() {
        return Arbitraries.of(70, 72, 75, 76, 78, 79, 80, 100, 120, 132);
    }

    @Property(tries = 3000, seed = "7")
    void distortionDoesNotChangeTheDiagnosis(
            @ForAll("samples") Sample sample,
            @ForAll Distortion.Layout layout,
            @ForAll("widths") int width,
            @ForAll Distortion.Envelope envelope,
            @ForAll Distortion.Encoding encoding)
            throws IOException {
        sample.assertReadRight(Logs.explain(encoding.apply(envelope.apply(layout.apply(sample.log(), width)))));
    }

    @Property(tries = 500, seed = "8")
    void linesKeepTheNumbersThatTheyHaveInTheFile(
            @ForAll("samples") Sample sample,
            @ForAll @IntRange(max = 5) int blankLines,
            @ForAll Distortion.Envelope envelope,
            @ForAll Distortion.Encoding encoding)
            throws IOException {
        Explanation explanation = Logs.explain(encoding.apply(envelope.apply("\n".repeat(blankLines) + sample.log())));

        assertThat(explanation.incidents())
                .extracting(incident -> incident.firstFault().number())
                .isEqualTo(sample.isHealthy() ? List.of() : List.of(blankLines + sample.line()));
    }

    @Property(tries = 2000, seed = "9")
    void aMangledLogIsStillExplainedAndNoControlCharacterComesOut(
            @ForAll("samples") Sample one, @ForAll("samples") Sample other, @ForAll long seed) throws IOException {
        Random random = new Random(seed);
        StringBuilder log = new StringBuilder(one.log() + other.log());
        List<String> noise = List.of(
                "\033]0;", "\u009b", "\u202e", "\n", "9".repeat(15), "0x", "f".repeat(14), "-", "(", "{", "&#27;", "");
        for (int i = 0; i < 6; i++) {
            int at = random.nextInt(log.length());
            log.replace(at, at + random.nextInt(4), noise.get(random.nextInt(noise.size())));
        }

        assertThat(Logs.explain(log.toString()).toString()).doesNotContainPattern("[\\p{Cc}\\p{Cf}]");
    }

    @Test
    void htmlMailKeepsTheLinesOfItsSource() throws IOException {
        Incident incident = Logs.only("""
                <html><head><style>p { margin: 0 }</style></head>
                <body><p>It says:</p><p><span
                style='color:red'>Failed&nbsp;status <b>12</b>: wr_id 3
                syndrom 0x81</span></p></body></html>
                """);

        assertThat(incident.firstFault())
                .isEqualTo(new Results.OfLine("log", 3, "Failed status 12: wr_id 3 syndrom 0x81"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Got completion from peer [192.0.2.1](http://192.0.2.1/)<4> with error 12, opcode 0, len 0, vendor err 129",
                "It ends with `IBV\\_WC\\_RETRY\\_EXC\\_ERR`, **vendor_err** 129",
                "Content-Transfer-Encoding: quoted-printable\n\nwc.status=3D12 vendor_err=3D1=\n29",
                "{\"log\":\"Failed status 12: wr_id 3 syndrom 0x81\\n\",\"stream\":\"stderr\"}",
                "{\"MESSAGE\":[119,99,32,115,116,97,116,117,115,32,49,50,32,118,101,110,100,111,114,32,49,50,57]}"
            })
    void markupAndEscapesAreUndone(String log) throws IOException {
        assertThat(Logs.only(log).facts())
                .containsEntry("wc_status", "RETRY_EXC_ERR")
                .containsEntry("vendor_err", "0x81");
    }
}
