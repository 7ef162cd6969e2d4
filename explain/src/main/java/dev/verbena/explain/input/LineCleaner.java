package dev.verbena.explain.input;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jsoup.parser.Parser;

/**
 * Removes the escapes and markup that terminals, mail and Markdown add to a line. The result has no control characters.
 */
public final class LineCleaner {
    /** ECMA-48 control sequences and strings, including the escaped forms that rsyslog, cat -v and programs write. */
    private static final Pattern ESCAPES = Pattern.compile(
            "(?:\\e|#033|\\^\\[|\\\\(?:033|x1b|u001b|e))\\[[0-9;?]{0,40}[@-~]|\\e\\][^\\a\\e]{0,300}(?:\\a|\\e\\\\)|\\e[(]?[0-Z]");

    private static final Pattern ESCAPED_BREAK = Pattern.compile("\\\\[nt](?![a-z])|#01[12]");
    private static final Pattern LINK =
            Pattern.compile("\\[([^\\[\\] ]{1,200})\\]\\((?:https?|mailto):[^ )]{1,400}\\)");
    private static final Pattern ENTITY = Pattern.compile("&(?:lt|gt|amp|quot|nbsp|#x?\\w{2,4});");
    private static final Pattern OCTET = Pattern.compile("=([0-9A-F]{2})");

    private final boolean quotedPrintable;

    public LineCleaner(String head) {
        quotedPrintable = head.contains("quoted-printable")
                || head.contains("=3D0x")
                || (head.contains("=3D") && head.lines().anyMatch(line -> line.endsWith("=")));
    }

    /** Whether the line ends with a quoted-printable soft line break, and so continues directly on the next line. */
    public boolean hasSoftBreak(String raw) {
        return quotedPrintable && raw.stripTrailing().endsWith("=");
    }

    /** Cleans a line. Spaces are kept, because they show how the text was wrapped. */
    public String clean(String raw) {
        String text = raw;
        if (text.indexOf('{') >= 0 && (text.contains("\"MESSAGE\"") || text.contains("\"log\""))) {
            text = JsonLogRecord.asText(text.substring(text.indexOf('{')));
        }
        if (quotedPrintable) {
            text = hasSoftBreak(text) ? text.substring(0, text.lastIndexOf('=')) : text;
            text = OCTET.matcher(text).replaceAll(octet -> Matcher.quoteReplacement(ascii(octet.group(1))));
        }
        if (text.indexOf(0x1b) >= 0 || text.contains("033[") || text.contains("^[") || text.indexOf('\\') >= 0) {
            text = ESCAPES.matcher(text).replaceAll("");
        }
        if (text.indexOf('\\') >= 0 || text.contains("#01")) {
            text = ESCAPED_BREAK.matcher(text).replaceAll(" ");
        }
        if (text.contains("](")) {
            text = LINK.matcher(text).replaceAll("$1");
        }
        if (text.indexOf('&') >= 0) {
            text = ENTITY.matcher(text)
                    .replaceAll(entity -> Matcher.quoteReplacement(Parser.unescapeEntities(entity.group(), false)));
        }
        return printable(text.endsWith("\r") ? text.substring(0, text.length() - 1) : text);
    }

    /**
     * Replaces all white space with plain spaces, and removes control characters and those that change text direction.
     */
    public static String printable(String text) {
        int plain = 0;
        while (plain < text.length() && text.charAt(plain) >= ' ' && text.charAt(plain) <= '~') {
            plain++;
        }
        if (plain == text.length()) {
            return text;
        }
        StringBuilder shown = new StringBuilder();
        text.codePoints().forEach(c -> {
            if (Character.isWhitespace(c) || Character.isSpaceChar(c)) {
                shown.append(' ');
            } else if (!Character.isISOControl(c)
                    && Character.getType(c) != Character.FORMAT
                    && Character.getType(c) != Character.SURROGATE) {
                shown.appendCodePoint(c);
            }
        });
        return shown.toString();
    }

    private static String ascii(String hex) {
        int code = Integer.parseInt(hex, 16);
        return code < 128 ? Character.toString(code) : " ";
    }
}
