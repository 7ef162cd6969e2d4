package dev.verbena.explain.catalogue.driver;

import static dev.verbena.explain.format.LogFormat.fault;

import dev.verbena.explain.codes.CandidateCause;
import dev.verbena.explain.codes.LinuxErrno;
import dev.verbena.explain.format.FormatMatch;
import dev.verbena.explain.format.LogFormat;
import dev.verbena.verbs.Cause;
import java.util.List;

/** Amazon's EFA (Linux hw/efa/efa_com.c). */
public final class EfaFormats {
    private static final int OUT_OF_RESOURCES = 1;

    private EfaFormats() {}

    public static List<LogFormat> formats() {
        return List.of(
                fault("Failed to process command {command:w} (opcode {}) <comp_status {code} |>err {errno}")
                        .decode(EfaFormats::command),
                fault("The device didn't send any completion for admin cmd")
                        .summary("the adapter did not answer a command")
                        .likely(Cause.DEVICE_FAULT, "An admin command timed out."));
    }

    private static void command(FormatMatch match) {
        String command = match.text("command");
        String refused = "The device itself refused " + command;
        match.event().setSummary("the adapter refused " + command);
        boolean full = match.codes().errno() == LinuxErrno.ENOMEM
                || (match.has("code") && match.number("code") == OUT_OF_RESOURCES);
        if (match.has("code")) {
            match.event()
                    .addField(
                            "comp_status",
                            match.text("code"),
                            full ? "the device could not allocate the resource" : "");
        }
        if (full) {
            match.event()
                    .addCause(CandidateCause.certain(
                            Cause.RESOURCE_LIMIT,
                            refused + ", so the limit is its own and not that on locked memory."));
        } else if (command.endsWith("_AH")) {
            match.event()
                    .addCause(CandidateCause.likely(
                            Cause.BAD_ADDRESS_CONFIG,
                            refused + ". EFA reaches only peers in its own zone and security group."));
        } else {
            match.event()
                    .addCause(CandidateCause.possible(
                            Cause.RESOURCE_LIMIT, refused + ", as it does what is over its limits."));
            match.event()
                    .addCause(CandidateCause.possible(
                            Cause.MALFORMED_WORK_REQUEST, "It may not support what was asked for."));
        }
    }
}
