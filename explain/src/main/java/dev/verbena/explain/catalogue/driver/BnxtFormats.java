package dev.verbena.explain.catalogue.driver;

import static dev.verbena.explain.format.LogFormat.fault;
import static dev.verbena.explain.format.LogFormat.followUp;
import static dev.verbena.explain.format.LogFormat.prefilterKeywords;
import static dev.verbena.explain.format.LogFormat.symptom;

import dev.verbena.explain.catalogue.generic.ContextFilters;
import dev.verbena.explain.codes.VendorCode;
import dev.verbena.explain.format.FormatMatch;
import dev.verbena.explain.format.LogFormat;
import dev.verbena.verbs.Cause;
import java.util.List;

/** Broadcom's bnxt_re (Linux hw/bnxt_re/qplib_rcfw.c, qplib_fp.c). */
public final class BnxtFormats {
    private BnxtFormats() {}

    public static List<LogFormat> formats() {
        return List.of(
                fault(
                                "FW STALL Detected. cmdq[{:x}]={Command:x}",
                                "cmdq[{:x}]={Command:x} timedout",
                                "Unreponsive rcfw channel detected")
                        .summary("the adapter's firmware stopped answering commands")
                        .certain(
                                Cause.DEVICE_FAULT,
                                "A command went unanswered, and the timeouts (-110) after it follow from that."),
                fault("cmdq[{:x}]={Command:x} status {Firmware status:x}")
                        .summary("the adapter's firmware refused a command")
                        .requiresContext(ContextFilters.RDMA)
                        .possible(Cause.DEVICE_FAULT, "The firmware's status does not say why."),
                prefilterKeywords("cmdq[0x"),
                fault("CQ Processed Req wr_id[{}] = {:x} with status {vendor:x}")
                        .decode(BnxtFormats::completion),
                symptom("Failed to <create|allocate> HW <QP|CQ|SRQ|AH|PD>", "Failed to <create|register> fence-MR")
                        .summary("the adapter's firmware did not make a verbs object")
                        .possible(Cause.DEVICE_FAULT, "The firmware refused the command, or did not answer it.")
                        .possible(Cause.RESOURCE_LIMIT, "The adapter may have no more such objects."),
                followUp("a firmware command failed", "Failed to <modify|destroy> HW QP"));
    }

    private static void completion(FormatMatch match) {
        match.event()
                .setStatus(VendorCode.statusOfBroadcom(match.number("vendor")).orElse(null));
        match.rejectIf(match.codes().status() == null);
    }
}
