package dev.verbena.testkit;

import dev.verbena.testkit.inject.SetupStep;
import dev.verbena.verbs.Cause;

/** A step at which setting up a connection can fail, and the cause that it then fails with. */
public enum Step {
    CREATE_DOMAIN(SetupStep.CREATE_DOMAIN),
    CREATE_COMPLETION_QUEUE(SetupStep.CREATE_COMPLETION_QUEUE),
    CREATE_QUEUE_PAIR(SetupStep.CREATE_QUEUE_PAIR),
    /** Both {@code allocate} and {@code register}. */
    REGISTER_MEMORY(SetupStep.REGISTER_MEMORY),
    LISTEN(SetupStep.LISTEN),
    /** The caller finds no route. */
    RESOLVE_ROUTE(SetupStep.RESOLVE_ROUTE),
    /** The caller's request gets no answer. It fails at once, not after its timeout. */
    SEND_REQUEST(SetupStep.SEND_REQUEST),
    /** The listener's host rejects the caller, and its program never sees the request. */
    TAKE_REQUEST(SetupStep.TAKE_REQUEST),
    /** The listener's {@code accept} fails and flushes its receives, and the caller is rejected. */
    ACCEPT(SetupStep.ACCEPT),
    /** The caller fails once it has the acceptance, before it says that it is ready to use the connection. */
    READY_TO_USE(SetupStep.READY_TO_USE);

    final SetupStep internal;

    Step(SetupStep internal) {
        this.internal = internal;
    }

    public Cause cause() {
        return internal.cause();
    }
}
