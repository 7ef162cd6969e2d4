package dev.verbena.explain.catalogue.storage;

import static dev.verbena.explain.format.LogFormat.fault;
import static dev.verbena.explain.format.LogFormat.followUp;
import static dev.verbena.explain.format.LogFormat.symptom;

import dev.verbena.explain.codes.CmRejectReasons;
import dev.verbena.explain.codes.RdmaCmEventType;
import dev.verbena.explain.codes.VerbsCall;
import dev.verbena.explain.format.LogFormat;
import dev.verbena.verbs.Cause;
import java.util.List;
import java.util.regex.Pattern;

/** Linux's SRP initiator (ulp/srp/ib_srp.c). */
public final class SrpInitiatorFormats {
    private static final Pattern SRP = Pattern.compile("(?i)srp");

    private SrpInitiatorFormats() {}

    public static List<LogFormat> formats() {
        return List.of(
                fault("failed <send|receive|RECV|FAST REG|INV RKEY|FAST_REG_MR|LOCAL_INV> status <{:t} |>{status}"),
                fault("REJ received").cmEvent(RdmaCmEventType.REJECTED).requiresContext(SRP),
                fault("REJ reason {reason:x}").cmEvent(RdmaCmEventType.REJECTED),
                fault("REJ reason: stale connection").rejected(10),
                fault(
                                "SRP LOGIN <* |>REJECTED, reason {SRP reason:x}",
                                "SRP_LOGIN_REJ: requested max_it_iu_len too large")
                        .rejected(CmRejectReasons.CONSUMER_DEFINED)
                        .step("Read the target's log, and check that its access list has this initiator."),
                fault("Got failed path rec status {errno}", "Path record query failed")
                        .summary("the subnet manager gave no path to the target")
                        .likely(
                                Cause.BAD_ADDRESS_CONFIG,
                                "The target's GID or the partition key is not known on this fabric.")
                        .possible(Cause.PEER_UNREACHABLE, "The target's port, or the subnet manager, may be down."),
                symptom("ib_srp: Failed to map data ({errno})")
                        .call(VerbsCall.REGISTER)
                        .likely(
                                Cause.RESOURCE_LIMIT,
                                "The command needed more regions or descriptors than the initiator had free.")
                        .step("Lower max_sect, or raise cmd_sg_entries."),
                symptom("Sending CM REQ failed")
                        .summary("a request to connect got no answer")
                        .likely(Cause.PEER_UNREACHABLE, "The target did not answer."),
                symptom("ib_srp: Connection {}/{} to {peer:w} failed")
                        .summary("the login to the target failed")
                        .possible(Cause.CONNECTION_REJECTED, "The line before this one, which says why, is missing."),
                followUp("SCSI error handling began", "SRP <abort|reset_device|reset_host> called"),
                followUp(
                        "the connection closed",
                        "ib_srp: <connection closed|DREQ received|reconnect succeeded>",
                        "reconnect attempt {} failed"));
    }
}
