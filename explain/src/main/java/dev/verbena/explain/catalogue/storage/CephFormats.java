package dev.verbena.explain.catalogue.storage;

import static dev.verbena.explain.format.LogFormat.fault;

import dev.verbena.explain.catalogue.generic.ContextFilters;
import dev.verbena.explain.codes.VerbsCall;
import dev.verbena.explain.format.LogFormat;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Status;
import java.util.List;

/** Ceph's RDMA messenger (src/msg/async/rdma). */
public final class CephFormats {
    private CephFormats() {}

    public static List<LogFormat> formats() {
        return List.of(
                fault("work request returned error for buffer({:w}) status({status}"),
                fault("connection between server and client not working")
                        .status(Status.RETRY_EXC_ERR)
                        .requiresContext(ContextFilters.RDMA),
                fault("Infiniband * failed to transition to <RTR|RTS> state").call(VerbsCall.ADDRESS),
                fault("Requested local GID was not found in GID table")
                        .summary("the port has no such GID")
                        .certain(Cause.BAD_ADDRESS_CONFIG, "ms_async_rdma_local_gid is not one of this host's GIDs."),
                fault("binding_port port not found")
                        .summary("the port is missing or not active")
                        .likely(Cause.LINK_DOWN, "Ceph takes only an active port.")
                        .possible(
                                Cause.BAD_ADDRESS_CONFIG,
                                "ms_async_rdma_port_num may name a port that the device lacks."),
                fault("WARNING: OUT OF RX BUFFERS")
                        .summary("Ceph ran out of receive buffers")
                        .certain(Cause.RESOURCE_LIMIT, "The pool reached ms_async_rdma_receive_buffers."));
    }
}
