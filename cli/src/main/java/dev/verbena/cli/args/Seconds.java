package dev.verbena.cli.args;

import java.math.BigDecimal;
import java.time.Duration;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads a time in seconds, such as {@code 2} or {@code 0.25}. */
public final class Seconds implements ITypeConverter<Duration> {
    @Override
    public Duration convert(String text) {
        if (!text.matches("[0-9]{1,9}(\\.[0-9]*)?|\\.[0-9]+")) {
            throw new TypeConversionException("'" + text + "' is not a time: give seconds, such as 2 or 0.25");
        }
        return Duration.ofNanos(new BigDecimal(text).movePointRight(9).longValue());
    }
}
