package dev.verbena.explain.crash;

import dev.verbena.explain.codes.Numbers;
import dev.verbena.explain.text.LogChunk;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Detects memory that was freed while it was registered: the stack frees an address that an earlier line registered.
 */
final class FreedWhileRegistered {
    private static final Pattern REGISTRATION = Pattern.compile(
            "(?i)\\b(de|un)?(?:regist\\w*|reg_(?:mr|mem|phys))[^\\n]{0,60}?\\b((?:0x)?[0-9a-f]{8,16})\\b(?:\\W{1,3}(?:length|len|size)\\W{1,3}(0x[0-9a-f]{1,12}|\\d{1,12})\\b)?");
    private static final int LOOK_BACK = 1 << 17;

    private FreedWhileRegistered() {}

    static Optional<String> finding(List<StackFrame> stack, LogChunk chunk, int from, int crashAt) {
        Map<Long, StackFrame> freed = new HashMap<>();
        for (StackFrame frame : stack) {
            if (frame.function().toLowerCase(Locale.ROOT).contains("free")
                    && !frame.arguments().isEmpty()) {
                freed.put(signExtended(frame.arguments().getFirst()), frame);
            }
        }
        String finding = null;
        Matcher registration = REGISTRATION.matcher(chunk.text()).region(Math.max(from, crashAt - LOOK_BACK), crashAt);
        while (!freed.isEmpty() && registration.find()) {
            StackFrame frame = freed.get(signExtended(Numbers.parseHex(registration.group(2))));
            if (frame != null) {
                finding = registration.group(1) != null
                        ? null
                        : "The stack is freeing "
                                + Long.toHexString(frame.arguments().getFirst()) + ", which line "
                                + chunk.lineAt(registration.start()) + " had registered"
                                + (registration.group(3) == null
                                        ? ""
                                        : " (" + Numbers.hex(Numbers.parse(registration.group(3))) + " bytes)")
                                + ", and no line deregisters it. So memory was probably freed while it was still registered"
                                + caller(stack) + ".";
            }
        }
        return Optional.ofNullable(finding);
    }

    /** Describes the frame that called the outermost function with "free" in its name. */
    private static String caller(List<StackFrame> stack) {
        int last = 0;
        for (int i = 0; i < stack.size(); i++) {
            last = stack.get(i).function().toLowerCase(Locale.ROOT).contains("free") ? i : last;
        }
        return last + 1 < stack.size() ? ", by " + stack.get(last + 1).describe() : "";
    }

    /** A 32-bit kernel's addresses are printed both with and without sign extension. */
    private static long signExtended(long address) {
        return address >>> 32 == 0 ? (int) address : address;
    }
}
