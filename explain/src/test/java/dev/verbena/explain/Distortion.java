package dev.verbena.explain;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** The ways in which a log gets distorted before it reaches whoever explains it. */
final class Distortion {
    /** Changes to each line, or to where lines end. */
    enum Layout {
        AS_IT_WAS,
        WRAPPED_BETWEEN_WORDS,
        WRAPPED_AT_A_COLUMN,
        FLATTENED,
        DOUBLE_SPACED,
        RANK_TAGS,
        SLURM_TAGS,
        SYSLOG,
        ISO_TIMES,
        COLOURED,
        JOURNAL_JSON;

        String apply(String log, int width) {
            return switch (this) {
                case AS_IT_WAS -> log;
                case WRAPPED_BETWEEN_WORDS ->
                    eachLine(log, line -> line.replaceAll("(?=.{" + (width + 1) + "})(.{1," + width + "}) ", "$1\n"));
                case WRAPPED_AT_A_COLUMN -> eachLine(log, line -> line.replaceAll("(.{" + width + "})(?=.)", "$1\n"));
                case FLATTENED -> log.replace('\n', ' ');
                case DOUBLE_SPACED -> log.replace(" ", "  ").replace("\n", "\n\n");
                case RANK_TAGS -> eachLine(log, line -> "[1,12]<stderr>:" + line);
                case SLURM_TAGS -> eachLine(log, line -> " 12: " + line);
                case SYSLOG -> eachLine(log, line -> "Feb  9 04:05:06 elm kernel: " + line);
                case ISO_TIMES -> eachLine(log, line -> "2024-02-09T04:05:06,123456+01:00 " + line);
                case COLOURED ->
                    eachLine(log, line -> "\033[1;31m" + line.replace("error", "\033[4merror\033[24m") + "\033[0m");
                case JOURNAL_JSON ->
                    eachLine(
                            log,
                            line ->
                                    "{\"__REALTIME_TIMESTAMP\":\"1707451506000000\",\"_HOSTNAME\":\"elm\",\"MESSAGE\":\""
                                            + line.replace("\\", "\\\\").replace("\"", "\\\"") + "\"}");
            };
        }
    }

    /** Quoting and markup around the log. None changes a line's number. */
    enum Envelope {
        NONE,
        QUOTED,
        QUOTED_TWICE,
        INDENTED,
        HTML;

        String apply(String log) {
            return switch (this) {
                case NONE -> log;
                case QUOTED -> eachLine(log, line -> "> " + line);
                case QUOTED_TWICE -> eachLine(log, line -> ">> > " + line);
                case INDENTED -> eachLine(log, line -> "    " + line);
                case HTML ->
                    "<html><body><pre>"
                            + log.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
                            + "</pre></body></html>";
            };
        }
    }

    /** How the log is saved. None changes a line's number. */
    enum Encoding {
        PLAIN,
        CRLF,
        CR,
        BYTE_ORDER_MARK,
        UTF_16,
        UTF_16_WITH_NO_MARK,
        STRAY_BYTES,
        GZIP;

        byte[] apply(String log) throws IOException {
            return switch (this) {
                case PLAIN -> log.getBytes(UTF_8);
                case CRLF -> log.replace("\n", "\r\n").getBytes(UTF_8);
                case CR -> log.replace('\n', '\r').getBytes(UTF_8);
                case BYTE_ORDER_MARK -> ("\ufeff" + log).getBytes(UTF_8);
                case UTF_16 -> ("\ufeff" + log.replace("\n", "\r\n")).getBytes(StandardCharsets.UTF_16LE);
                case UTF_16_WITH_NO_MARK -> log.getBytes(StandardCharsets.UTF_16BE);
                case STRAY_BYTES -> log.replace("\n", "\u00ff\n").getBytes(ISO_8859_1);
                case GZIP -> Logs.gzip(log.getBytes(UTF_8));
            };
        }
    }

    private Distortion() {}

    private static String eachLine(String log, UnaryOperator<String> change) {
        return log.lines().map(change).collect(Collectors.joining("\n", "", "\n"));
    }
}
