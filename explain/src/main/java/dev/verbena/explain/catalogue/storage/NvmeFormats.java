package dev.verbena.explain.catalogue.storage;

import static dev.verbena.explain.format.LogFormat.fault;
import static dev.verbena.explain.format.LogFormat.followUp;
import static dev.verbena.explain.format.LogFormat.symptom;

import dev.verbena.explain.codes.RdmaCmEventType;
import dev.verbena.explain.codes.VerbsCall;
import dev.verbena.explain.format.LogFormat;
import dev.verbena.verbs.Cause;
import java.util.List;

/** NVMe over RDMA (Linux nvme/host/rdma.c, nvme/target/rdma.c). */
public final class NvmeFormats {
    private NvmeFormats() {}

    public static List<LogFormat> formats() {
        return List.of(
                fault("for CQE <{:w} |>failed with status {:t} ({status})"),
                fault(
                                "Connect rejected: status {outcome} <({:t})|({:t}) nvme status {} ({NVMe status:t})>",
                                "Connect rejected, no private data")
                        .cmEvent(RdmaCmEventType.REJECTED),
                fault("post_recv cmd failed").call(VerbsCall.POST),
                fault("creating RDMA queue failed ({errno})")
                        .summary("the target could not set up a queue")
                        .possible(
                                Cause.RESOURCE_LIMIT,
                                "The device refused a queue of this size, or its first receives."),
                fault("received IB QP event: {:t} ({event})"),
                // The older message names address resolution, but the driver waits there for the whole connection
                // set-up.
                symptom("rdma connection establishment failed", "rdma_resolve_addr wait failed")
                        .call(VerbsCall.CONNECT),
                followUp(
                        "NVMe's error recovery ran",
                        "starting error recovery",
                        "Reconnecting in {} seconds",
                        "Failed reconnect attempt",
                        "keep-alive timer ({} seconds) expired",
                        "ctrl {} fatal error occurred"));
    }
}
