package dev.verbena.ibverbs.survey;

import java.math.BigInteger;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Finds a port's error counters. Each driver names its own, so they are recognized by the words in their names. */
final class ErrorCounters {
    private static final Pattern WORD_START = Pattern.compile("(?<=[a-z0-9])(?=[A-Z])");

    // Whole words only: ack_deferred is no error.
    private static final Pattern ERROR_WORD = Pattern.compile("(?:^|_)(?:"
            + "err|errs|errors?|fail(?:ed|ures?)?|bad|invalid|mismatch|missing|truncated|icrc|overflow|overrun"
            + "|drops?|dropped|discards?|downed|timeouts?|exceed(?:s|ed)?|retry|retries|retrans(?:mits)?"
            + "|naks?|rnr|dup|duplicate|oos|out_of|no_perm|no_routes"
            + ")(?:_|$)");

    private ErrorCounters() {}

    /** The error counters that are not zero, by name. */
    static SortedMap<String, Long> of(Path port) {
        SortedMap<String, Long> errors = new TreeMap<>();
        for (String folder : List.of("counters", "hw_counters")) {
            for (Path file : Sysfs.entries(port.resolve(folder))) {
                String name = Sysfs.name(file);
                long count = isError(name) ? count(file) : 0;
                if (count > 0) {
                    // A name in both folders counts the same events twice.
                    errors.merge(name, count, Math::max);
                }
            }
        }
        return errors;
    }

    private static boolean isError(String name) {
        return ERROR_WORD
                .matcher(WORD_START.matcher(name).replaceAll("_").toLowerCase(Locale.ROOT))
                .find();
    }

    /** Counters are unsigned, and one that the device lacks reads "N/A". */
    private static long count(Path file) {
        return Sysfs.text(file)
                .filter(text -> text.matches("[0-9]+"))
                .map(text -> new BigInteger(text)
                        .min(BigInteger.valueOf(Long.MAX_VALUE))
                        .longValue())
                .orElse(0L);
    }
}
