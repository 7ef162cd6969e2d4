package dev.verbena.explain.catalogue.driver;

import static dev.verbena.explain.format.LogFormat.fault;
import static dev.verbena.explain.format.LogFormat.followUp;

import dev.verbena.explain.codes.CandidateCause;
import dev.verbena.explain.codes.IbvEventType;
import dev.verbena.explain.codes.Numbers;
import dev.verbena.explain.codes.WcStatuses;
import dev.verbena.explain.format.FormatMatch;
import dev.verbena.explain.format.LogFormat;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Status;
import java.util.List;
import java.util.regex.Pattern;

/** mlx4 (rdma-core providers/mlx4/cq.c, Linux hw/mlx4/cq.c and mlx4_core). */
public final class Mlx4Formats {
    private static final int IS_SEND = 0x40;
    private static final int OPCODE = 0x1f;
    private static final int ERROR_MARKER = 0x1e;
    private static final int INTERNAL_ERROR = 0x1;
    private static final int OVER_LIMITS = 0x8;
    private static final int BAD_STATE = 0x9;
    private static final Pattern MLX4 = Pattern.compile("mlx4|mthca");

    private Mlx4Formats() {}

    public static List<LogFormat> formats() {
        return List.of(
                fault(
                                "local QP operation err (QPN {qpn:x}, WQE index {index:x}, vendor syndrome {vendor:x}, opcode = {last:x})")
                        .status(Status.LOC_QP_OP_ERR)
                        .decode(Mlx4Formats::summaryLine),
                fault("CQE contents {first:x} {:x} {:x} {:x} {:x} {:x} {codes:x} {last:x}")
                        .decode(Mlx4Formats::contents),
                fault("CQ overrun on CQN {CQ:x}").asyncEvent(IbvEventType.CQ_ERR),
                fault("CQ access violation on CQN {CQ:x}")
                        .asyncEvent(IbvEventType.CQ_ERR)
                        .summary("the adapter could not write to a completion queue")
                        .likely(Cause.DRIVER_BUG, "The queue's memory was unmapped while the adapter still used it."),
                fault("<Internal|Catastrophic> error detected")
                        .requiresContext(MLX4)
                        .summary("the adapter reported an internal error")
                        .certain(
                                Cause.DEVICE_FAULT,
                                "The firmware stopped. The buf[..] rows after it have no public meaning."),
                fault("command {Command:x} timed out (go bit not cleared)")
                        .summary("the adapter's firmware did not answer a command")
                        .likely(Cause.DEVICE_FAULT, "A firmware command timed out."),
                fault("command {Command:x} failed: fw status = {code:x}").decode(Mlx4Formats::command),
                followUp("the adapter was reset", "device <is going to be reset|was reset successfully>"));
    }

    /**
     * Port commands and queries also fail on healthy hosts. So only internal errors and failed commands for MRs, CQs,
     * QPs and SRQs count.
     */
    private static void command(FormatMatch match) {
        long command = match.number("Command");
        long status = match.number("code");
        boolean ofRdma = (command >= 0xd && command <= 0xf)
                || (command >= 0x16 && command <= 0x21)
                || command == 0x35
                || command == 0x36;
        match.rejectIf(!ofRdma && status != INTERNAL_ERROR);
        match.event().setSummary("the adapter's firmware failed a command");
        match.event().addField("command status", Numbers.hex(status), "");
        match.event()
                .addCause(
                        switch (Math.clamp(status, 0, 255)) {
                            case INTERNAL_ERROR ->
                                CandidateCause.likely(Cause.DEVICE_FAULT, "The firmware reported an internal error.");
                            case OVER_LIMITS ->
                                CandidateCause.certain(
                                        Cause.RESOURCE_LIMIT, "The request was over the device's limits.");
                            case BAD_STATE ->
                                CandidateCause.likely(
                                        Cause.DRIVER_BUG,
                                        "The object was not in the state that the driver took it to be in.");
                            default ->
                                CandidateCause.possible(
                                        Cause.DRIVER_BUG, "The firmware refused what the driver asked for.");
                        });
    }

    private static void summaryLine(FormatMatch match) {
        long index = match.number("index");
        // The user-space provider byte-swaps the 16-bit index as if it were 32 bits wide.
        match.event().addField("WQE index", Numbers.hex(index > 0xffff ? index >>> 16 : index), "");
        lastByte(match);
    }

    private static void contents(FormatMatch match) {
        long codes = match.number("codes");
        match.event().setStatus(WcStatuses.ofSyndrome(codes & 0xff).orElse(null));
        match.rejectIf(match.codes().status() == null);
        match.event().setVendorError((codes >>> 8) & 0xff);
        match.event().setQpn(match.number("first") & 0xffffff);
        match.event().addField("WQE index", Numbers.hex(codes >>> 16), "");
        lastByte(match);
    }

    private static void lastByte(FormatMatch match) {
        long last = match.number("last") & 0x7f;
        if ((last & OPCODE) == ERROR_MARKER) {
            match.event()
                    .addField(
                            "opcode",
                            Numbers.hex(last),
                            "not an operation: it marks an error on the " + ((last & IS_SEND) != 0 ? "send" : "receive")
                                    + " queue. The operation is not recorded");
        }
    }
}
