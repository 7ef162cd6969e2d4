package dev.verbena.soft.memory;

import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.RdmaException;

/** Builds the failure for a device that has run out of keys or queue pair numbers. */
public final class DeviceLimits {
    private DeviceLimits() {}

    public static RdmaException reached(String action, String limit) {
        return Failure.of(Cause.RESOURCE_LIMIT, action + " failed", "The device allows " + limit + ".")
                .withAdvice("Check for ones that are never closed.")
                .toException();
    }
}
