package dev.verbena.explain.catalogue.storage;

import static dev.verbena.explain.format.LogFormat.fault;
import static dev.verbena.explain.format.LogFormat.followUp;
import static dev.verbena.explain.format.LogFormat.symptom;

import dev.verbena.explain.codes.VerbsCall;
import dev.verbena.explain.format.LogFormat;
import dev.verbena.verbs.Cause;
import java.util.List;

/** iSER's initiator and target (Linux ulp/iser, ulp/isert). */
public final class IserFormats {
    private IserFormats() {}

    public static List<LogFormat> formats() {
        return List.of(
                symptom("Unable to allocate iscsit_cmd")
                        .summary("the target had no room for a command")
                        .likely(Cause.RESOURCE_LIMIT, "The session's tags were all in use."),

                // The vendor's code is hex, with or without its prefix.
                fault(
                        "failure: {:t} ({status}) vend_err {vendor:x}",
                        "<wr|tx|rx> id {:x} status {status} vend_err {vendor:x}"),
                fault("iser_qp_event_callback: got qp event {event}"),
                fault("iser_fast_reg_mr: failed to map sg", "ib_fmr_pool_map_phys failed")
                        .call(VerbsCall.REGISTER)
                        .likely(
                                Cause.BAD_LOCAL_BUFFER,
                                "The command's pages have gaps, or are more than one registration holds.")
                        .possible(
                                Cause.DRIVER_BUG, "It is the driver that tells the block layer what it can register."),
                symptom("Cmd: {:w} failed to post RDMA res")
                        .call(VerbsCall.POST)
                        .likely(Cause.QUEUE_OVERRUN, "The target's send queue was probably full."),
                symptom("iser * failed to post beacon")
                        .summary("a connection could not be drained")
                        .possible(Cause.FLUSHED_ONLY, "The queue pair had already failed."),
                followUp(
                        "the iSCSI session failed",
                        "detected conn error",
                        "session recovery timed out",
                        "rejecting I/O to offline device"));
    }
}
