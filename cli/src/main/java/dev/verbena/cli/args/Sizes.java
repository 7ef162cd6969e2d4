package dev.verbena.cli.args;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Sizes in bytes, such as {@code 4096}, {@code 4k}, {@code 4KiB} and {@code 2G}. Every unit is binary. */
public final class Sizes {
    private static final String UNITS = "KMGT";
    private static final Pattern SIZE = Pattern.compile("([0-9]+) ?(?:([KMGT])(?:I?B)?|B)?");

    private Sizes() {}

    public static long parse(String text) {
        Matcher size = SIZE.matcher(text.toUpperCase(Locale.ROOT));
        if (!size.matches()) {
            throw new IllegalArgumentException("'" + text + "' is not a size: give one such as 4096, 4k or 1MiB");
        }
        String unit = size.group(2);
        int shift = unit == null ? 0 : 10 * (UNITS.indexOf(unit) + 1);
        try {
            return Math.multiplyExact(Long.parseLong(size.group(1)), 1L << shift);
        } catch (ArithmeticException | NumberFormatException e) {
            throw new IllegalArgumentException("'" + text + "' is too large a size", e);
        }
    }

    /** In the largest unit that divides it. */
    public static String format(long bytes) {
        int power = bytes == 0 ? 0 : Math.min(Long.numberOfTrailingZeros(bytes) / 10, UNITS.length());
        return power == 0 ? bytes + " B" : (bytes >> (10 * power)) + " " + UNITS.charAt(power - 1) + "iB";
    }

    public static final class Converter implements ITypeConverter<Long> {
        @Override
        public Long convert(String text) {
            try {
                return parse(text);
            } catch (IllegalArgumentException e) {
                throw new TypeConversionException(e.getMessage());
            }
        }
    }
}
