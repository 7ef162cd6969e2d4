package dev.verbena.cli.output;

import java.util.Locale;

/** Formats rounded quantities for messages and tables. */
public final class Amounts {
    private static final String UNITS = "KMGTPE";

    private Amounts() {}

    /** {@code 512 B}, {@code 64 MiB}, {@code 1.5 GiB}. */
    public static String bytes(long bytes) {
        int power = (63 - Long.numberOfLeadingZeros(bytes | 1)) / 10;
        if (power == 0) {
            return bytes + " B";
        }
        long unit = 1L << (10 * power);
        return String.format(
                Locale.ROOT,
                bytes % unit == 0 ? "%.0f %ciB" : "%.1f %ciB",
                (double) bytes / unit,
                UNITS.charAt(power - 1));
    }
}
