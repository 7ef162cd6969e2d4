package dev.verbena.explain.catalogue.storage;

import static dev.verbena.explain.format.LogFormat.fault;
import static dev.verbena.explain.format.LogFormat.followUp;
import static dev.verbena.explain.format.LogFormat.symptom;

import dev.verbena.explain.codes.IbvEventType;
import dev.verbena.explain.format.FormatMatch;
import dev.verbena.explain.format.LogFormat;
import dev.verbena.verbs.Cause;
import java.util.List;

/** SPDK (lib/nvmf/rdma.c, lib/nvme/nvme_rdma.c). */
public final class SpdkFormats {
    private SpdkFormats() {}

    public static List<LogFormat> formats() {
        return List.of(
                fault("iWARP doesn't support CQ resize")
                        .summary("a completion queue is too small, and cannot grow")
                        .certain(Cause.RESOURCE_LIMIT, "More queue pairs share the queue than it has room for.")
                        .step("Raise the transport's num_cqe, or lower its queue depth."),
                fault(
                                "CQ error on <CQ|Queue Pair> * <Request|Response Index> {:w} ({status}): {:t}",
                                "<Error on CQ|WC error,> * status: ({status}): {:t}")
                        .decode(SpdkFormats::endAtStatus),
                fault("but received {:w} ({cm}) from CM event channel (status = {outcome})"),
                fault("Fatal event received for rqpair").asyncEvent(IbvEventType.QP_FATAL),
                symptom("abort requests after transport retry counter exceeded")
                        .summary("the queue pair failed")
                        .possible(
                                Cause.PEER_UNREACHABLE,
                                "SPDK prints these words for any failed completion, so only the status before them would tell."),
                followUp(
                        "the connection attempt failed",
                        "RDMA connect error",
                        "Unable to connect the rqpair",
                        "CQ transport error"));
    }

    /** Ends the match at the status's number, because nothing marks where its description ends. */
    private static void endAtStatus(FormatMatch match) {
        match.event().setEnd(match.endOf("status"));
    }
}
