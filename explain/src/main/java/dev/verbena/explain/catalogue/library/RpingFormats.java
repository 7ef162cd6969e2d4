package dev.verbena.explain.catalogue.library;

import static dev.verbena.explain.format.LogFormat.fault;
import static dev.verbena.explain.format.LogFormat.followUp;
import static dev.verbena.explain.format.LogFormat.symptom;

import dev.verbena.explain.codes.RdmaCmEventType;
import dev.verbena.explain.codes.VerbsCall;
import dev.verbena.explain.format.LogFormat;
import java.util.List;

/** rping and librdmacm's other examples. */
public final class RpingFormats {
    private RpingFormats() {}

    public static List<LogFormat> formats() {
        return List.of(
                fault("cq completion failed status {status}"),
                symptom("cma detected device removal").cmEvent(RdmaCmEventType.DEVICE_REMOVAL),
                symptom("post <send|recv> error {errno}").call(VerbsCall.POST),
                followUp("the connection ended", "DISCONNECT EVENT"));
    }
}
