package dev.verbena.explain.text;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A cleaned line without mail quote marks. A very long line gives several rows with the same number.
 *
 * @param prefix what a logger or a job launcher put before the message, once it has been split from the text
 * @param width the line's length, including quote marks and prefix
 * @param hasSoftBreak whether the line is known to continue directly on the next
 */
public record TextRow(long number, String prefix, String text, int width, boolean hasSoftBreak) {
    /** The tags that mpirun and torchrun put on each rank's lines. */
    private static final Pattern RANK =
            Pattern.compile(" *(?:\\[\\d+,\\d+\\]<std(?:out|err)>:|\\[(?:rank|default)\\d+\\]:)");

    /** The task number that srun puts on each line. A wrapped line can also start like this by chance. */
    private static final Pattern TASK = Pattern.compile(" *\\d{1,5}: ");

    private static final Pattern SYSLOG_TAG = Pattern.compile("(?:kernel|\\S+\\[\\d+\\]): ");

    public static TextRow of(long number, String cleaned, boolean hasSoftBreak) {
        int start = 0;
        for (int i = 0; i < cleaned.length() && (cleaned.charAt(i) == '>' || cleaned.charAt(i) == ' '); i++) {
            if (cleaned.charAt(i) == '>') {
                start = cleaned.startsWith(" ", i + 1) ? i + 2 : i + 1;
            }
        }
        return new TextRow(number, "", cleaned.substring(start), cleaned.length(), hasSoftBreak);
    }

    /**
     * Splits off the rows' prefixes and removes their common indent, so that a multi-line message reads as it was
     * printed.
     */
    static List<TextRow> withoutPrefixes(List<TextRow> rows) {
        Matcher task = TASK.matcher("");
        long tasks =
                rows.stream().filter(row -> task.reset(row.text).lookingAt()).count();
        Matcher tag = 3 * tasks > rows.size() ? task : RANK.matcher("");
        int indent = rows.stream()
                .mapToInt(row -> row.text.length() - row.text.stripLeading().length())
                .min()
                .orElse(0);
        return rows.stream()
                .map(row -> indent == 0
                        ? row
                        : new TextRow(row.number, "", row.text.substring(indent), row.width, row.hasSoftBreak))
                .map(TextRow::withoutDate)
                .map(row -> tag.reset(row.text).lookingAt() ? row.withoutFirst(tag.end()) : row)
                .toList();
    }

    public String whole() {
        return prefix + text;
    }

    private TextRow withoutDate() {
        Timestamp timestamp = Timestamp.atStartOf(text);
        if (timestamp == null || timestamp.time().clock() == LogTime.Clock.UPTIME) {
            return this;
        }
        Matcher tag = SYSLOG_TAG.matcher(text).region(timestamp.end(), text.length());
        return timestamp.host().isEmpty()
                ? withoutFirst(timestamp.end())
                : tag.lookingAt() ? withoutFirst(tag.end()) : this;
    }

    private TextRow withoutFirst(int chars) {
        return text.substring(chars).isBlank()
                ? this
                : new TextRow(number, prefix + text.substring(0, chars), text.substring(chars), width, hasSoftBreak);
    }
}
