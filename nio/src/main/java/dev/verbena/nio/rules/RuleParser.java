package dev.verbena.nio.rules;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** Parses the lines of a rules file, and refuses rules that cannot work. */
final class RuleParser {
    private static final String VERSION = "version 1";
    private static final String IWARP = "iwarp";
    private static final List<String> PROVIDERS = List.of(Rules.TCP, Rules.SHM, IWARP, "roce", "ibverbs");
    private static final int MAX_QUOTED = 60;

    /** A byte order mark counts as a space, also where two files were joined. */
    private static final Pattern SPACES = Pattern.compile("[\\s\\h\\uFEFF]+");

    private static final Pattern COMMA = Pattern.compile(" ?, ?");

    private RuleParser() {}

    static List<Rule> parse(String name, String text) {
        List<Rule> rules = new ArrayList<>();
        int number = 0;
        for (String line : text.lines().toList()) {
            number++;
            try {
                String content = content(line);
                if (content.startsWith("version")) {
                    checkVersion(content);
                } else if (!content.isEmpty()) {
                    rules.add(rule(content));
                }
            } catch (IllegalArgumentException e) {
                throw new IllegalArgumentException(name + ", line " + number + ": " + e.getMessage(), e);
            }
        }
        return List.copyOf(rules);
    }

    /** The line with no comment, in lower case, and with one space between its columns. */
    private static String content(String line) {
        if (line.indexOf('\0') >= 0) {
            throw new IllegalArgumentException("it has a NUL character. Save the file as UTF-8 text");
        }
        String spaced = SPACES.matcher(line.split("#", 2)[0]).replaceAll(" ").strip();
        return COMMA.matcher(spaced).replaceAll(",").toLowerCase(Locale.ROOT);
    }

    private static void checkVersion(String content) {
        if (!content.equals(VERSION)) {
            throw new IllegalArgumentException("this release reads only '" + VERSION + "' of the rules, and not "
                    + quote(content) + ". A later version needs a newer Verbena");
        }
    }

    private static Rule rule(String content) {
        String[] columns = content.split(" ", -1);
        Rule.Action action = switch (columns[0]) {
            case "bind" -> Rule.Action.BIND;
            case "connect" -> Rule.Action.CONNECT;
            default ->
                throw new IllegalArgumentException("a rule starts with bind or connect, not with " + quote(columns[0]));
        };
        if (columns.length != 4) {
            throw new IllegalArgumentException(
                    "a rule has 4 columns, and this has " + columns.length
                            + ". Write bind or connect, addresses, ports and providers, as in: connect 10.1.0.0/16 * ibverbs,tcp");
        }
        Rule rule = new Rule(
                action,
                items(columns[1]).stream().map(AddressPrefix::parse).toList(),
                items(columns[2]).stream().map(PortRange::parse).toList(),
                items(columns[3]));
        checkProviders(rule.providers());
        checkCanWork(rule);
        return rule;
    }

    private static List<String> items(String column) {
        return List.of(column.split(",", -1));
    }

    private static void checkProviders(List<String> providers) {
        for (String provider : providers) {
            if (!PROVIDERS.contains(provider)) {
                throw new IllegalArgumentException(
                        quote(provider) + " is not a provider. The providers are " + String.join(", ", PROVIDERS));
            }
            if (providers.indexOf(provider) != providers.lastIndexOf(provider)) {
                throw new IllegalArgumentException(provider + " is named twice");
            }
        }
    }

    private static void checkCanWork(Rule rule) {
        List<String> providers = rule.providers();
        boolean hasTcp = providers.contains(Rules.TCP);
        if (rule.action() == Rule.Action.BIND) {
            if (hasTcp && providers.contains(IWARP)) {
                throw new IllegalArgumentException(
                        "a listener cannot take both iwarp and tcp, since each needs the TCP port. Name one of them");
            }
        } else if (hasTcp && !providers.getLast().equals(Rules.TCP)) {
            throw new IllegalArgumentException("a caller tries nothing after tcp. Put tcp last");
        } else if (rule.ports().contains(new PortRange(0, 0))) {
            throw new IllegalArgumentException("nothing can connect to port 0. Write * for any port");
        }
    }

    /** Shows a word of the file in a message, with nothing that a terminal would act on or hide. */
    static String quote(String word) {
        StringBuilder shown = new StringBuilder("'");
        for (int at = 0; at < Math.min(word.length(), MAX_QUOTED); at++) {
            char c = word.charAt(at);
            shown.append(c >= ' ' && c <= '~' ? String.valueOf(c) : "\\u%04X".formatted((int) c));
        }
        return shown.append(word.length() > MAX_QUOTED ? "...'" : "'").toString();
    }
}
