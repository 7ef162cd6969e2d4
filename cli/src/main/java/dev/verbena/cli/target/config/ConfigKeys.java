package dev.verbena.cli.target.config;

import dev.verbena.cli.output.Text;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;

/** The keys of the configuration file, and what is said of any other. */
final class ConfigKeys {
    private static final List<String> OF_TARGET = List.of(
            "listen",
            "allow",
            "serial",
            "state",
            "provider",
            "no-crc",
            "mtu",
            "traffic-class",
            "service-level",
            "pcap",
            "create",
            "block-size",
            "read-only",
            "write-through",
            "version",
            "lun");
    private static final List<String> OF_LUN = List.of(
            "number", "path", "memory", "create", "serial", "block-size", "read-only", "write-through", "allow");

    private static final int MAX_TYPOS = 2;

    private ConfigKeys() {}

    static void checkTarget(TomlTable table) throws ConfigException {
        check(table, OF_TARGET, OF_LUN, "It belongs to a LUN, so put it under a [[lun]] line.");
    }

    static void checkLun(TomlTable table) throws ConfigException {
        check(table, OF_LUN, OF_TARGET, "It belongs to the whole target, so put it above the first [[lun]].");
    }

    private static void check(TomlTable table, List<String> known, List<String> misplaced, String whereTo)
            throws ConfigException {
        for (String key : table.keys()) {
            if (!known.contains(key)) {
                String shown = TomlDocument.shorten(Text.printable(key));
                String advice = misplaced.contains(key) ? whereTo : advice(shown, known);
                throw table.mistake(key, "Unknown key '" + shown + "'. " + advice);
            }
        }
    }

    private static String advice(String key, List<String> known) {
        if (key.equals("renumber") || key.equals("json")) {
            return "It is meant for one run, so give --" + key + " on the command line.";
        }
        return nearest(key.toLowerCase(Locale.ROOT), known)
                .map(near -> "Did you mean '" + near + "'?")
                .orElse("The keys here are " + String.join(", ", known) + ".");
    }

    private static Optional<String> nearest(String key, List<String> known) {
        return known.stream()
                .filter(each -> editDistance(key, each) <= MAX_TYPOS || key.startsWith(each))
                .min(Comparator.comparingInt(each -> editDistance(key, each)));
    }

    /** Levenshtein's: the fewest characters to insert, delete or replace. */
    private static int editDistance(String from, String to) {
        int[] previous = IntStream.rangeClosed(0, to.length()).toArray();
        for (int i = 1; i <= from.length(); i++) {
            int[] row = new int[previous.length];
            row[0] = i;
            for (int j = 1; j < row.length; j++) {
                int replace = previous[j - 1] + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
                row[j] = Math.min(replace, Math.min(previous[j], row[j - 1]) + 1);
            }
            previous = row;
        }
        return previous[to.length()];
    }
}
