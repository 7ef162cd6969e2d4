package dev.verbena.explain.format;

import dev.verbena.explain.input.AhoCorasick;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One spelling of a message, written much as its program prints it:
 *
 * <ul>
 *   <li>Letters and digits match in either case. Any run of spaces and punctuation matches any other, or none.
 *   <li><code>{name}</code> is a number, decimal unless it starts with 0x. <code>{name:x}</code> is hex,
 *       <code>{name:w}</code> a word such as an address, and <code>{name:t}</code> a few words. The name may be empty.
 *   <li>{@code *} is any text within the message.
 *   <li>{@code <this|that>} gives a spelling for each choice.
 * </ul>
 *
 * The longest run of literal text is the template's keyword. It splits the template into a head, before the keyword,
 * and a tail. Their regular expressions are compiled only when the keyword is first found in a log.
 */
public final class MessageTemplate {
    private static final String PUNCTUATION = "[^a-z0-9\\n]{0,12}+";
    private static final String END_OF_NUMBER = "(?![a-z0-9]|\\.\\d)";
    private static final int MAX_HEAD_CHARS = 160;
    private static final int MAX_TAIL_CHARS = 600;

    /** A placeholder, and the text that it matched. */
    record Capture(String name, boolean isHex, String text, int start) {}

    /** The text that a template matched. */
    record Found(int start, int end, List<Capture> captures) {}

    private record Compiled(Pattern pattern, List<String> placeholders) {}

    private final String source;
    private int keywordStart;
    private String keyword = "";
    private volatile @Nullable List<Compiled> headAndTail;

    private MessageTemplate(String source) {
        this.source = source;
        int start = 0;
        for (int i = 0; i <= source.length(); i++) {
            if (i == source.length() || source.charAt(i) == '{' || source.charAt(i) == '*') {
                offerKeyword(start, i);
                i = i < source.length() && source.charAt(i) == '{' ? source.indexOf('}', i) : i;
                start = i + 1;
            }
        }
    }

    /** Returns one template for each combination of the alternatives in angle brackets. */
    static List<MessageTemplate> expand(String source) {
        int open = source.indexOf('<');
        if (open < 0) {
            return List.of(new MessageTemplate(source));
        }
        int close = source.indexOf('>', open);
        List<MessageTemplate> spellings = new ArrayList<>();
        for (String choice : source.substring(open + 1, close).split("\\|", -1)) {
            spellings.addAll(expand(source.substring(0, open) + choice + source.substring(close + 1)));
        }
        return spellings;
    }

    public String keyword() {
        return keyword.length() > AhoCorasick.MAX_KEYWORD_LENGTH
                ? keyword.substring(0, AhoCorasick.MAX_KEYWORD_LENGTH)
                : keyword;
    }

    /** Matches the template around a keyword that ends at the given offset, or returns null. */
    @Nullable
    Found match(String text, int keywordEnd) {
        int at = keywordEnd;
        for (int letters = keyword().length(); letters > 0; ) {
            letters -= AhoCorasick.isLetterOrDigit(text.charAt(--at)) ? 1 : 0;
        }
        List<Compiled> parts = compiled();
        Matcher tail = matcher(parts.getLast(), text, at, Math.min(text.length(), at + MAX_TAIL_CHARS));
        if (!tail.lookingAt()) {
            return null;
        }
        List<Capture> captures = new ArrayList<>();
        int start = at;
        if (parts.size() > 1) {
            if (!opensNear(text, at)) {
                return null;
            }
            Matcher head = matcher(parts.getFirst(), text, Math.max(0, at - MAX_HEAD_CHARS), at)
                    .useTransparentBounds(false);
            if (!head.find()) {
                return null;
            }
            start = head.start();
            capture(head, parts.getFirst(), captures);
        }
        capture(tail, parts.getLast(), captures);
        return new Found(start, tail.end(), captures);
    }

    @Override
    public String toString() {
        return source;
    }

    /** Whether the head's first word occurs before the keyword. This check is far cheaper than matching the head. */
    private boolean opensNear(String text, int keywordAt) {
        int letters = 0;
        while (AhoCorasick.isLetterOrDigit(source.charAt(letters))) {
            letters++;
        }
        for (int i = Math.max(0, keywordAt - MAX_HEAD_CHARS); i <= keywordAt - letters; i++) {
            if (letters == 0
                    || ((text.charAt(i) | 0x20) == (source.charAt(0) | 0x20)
                            && text.regionMatches(true, i, source, 0, letters))) {
                return true;
            }
        }
        return false;
    }

