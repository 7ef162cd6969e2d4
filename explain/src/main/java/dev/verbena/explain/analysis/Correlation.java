package dev.verbena.explain.analysis;

import dev.verbena.explain.codes.FaultCodes;
import dev.verbena.explain.codes.VerbsCall;
import dev.verbena.explain.codes.WcStatuses;
import dev.verbena.explain.format.EventRole;
import dev.verbena.explain.format.LogEvent;
import dev.verbena.verbs.Cause;

/** Rules that decide whether two events are related. */
final class Correlation {
    private Correlation() {}

    /** Whether both events report the same kind of fault, on any queue pair and at any time. */
    static boolean same(LogEvent one, LogEvent other) {
        FaultCodes a = one.codes();
        FaultCodes b = other.codes();
        if (a.status() != null && b.status() != null) {
            return a.status() == b.status();
        }
        if (a.asyncEvent() != null && b.asyncEvent() != null) {
            return a.asyncEvent() == b.asyncEvent();
        }
        return (a.cmEvent() != null && b.cmEvent() != null)
                ? a.cmEvent() == b.cmEvent()
                : one.summary().equals(other.summary());
    }

    /** Whether the event points to a problem at the peer or on the path, and not on the host that logged it. */
    static boolean blamesPeer(LogEvent fault) {
        return fault.codes().status() != null
                ? WcStatuses.blamesPeer(fault.codes().status()) || fault.role() == EventRole.FLUSH
                : fault.codes().cmEvent() != null
                        || fault.hasTopCause(Cause.PEER_UNREACHABLE)
                        || fault.hasTopCause(Cause.PEER_FAILED);
    }

    /** Whether the fault affects everything on a port or an adapter. */
    static boolean isOutage(LogEvent fault) {
        return fault.hasTopCause(Cause.DEVICE_FAULT) || fault.hasTopCause(Cause.LINK_DOWN);
    }

    /** Whether a fault that comes soon after another can be its result, or the peer's view of it. */
    static boolean canFollow(LogEvent first, LogEvent next) {
        if (next.isCrash() || isOutage(next)) {
            return first.isCrash() || (isOutage(first) && !next.isCrash());
        }
        if (isOutage(first) || blamesPeer(next)) {
            return true;
        }
        if (EventDistance.onOtherHosts(first, next)) {
            return blamesPeer(first);
        }
        return first.codes().qpn() == null
                || next.codes().qpn() == null
                || first.codes().qpn().equals(next.codes().qpn());
    }

    /** Whether {@code next} is a failed attempt to reconnect after {@code first}, a failed transfer. */
    static boolean isReconnecting(LogEvent first, LogEvent next) {
        return (next.codes().call() != null || next.codes().cmEvent() != null)
                && first.codes().call() == null
                && first.codes().cmEvent() == null
                && (first.hasTopCause(Cause.FLUSHED_ONLY) || first.hasTopCause(Cause.PEER_UNREACHABLE));
    }

    /** Whether both sets of codes could come from two layers that report the same fault. */
    static boolean canBeSameFault(FaultCodes one, FaultCodes other) {
        return stage(one) == 0 || stage(other) == 0 || stage(one) == stage(other);
    }

    /** Returns 1 for a data transfer, 2 for connection set-up, 3 for any other call, and 0 if the codes do not tell. */
    private static int stage(FaultCodes codes) {
        if (codes.status() != null || codes.asyncEvent() != null) {
            return 1;
        }
        return codes.cmEvent() != null || codes.call() == VerbsCall.CONNECT || codes.call() == VerbsCall.RESOLVE
                ? 2
                : codes.call() != null ? 3 : 0;
    }
}
