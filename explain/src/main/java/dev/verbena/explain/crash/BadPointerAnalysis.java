package dev.verbena.explain.crash;

import dev.verbena.explain.codes.Numbers;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Explains a faulting address: a null pointer, a poison value, or a pointer whose upper half was overwritten. */
final class BadPointerAnalysis {
    private static final Pattern REGISTER =
            Pattern.compile("(?i)\\b(r[abcd]x|r[sd]i|rbp|r\\d\\d?)(?:=|:\\s)([0-9a-f]{16})\\b");
    private static final long LOW_HALF = 0xffffffffL;

    /** The largest offset that is taken to be that of a member in a struct. */
    private static final long MAX_MEMBER_OFFSET = 0x10000;

    private BadPointerAnalysis() {}

    static List<String> findings(long address, String report) {
        if (address >= 0 && address < MAX_MEMBER_OFFSET) {
            return List.of("The address " + Numbers.hex(address) + " is a null pointer"
                    + (address == 0 ? "." : " plus the offset of a member."));
        }
        if (address >>> 48 == 0xdead || address >>> 32 == 0x6b6b6b6bL) {
            return List.of("The address " + hex64(address)
                    + " is the kernel's poison, so the object had been freed or taken off its list.");
        }
        Map<String, Long> registers = new LinkedHashMap<>();
        for (Matcher register = REGISTER.matcher(report); register.find(); ) {
            registers.putIfAbsent(register.group(1).toLowerCase(Locale.ROOT), Numbers.parseHex(register.group(2)));
        }
        for (Map.Entry<String, Long> bad : registers.entrySet()) {
            long offset = address - bad.getValue();
            if (offset >= 0 && offset < MAX_MEMBER_OFFSET && !isKernelAddress(bad.getValue())) {
                List<String> findings = new ArrayList<>();
                findings.add("The bad address is " + bad.getKey() + " + " + Numbers.hex(offset) + ", and "
                        + bad.getKey() + " holds " + hex64(bad.getValue()) + ".");
                registers.entrySet().stream()
                        .filter(good -> isKernelAddress(good.getValue())
                                && distance(good.getValue(), bad.getValue()) < MAX_MEMBER_OFFSET)
                        .findFirst()
                        .ifPresent(good -> findings.add(describeCorruption(bad, good)));
                return findings;
            }
        }
        return List.of();
    }

    private static String describeCorruption(Map.Entry<String, Long> bad, Map.Entry<String, Long> good) {
        long upper = bad.getValue() >>> 32;
        long intended = (good.getValue() & ~LOW_HALF) | (bad.getValue() & LOW_HALF);
        return good.getKey() + " = " + hex64(good.getValue()) + " is a good kernel pointer whose low half is within "
                + Numbers.hex(distance(good.getValue(), bad.getValue())) + " of " + bad.getKey() + "'s. So "
                + bad.getKey()
                + " was probably " + hex64(intended) + ", and its upper 32 bits were replaced by " + Numbers.hex(upper)
                + ". "
                + (upper == 0
                        ? "Look for a pointer that is kept in a 32-bit variable."
                        : "Plain truncation would leave 0 or ffffffff: look for a 32-bit store over half of the pointer, or for code that"
                                + " disagrees about a structure's layout. The function that crashed is probably only the victim.");
    }

    private static long distance(long one, long other) {
        return Math.abs((one & LOW_HALF) - (other & LOW_HALF));
    }

    private static boolean isKernelAddress(long pointer) {
        return pointer >>> 48 == 0xffff && pointer >>> 16 != -1L >>> 16;
    }

    private static String hex64(long value) {
        return HexFormat.of().toHexDigits(value);
    }
}
