package dev.verbena.explain.catalogue.driver;

import static dev.verbena.explain.format.LogFormat.detail;
import static dev.verbena.explain.format.LogFormat.fault;
import static dev.verbena.explain.format.LogFormat.symptom;

import dev.verbena.explain.catalogue.generic.ContextFilters;
import dev.verbena.explain.codes.CandidateCause;
import dev.verbena.explain.codes.Numbers;
import dev.verbena.explain.codes.WcStatuses;
import dev.verbena.explain.format.EventRole;
import dev.verbena.explain.format.FormatMatch;
import dev.verbena.explain.format.LogEventBuilder;
import dev.verbena.explain.format.LogFormat;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Status;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The error completions of mlx5 (rdma-core providers/mlx5/cq.c, Linux hw/mlx5/cq.c). */
public final class Mlx5Formats {
    /**
     * The last 16 bytes of a 64-byte CQE dump, as four words or as single bytes. The last byte has the opcode of a
     * requester error (0xd) or a responder error (0xe).
     */
    private static final Pattern LAST_ROW = Pattern.compile(
            "(?i)(?<![\\w:])((?:[0-9a-f]{8}[\\s>]+){3}[0-9a-f]{6}[de][0-9a-f])\\b|30: ((?:[0-9a-f]{2}[\\s>]+){15}[de][0-9a-f])\\b");

    private static final Pattern HEADER = Pattern.compile("(?i)error\\scqe|with\\serror|WC\\serror");

    private static final int DUMP_CHARS = 900;
    private static final int ROW_CHARS = 110;

    private Mlx5Formats() {}

    public static List<LogFormat> formats() {
        return List.of(
                fault("<mlx5: {host:w}: |>got completion with error:", "dump error cqe", "MLX5 Error CQE")
                        .decode(match -> match.rejectIf(!match.around(0, 1).matches("(?is).*(?:error:|cqe.?)")
                                || match.after().matches(":? ?[1-9]\\d?\\b.*")))
                        .decode(Mlx5Formats::dump),
                fault("00000000 00000000 00000000 00000000")
                        .notInPrefilter()
                        .requiresContext(ContextFilters.RDMA)
                        .decode(Mlx5Formats::dumpWithoutHeader),
                fault("WC error: {status}, message: {:t}").decode(Mlx5Formats::dump),
                fault("syndrome {syndrome:x}, vendor syndrome {vendor:x}"),
                detail("QP {qpn} error: {:t} ({vendor:x} {:x} {:x})"),
                symptom("<Requestor|Responder> error cqe on cqn {CQ:x}")
                        .summary("a completion failed")
                        .possible(Cause.FLUSHED_ONLY, "The line with the syndrome is missing."));
    }

    /**
     * Finds and decodes the dump's last row. Four words that span two rows can look like it, but have no valid
     * syndrome.
     */
    private static boolean decodeWithin(FormatMatch match, int chars) {
        Matcher row = LAST_ROW.matcher(match.next(chars));
        for (int from = 0; row.find(from); from = row.start() + 1) {
            if (decode(match, row)) {
                return true;
            }
        }
        return false;
    }

    /**
     * Decodes a dump whose header is missing, as happens because the kernel rate-limits the header but not the rows.
     * The template matches the second-last row.
     */
    private static void dumpWithoutHeader(FormatMatch match) {
        String rest = match.next(ROW_CHARS);
        Matcher row = LAST_ROW.matcher(rest);
        match.rejectIf(!row.find()
                || !row.group().startsWith("00000000")
                || rest.indexOf("00000000") != row.start()
                || HEADER.matcher(match.around(DUMP_CHARS, 0)).find()
                || !decode(match, row));
    }

    private static void dump(FormatMatch match) {
        if (!decodeWithin(match, DUMP_CHARS) && match.codes().status() == null) {
            match.event().setRole(EventRole.SYMPTOM);
            match.event().setSummary("a completion failed");
            match.event()
                    .addCause(CandidateCause.possible(
                            Cause.FLUSHED_ONLY, "The last row of the dump, which holds the status, is missing."));
        }
    }

    private static boolean decode(FormatMatch match, Matcher row) {
        ByteBuffer cqe = ByteBuffer.wrap(
                HexFormat.of().parseHex(row.group(row.group(1) != null ? 1 : 2).replaceAll("[\\s>]", "")));
        Optional<Status> status = WcStatuses.ofSyndrome(Byte.toUnsignedInt(cqe.get(7)));
        if (status.isEmpty() || (match.codes().status() != null && match.codes().status() != status.get())) {
            return false;
        }
        match.event().setStatus(status.get());
        match.event().setVendorError(Byte.toUnsignedLong(cqe.get(6)));
        match.event().setQpn(cqe.getInt(8) & 0xffffffL);
        LogEventBuilder event = match.event();
        boolean requester = (cqe.get(15) & 0xf0) == 0xd0;
        event.addField(
                "side",
                requester ? "requester" : "responder",
                requester ? "a request on the send queue failed" : "a receive failed");
        if (requester) {
            event.addField("send opcode", Numbers.hex(Byte.toUnsignedLong(cqe.get(8))), opcode(cqe.get(8)));
        }
        event.addField(
                "hardware syndrome",
                Numbers.hex(Byte.toUnsignedLong(cqe.get(4))) + ", type " + Numbers.hex(Byte.toUnsignedLong(cqe.get(5))),
                "");
        event.addField("WQE counter", Numbers.hex(Short.toUnsignedLong(cqe.getShort(12))), "");
        // The message itself is not extended, because lines from other ranks may be interleaved with the rows and must
        // still be matched.
        event.setDumpEnd(event.end() + row.end());
        return true;
    }

    private static String opcode(int code) {
        return switch (code) {
            case 0x00 -> "no operation";
            case 0x01 -> "send with invalidate";
            case 0x08 -> "RDMA write";
            case 0x09 -> "RDMA write with immediate";
            case 0x0a -> "send";
            case 0x0b -> "send with immediate";
            case 0x10 -> "RDMA read";
            case 0x11 -> "compare and swap";
            case 0x12 -> "fetch and add";
            case 0x25 -> "UMR, which registers or invalidates memory";
            default -> "unknown";
        };
    }
}