    private void offerKeyword(int from, int to) {
        String normalized = AhoCorasick.normalize(source.substring(from, to));
        if (Math.min(normalized.length(), AhoCorasick.MAX_KEYWORD_LENGTH)
                > keyword().length()) {
            keyword = normalized;
            keywordStart = from;
            while (!AhoCorasick.isLetterOrDigit(source.charAt(keywordStart))) {
                keywordStart++;
            }
        }
    }

    private List<Compiled> compiled() {
        List<Compiled> parts = headAndTail;
        if (parts == null) {
            String head = source.substring(0, keywordStart);
            String tail = source.substring(keywordStart).replaceFirst("[^\\w}]+$", "");
            String ending = tail.endsWith("}") ? "" : "(?![a-z])";
            parts = head.indexOf('{') < 0 && head.indexOf('*') < 0
                    ? List.of(compile("(?<![a-z])", tail, ending))
                    : List.of(compile("(?<![a-z0-9])", head, "\\z"), compile("", tail, ending));
            headAndTail = parts;
        }
        return parts;
    }

    private static Compiled compile(String opening, String part, String ending) {
        StringBuilder regex = new StringBuilder(opening);
        List<String> placeholders = new ArrayList<>();
        for (int i = 0; i < part.length(); i++) {
            char c = part.charAt(i);
            if (c == '{') {
                placeholders.add(part.substring(i + 1, part.indexOf('}', i)));
                regex.append(regexOf(placeholders.getLast()));
                i = part.indexOf('}', i);
            } else if (c == '*') {
                regex.append("[^\\n\\t]{0,150}?");
                // The wildcard also covers the spaces after it. A separate pattern for them would be tried at every
                // position.
                while (i + 1 < part.length() && part.charAt(i + 1) == ' ') {
                    i++;
                }
            } else if (AhoCorasick.isLetterOrDigit(c)) {
                regex.append(c);
            } else {
                int from = i;
                while (i + 1 < part.length()
                        && !AhoCorasick.isLetterOrDigit(part.charAt(i + 1))
                        && "{*".indexOf(part.charAt(i + 1)) < 0) {
                    i++;
                }
                regex.append(punctuation(part, from, i + 1));
            }
        }
        return new Compiled(Pattern.compile(regex + ending, Pattern.CASE_INSENSITIVE), placeholders);
    }

    /**
     * Returns the pattern for a run of punctuation. It may be empty, except between two placeholders or before a word
     * placeholder, which must not start in mid-word. There, an opening parenthesis in the template is also required.
     */
    private static String punctuation(String part, int from, int to) {
        boolean opensWord = part.startsWith("{", to) && part.startsWith(":w}", part.indexOf('}', to) - 2);
        if (!opensWord && (!part.startsWith("{", to) || !part.startsWith("}", from - 1))) {
            return PUNCTUATION;
        }
        return (part.substring(from, to).contains("(") ? "[^a-z0-9\\n(]{0,4}+\\(" : "(?![a-z0-9])") + PUNCTUATION;
    }

    private static String regexOf(String placeholder) {
        return switch (placeholder.substring(Math.max(0, placeholder.indexOf(':')))) {
            case ":x" -> "((?:0x)?[0-9a-f]{1,16})" + END_OF_NUMBER;
            case ":w" -> "([a-z0-9][\\w.:@%/-]{0,80}(?<![.:/-]))(?![a-z0-9])";
            case ":t" -> "([a-z][a-z_ \\t/-]{0,60}(?<=[a-z]))";
            default -> "(0x[0-9a-f]{1,16}|\\d{1,16})" + END_OF_NUMBER;
        };
    }

    private static Matcher matcher(Compiled part, String text, int from, int to) {
        return part.pattern().matcher(text).region(from, to).useTransparentBounds(true);
    }

    private static void capture(Matcher match, Compiled part, List<Capture> captures) {
        for (int i = 0; i < part.placeholders().size(); i++) {
            String placeholder = part.placeholders().get(i);
            String name =
                    placeholder.indexOf(':') < 0 ? placeholder : placeholder.substring(0, placeholder.indexOf(':'));
            if (!name.isEmpty()) {
                captures.add(new Capture(
                        name, placeholder.endsWith(":x"), match.group(i + 1).replace('\t', ' '), match.start(i + 1)));
            }
        }
    }
}
