package dev.verbena.explain.catalogue.storage;

import static dev.verbena.explain.format.LogFormat.fault;
import static dev.verbena.explain.format.LogFormat.followUp;
import static dev.verbena.explain.format.LogFormat.prefilterKeywords;

import dev.verbena.explain.codes.CmRejectReasons;
import dev.verbena.explain.format.LogFormat;
import dev.verbena.verbs.Cause;
import java.util.List;
import java.util.regex.Pattern;

/** The SRP target ib_srpt, in both SCST and Linux. */
public final class SrpTargetFormats {
    private static final Pattern SRPT = Pattern.compile("(?i)srpt");

    private SrpTargetFormats() {}

    public static List<LogFormat> formats() {
        return List.of(
                fault(
                        "<receiving|sending response|RDMA t {}> <failed for|for> idx {} <failed |>with status {status}",
                        "<sending response|receiving|RDMA_READ|RDMA_WRITE|RDMA t {}> <for ioctx {:w} failed|failed for ioctx {:w}> with status {status}"),
                fault("QP event {event} on <cm_id|ch>", "ASYNC event= {event} on device= {device:w}")
                        .requiresContext(SRPT),
                prefilterKeywords("srpt: QP event", "for <idx|ioctx>"),
                fault("<rejected SRP_LOGIN_REQ because|Rejected login because|Rejected login for initiator>")
                        .rejected(CmRejectReasons.CONSUMER_DEFINED)
                        .summary("this target rejected a login"),
                fault("IB send queue full")
                        .summary("the send queue was full")
                        .likely(Cause.QUEUE_OVERRUN, "More responses were ready than the send queue holds.")
                        .step("Raise srp_sq_size, or lower the initiator's queue depth."),
                followUp(
                        "the target disconnected",
                        "Schedule CM_DISCONNECT_WORK",
                        "Received DREQ and sent DREP",
                        "srpt_release_channel: Release sess"),
                followUp(
                        "a response could not be sent",
                        "channel in bad state",
                        "xmit_response() returned fatal error"));
    }
}
