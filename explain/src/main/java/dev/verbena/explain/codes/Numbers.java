package dev.verbena.explain.codes;

import java.util.regex.Pattern;

/** Parses and formats numbers as logs write them. */
public final class Numbers {
    private static final Pattern NUMBER = Pattern.compile("(?i)(?:0x)?[0-9a-f]{1,16}");

    private Numbers() {}

    public static boolean isNumber(String text) {
        return NUMBER.matcher(text).matches();
    }

    /** Parses a number as decimal, unless a prefix or a letter shows that it is hex. */
    public static long parse(String text) {
        return isDecimal(text) ? Long.parseLong(text) : parseHex(text);
    }

    public static boolean isDecimal(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) > '9') {
                return false;
            }
        }
        return true;
    }

    /** Parses a hex number, ignoring the backtick that WinDbg puts in the middle of an address. */
    public static long parseHex(String text) {
        return Long.parseUnsignedLong(
                text.substring(text.regionMatches(true, 0, "0x", 0, 2) ? 2 : 0).replace("`", ""), 16);
    }

    public static String hex(long value) {
        return "0x" + Long.toHexString(value);
    }
}
