package dev.verbena.ibverbs.cm;

import dev.verbena.ibverbs.event.RdmaCmEvent;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;

/** Says who rejected a connection request, and why. */
final class RejectReasons {
    private RejectReasons() {}

    /**
     * On InfiniBand and RoCE the status is the reason in the REJ (IBTA 12.6.7.2), and private data always comes. On
     * iWARP the status is a negative error number, and only a listener can have sent private data.
     */
    static Failure of(RdmaCmEvent event, String summary) {
        String reason = switch (event.status()) {
            case 1, 2, 3 -> "The peer's connection manager lacks the resources for it.";
            case 4 -> "The peer gave up waiting.";
            case 8 -> "Nothing listens on that port.";
            case 10 -> "The peer took the request for one of an earlier connection, which it still has.";
            case 12 -> "The peer's connection manager did not accept the request's GID.";
            case 13 -> "The peer's connection manager did not accept the request's LID.";
            case 14 -> "The peer's connection manager did not accept the request's service level.";
            case 15 -> "The peer's connection manager did not accept the request's traffic class.";
            case 26 -> "The peer cannot use the request's path MTU.";
            case 28 -> "The listener rejected it.";
            default ->
                event.status() <= 0 && event.privateData().length > 0
                        ? "The listener rejected it."
                        : "The peer refused it.";
        };
        Failure failure = Failure.of(Cause.CONNECTION_REJECTED, summary, reason, event.fact());
        return switch (event.status()) {
            case 10 ->
                failure.withAdvice(
                        "Check whether this host restarted, and connect again: the peer now ends the old one.");
            case 12, 13 -> failure.withAdvice("Check that both ends use the same RoCE version, VLAN or partition.");
            case 26 -> failure.withAdvice(Cause.MTU_MISMATCH.advice());
            default -> failure;
        };
    }
}
