package dev.verbena.explain.catalogue.driver;

import static dev.verbena.explain.format.LogFormat.followUp;
import static dev.verbena.explain.format.LogFormat.symptom;

import dev.verbena.explain.format.EventRole;
import dev.verbena.explain.format.LogFormat;
import dev.verbena.verbs.Cause;
import java.util.List;

/** The debug prints of the OpenFabrics drivers for Windows. */
public final class WinOfFormats {
    private WinOfFormats() {}

    public static List<LogFormat> formats() {
        return List.of(
                symptom("!ERROR!: {call:w} returned IB_{status name:w}")
                        .decode(match -> {
                            match.rejectIf(!match.around(1, 0).contains("!ERROR!")
                                    || match.text("status name").equals("SUCCESS"));
                            match.event().setSummary(match.text("call") + " returned IB_" + match.text("status name"));
                        })
                        .possible(Cause.DRIVER_BUG, "A call inside the access layer failed."),
                followUp("the connection could not be completed", "Cannot Send RTU"),
                followUp("the login failed", "Session Login Failure"),
                LogFormat.of(EventRole.NOTE, "resize_cq not implemented")
                        .summary(
                                "That a completion queue cannot be resized (status 10, IB_UNSUPPORTED) is harmless: the driver carries on."));
    }
}
