package dev.verbena.testkit.inject;

import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;

/** The set-up steps that can be made to fail. The exported {@code Step} has the same constants, and describes them. */
public enum SetupStep {
    CREATE_DOMAIN(Cause.RESOURCE_LIMIT, "Making a protection domain"),
    CREATE_COMPLETION_QUEUE(Cause.RESOURCE_LIMIT, "Making a completion queue"),
    CREATE_QUEUE_PAIR(Cause.RESOURCE_LIMIT, "Making a queue pair"),
    REGISTER_MEMORY(Cause.MEMLOCK_LIMIT, "Registering memory"),
    LISTEN(Cause.ADDRESS_IN_USE, "Listening"),
    RESOLVE_ROUTE(Cause.BAD_ADDRESS_CONFIG, "Resolving the route"),
    SEND_REQUEST(Cause.PEER_UNREACHABLE, "Connecting"),
    TAKE_REQUEST(Cause.CONNECTION_REJECTED, "Taking a request"),
    ACCEPT(Cause.DEVICE_FAULT, "Accepting"),
    READY_TO_USE(Cause.DEVICE_FAULT, "Making the queue pair ready");

    private final Cause cause;
    private final String action;

    SetupStep(Cause cause, String action) {
        this.cause = cause;
        this.action = action;
    }

    public Cause cause() {
        return cause;
    }

    Failure failure(String place) {
        return Failure.of(cause, action + " " + place + " failed", FaultSchedule.INJECTED);
    }
}
