package dev.verbena.explain.catalogue.library;

import static dev.verbena.explain.format.LogFormat.detail;
import static dev.verbena.explain.format.LogFormat.fault;
import static dev.verbena.explain.format.LogFormat.symptom;

import dev.verbena.explain.codes.VerbsCall;
import dev.verbena.explain.format.LogFormat;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Status;
import java.util.List;

/** Open MPI's openib transport (btl_openib_component.c and its help texts), and a similar message from MVAPICH. */
public final class OpenMpiFormats {
    private OpenMpiFormats() {}

    public static List<LogFormat> formats() {
        return List.of(
                fault(
                        "<from {host:w} to: {peer:w} |>error polling <LP|HP> CQ with status {:t} status number {status}< for wr_id {:w} opcode {} vendor error {vendor}|>"),
                symptom("InfiniBand retry count between two MPI processes has been exceeded")
                        .status(Status.RETRY_EXC_ERR),
                symptom("\"receiver not ready\" retry count on a * has been exceeded")
                        .status(Status.RNR_RETRY_EXC_ERR),
                // The misspelling is Open MPI's.
                fault("error modifing QP to <RTR|RTS|INIT>").call(VerbsCall.ADDRESS),
                detail("Peer host: {peer:w}", "Local device: {device:w}"),
                fault(
                                "<BTL failed to initialize while trying to allocate some locked memory|failed to allocate some locked memory>")
                        .summary("memory could not be locked")
                        .likely(Cause.MEMLOCK_LIMIT, "Open MPI could not pin its buffers."),
                symptom("OpenFabrics subsystem is configured to only allow registering part")
                        .summary("the adapter can register only part of the memory")
                        .likely(Cause.RESOURCE_LIMIT, "The adapter's table of translations is too small.")
                        .step("Raise mlx4_core's log_num_mtt."),
                symptom("there are no active ports detected")
                        .summary("no port is active")
                        .likely(Cause.LINK_DOWN, "Open MPI found a device, but no port that is up."),
                fault("Got completion with error {status}, <vendor code|code>={vendor:x}"));
    }
}
