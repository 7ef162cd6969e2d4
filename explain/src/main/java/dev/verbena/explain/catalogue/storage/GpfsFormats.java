package dev.verbena.explain.catalogue.storage;

import static dev.verbena.explain.format.LogFormat.detail;
import static dev.verbena.explain.format.LogFormat.followUp;
import static dev.verbena.explain.format.LogFormat.symptom;

import dev.verbena.explain.format.LogFormat;
import dev.verbena.verbs.Cause;
import java.util.List;

/** IBM's GPFS. The formats come from problem reports. The "qp" that it prints is a pointer, not a QPN. */
public final class GpfsFormats {
    private GpfsFormats() {}

    public static List<LogFormat> formats() {
        return List.of(
                detail("VERBS RDMA async event {:w} on {device:w}"),
                symptom("[E] VERBS RDMA closed connection to {peer:w}")
                        .summary("GPFS closed a connection after an error")
                        .possible(
                                Cause.FLUSHED_ONLY,
                                "The error's number is GPFS's own, and the failed completion is not in the log."),
                symptom("VERBS RDMA failed to start")
                        .summary("GPFS could not start RDMA")
                        .possible(Cause.NO_DEVICE, "The verbs library is missing, or verbsPorts names no active port.")
                        .step("Compare 'mmlsconfig verbsPorts' with 'ibv_devinfo'."),
                followUp("the connection closed", "VERBS RDMA closed connection to {:w}"));
    }
}
