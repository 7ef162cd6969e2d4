package dev.verbena.explain.catalogue.storage;

import static dev.verbena.explain.format.LogFormat.fault;
import static dev.verbena.explain.format.LogFormat.followUp;

import dev.verbena.explain.codes.RdmaCmEventType;
import dev.verbena.explain.codes.VerbsCall;
import dev.verbena.explain.format.LogFormat;
import java.util.List;

/** NFS over RDMA (Linux net/sunrpc/xprtrdma). */
public final class NfsFormats {
    private NfsFormats() {}

    public static List<LogFormat> formats() {
        return List.of(
                fault(
                        "<rpcrdma|svcrdma>: {:w}: {:t} ({status}/{vendor:x})",
                        "<rpcrdma|svcrdma>: <write ctx|read ctx>: {:t} ({status}/{vendor:x})"),
                fault("rpcrdma: connection to {peer:w} <on {device:w} |>rejected")
                        .cmEvent(RdmaCmEventType.REJECTED),
                fault("svcrdma: Error {errno} posting").call(VerbsCall.POST),
                followUp(
                        "the NFS connection closed",
                        "rpcrdma: connection to {:w} closed",
                        "nfs: server {:w} not responding"));
    }
}
