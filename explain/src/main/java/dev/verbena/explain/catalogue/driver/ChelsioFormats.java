package dev.verbena.explain.catalogue.driver;

import static dev.verbena.explain.format.LogFormat.fault;
import static dev.verbena.explain.format.LogFormat.prefilterKeywords;

import dev.verbena.explain.codes.CandidateCause;
import dev.verbena.explain.codes.IbvEventType;
import dev.verbena.explain.codes.Numbers;
import dev.verbena.explain.format.FormatMatch;
import dev.verbena.explain.format.LogEventBuilder;
import dev.verbena.explain.format.LogFormat;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Status;
import java.util.List;

/** cxgb3 and cxgb4 (Linux hw/cxgb4/ev.c and t4.h; cxgb3's iwch_ev.c and cxio_wr.h). */
public final class ChelsioFormats {
    private static final List<String> OPCODES = List.of(
            "RDMA write",
            "read request",
            "read response",
            "send",
            "send with invalidate",
            "send with solicited event",
            "send with solicited event and invalidate",
            "terminate",
            "init",
            "bind",
            "fast register",
            "local invalidate",
            "queue pair modify",
            "bypass",
            "receive");
    private static final List<String> ACCESS_ERRORS = List.of(
            "the STag is not valid",
            "the protection domain does not match",
            "the queue pair does not match",
            "the access right is missing",
            "the address wraps",
            "base and bounds violation",
            "a shared region cannot be invalidated",
            "a region with a bound window cannot be invalidated");
    private static final int BOUNDS = 6;
    private static final int RECEIVE = 14;
    private static final String CODES = " opcode {opcode} status {code:x} type {type}";

    private ChelsioFormats() {}

    public static List<LogFormat> formats() {
        // cxgb4 prints the QPN in decimal, except in "BAD AE". Wherever it is in hex, it has the prefix 0x.
        return List.of(
                fault("<AE|CQE Err> qpid {qpn}" + CODES).decode(ChelsioFormats::decode),
                fault("BAD AE cqid {:x} qpid {qpn}" + CODES).decode(ChelsioFormats::decode),
                prefilterKeywords("AE qpid"),
                fault("Firmware reports adapter error", "cxgb4 * could not connect to FW")
                        .summary("the adapter's firmware failed")
                        .certain(Cause.DEVICE_FAULT, "The firmware reported an error of its own, or did not start."),
                fault("not responding (disabling device) - tid")
                        .summary("the adapter stopped answering")
                        .certain(
                                Cause.DEVICE_FAULT,
                                "A request to the firmware timed out, and the driver disabled the device."),
                fault("Unexpected cqe_status {code:x} for QPID={qpn:x}").decode(ChelsioFormats::unexpected),
                fault("cxgb4 * encountered fatal error, adapter stopped")
                        .summary("the adapter stopped")
                        .certain(Cause.DEVICE_FAULT, "The driver met a fatal error of the adapter."));
    }

    private static void decode(FormatMatch match) {
        int opcode = Math.clamp(match.number("opcode"), 0, 255);
        int status = Math.clamp(match.number("code"), 0, 255);
        boolean sending = match.number("type") == 1;
        boolean cxgb3 =
                match.around(0, 0).contains("qpid 0x") && !match.around(60, 0).matches("(?s).*(?:cxgb4|c4iw|BAD).*");
        LogEventBuilder event = match.event();
        event.setSummary("the adapter failed a "
                + (sending ? "request on the send queue: " : "message that it received: ") + meaning(status));
        event.addField("Chelsio status", Numbers.hex(status), meaning(status));
        event.addField("type", sending ? "1" : "0", sending ? "the send side" : "the receive side");
        boolean defined = opcode < (cxgb3 ? RECEIVE : OPCODES.size());
        event.addField(
                "opcode",
                Integer.toString(opcode),
                defined
                        ? OPCODES.get(opcode)
                        : "undefined for " + (cxgb3 ? "cxgb3, whose opcodes end at 13" : "cxgb4"));
        if (cxgb3 && opcode == RECEIVE) {
            event.addFinding(
                    "The next chip uses opcode 14 for a receive. If this one does too, a posted receive was at fault. That is a guess.");
        }
        boolean incoming = !sending && opcode <= 1;
        event.addCauses(causes(status, incoming, !sending && opcode >= 3 && opcode <= 6));
        if (status == 0xc) {
            event.setStatus(Status.WR_FLUSH_ERR);
        } else if (!cxgb3) {
            event.setAsyncEvent(
                    !sending && opcode == 0
                            ? IbvEventType.QP_REQ_ERR
                            : isAccess(status)
                                    ? IbvEventType.QP_ACCESS_ERR
                                    : isInternal(status) ? IbvEventType.DEVICE_FATAL : IbvEventType.QP_FATAL);
        }
    }

    /** The status in this message uses Chelsio's numbering, not that of verbs. */
    private static void unexpected(FormatMatch match) {
        int status = Math.clamp(match.number("code"), 0, 255);
        match.event().setSummary("the adapter failed a request: " + meaning(status));
        match.event().addField("Chelsio status", Numbers.hex(status), meaning(status));
        match.event().addCauses(causes(status, false, false));
    }

    private static List<CandidateCause> causes(int status, boolean fromThePeer, boolean incomingSend) {
        if (incomingSend && status == BOUNDS) {
            return List.of(
                    CandidateCause.likely(
                            Cause.MESSAGE_TOO_LONG,
                            "An incoming send ran past the end of the receive that was posted for it."),
                    CandidateCause.possible(
                            Cause.BAD_LOCAL_BUFFER, "The receive's buffer may lie outside its region."));
        }
        if (isAccess(status)) {
            return List.of(
                    fromThePeer
                            ? CandidateCause.certain(
                                    Cause.BAD_REMOTE_BUFFER,
                                    "The peer's request named this host's memory wrongly: " + meaning(status) + ".")
                            : CandidateCause.likely(
                                    Cause.BAD_LOCAL_BUFFER,
                                    "A buffer in a local work request failed the adapter's check: " + meaning(status)
                                            + "."));
        }
        Cause cause = switch (status) {
            case 0xc -> Cause.FLUSHED_ONLY;
            case 0x10 -> Cause.BAD_CRC;
            case 0x13 -> Cause.NO_RECEIVE_POSTED;
            case 0x1d -> Cause.MALFORMED_WORK_REQUEST;
            default ->
                isInternal(status) || status == 0xb || status == 0x1e ? Cause.DEVICE_FAULT : Cause.PROTOCOL_VIOLATION;
        };
        return status == 0
                ? List.of()
                : List.of(CandidateCause.likely(
                        cause, "The adapter's status is " + Numbers.hex(status) + ": " + meaning(status) + "."));
    }

    private static String meaning(int status) {
        return switch (status) {
            case 0x9, 0xa -> "an ECC error in the adapter's memory";
            case 0xb, 0x1e -> "an address in the adapter's own tables is out of bounds";
            case 0xc -> "flushed";
            case 0x10 -> "a bad CRC";
            case 0x13 -> "no receive was posted";
            case 0x1d -> "too many reads at once";
            case 0x1f -> "an internal error";
            default ->
                isAccess(status)
                        ? ACCESS_ERRORS.get(status - 1)
                        : status > 0x10 && status < 0x1d ? "a malformed iWARP header" : "unknown";
        };
    }

    private static boolean isAccess(int status) {
        return status >= 1 && status <= ACCESS_ERRORS.size();
    }

    private static boolean isInternal(int status) {
        return status == 0x9 || status == 0xa || status == 0x1f;
    }
}
