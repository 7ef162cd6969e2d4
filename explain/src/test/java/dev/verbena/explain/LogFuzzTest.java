package dev.verbena.explain;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.fuzzing.FuzzTarget;
import dev.verbena.fuzzing.Input;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** The log reader, from a file's encoding to its incidents. */
class LogFuzzTest extends FuzzTarget {
    /** The bytes that say how the rest is changed and saved. */
    private static final int CHOICES = 4;

    private static final Pattern NUMBER = Pattern.compile("\\b(?:0x)?\\p{XDigit}*\\d\\p{XDigit}*\\b");
    private static final List<String> ODD_NUMBERS = List.of(
            "0",
            "-1",
            "00",
            "60",
            "99",
            "256",
            "65536",
            "2147483648",
            "4294967296",
            "9223372036854775808",
            "9".repeat(40),
            "0x",
            "ffffffff",
            "0xffffffffffffffff",
            "f".repeat(17),
            "0x" + "f".repeat(17),
            "",
            "1e999");

    @Override
    protected void run(Input input) throws IOException {
        int form = input.below(16);
        int nth = input.below(256);
        String odd = input.oneOf(ODD_NUMBERS);
        int place = input.below(256);
        String text = replaceNumber(new String(input.rest(), ISO_8859_1), nth, odd);
        byte[] bytes = text.getBytes(ISO_8859_1);
        int cut = bytes.length * place / 256;
        List<byte[]> logs = switch (form) {
            case 1 -> List.of(Logs.gzip(bytes));
            case 2 -> List.of(Arrays.copyOf(Logs.gzip(bytes), cut));
            case 3 -> List.of(text.getBytes(place % 2 == 0 ? StandardCharsets.UTF_16 : StandardCharsets.UTF_16LE));
            case 4 -> List.of(("<html><body><pre>" + text).getBytes(ISO_8859_1));
            case 5 -> List.of(Arrays.copyOf(bytes, cut), Arrays.copyOfRange(bytes, cut, bytes.length));
            case 6 -> List.of(text.repeat(2 + place / 32).getBytes(ISO_8859_1));
            case 7 ->
                List.of(text.replaceAll("(.{%d})".formatted(40 + place / 2), "$1\n")
                        .getBytes(ISO_8859_1));
            default -> List.of(bytes);
        };
        Explainer explainer = new Explainer();
        for (int index = 0; index < logs.size(); index++) {
            try {
                explainer.read("log" + index, new ByteArrayInputStream(logs.get(index)));
            } catch (IOException e) {
                assertThat(e).as("a refusal names its file").hasMessageContaining("log" + index);
                reach("refused");
            }
        }
        check(explainer.explain());
    }

    /** Replaces the nth number in a text, counted from 1. If nth is 0, nothing is replaced. */
    private static String replaceNumber(String text, int nth, String replacement) {
        List<MatchResult> numbers =
                nth == 0 ? List.of() : NUMBER.matcher(text).results().toList();
        if (numbers.isEmpty()) {
            return text;
        }
        MatchResult number = numbers.get((nth - 1) % numbers.size());
        return text.substring(0, number.start()) + replacement + text.substring(number.end());
    }

    private void check(Explanation explanation) {
        for (Incident incident : explanation.incidents()) {
            reach(incident.causes().getFirst().cause().id());
            assertThat(incident.summary()).isNotBlank();
            assertThat(incident.firstFault().number()).isPositive();
            assertThat(incident.timeline())
                    .allMatch(moment -> moment.count() > 0
                            && Double.isFinite(moment.seconds().orElse(0)));
        }
        // The records' toString includes every string that a report can show.
        assertThat(explanation
                        .toString()
                        .chars()
                        .filter(Character::isISOControl)
                        .findAny())
                .as("a control character")
                .isEmpty();
    }

    @Override
    protected List<byte[]> seeds() {
        return Sample.all().stream()
                .map(sample -> ("\0".repeat(CHOICES) + sample.log()).getBytes(UTF_8))
                .toList();
    }

    @Override
    protected List<String> goals() {
        return List.of(
                "refused", "peer-unreachable", "bad-local-buffer", "bad-remote-buffer", "memlock-limit", "driver-bug");
    }
}
