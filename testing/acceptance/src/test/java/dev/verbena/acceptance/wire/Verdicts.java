package dev.verbena.acceptance.wire;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Completions;
import dev.verbena.verbs.Opcode;

/** What each end of a failed connection must report. siw and rxe tell their programs less than they know. */
final class Verdicts {
    private Verdicts() {}

    /** At the requester, whose request 17 was refused. */
    static void assertRefused(Side side, Cause cause) throws Exception {
        Completions done = side.next(side.sends, 17);
        if (side.isSiw()) {
            // siw logs a Terminate, and then only closes the connection, or fails the request that it was sending.
            side.assertEnds(Cause.DISCONNECTED, Cause.FLUSHED_ONLY);
        } else if (side.peer.isSiw() && cause == Cause.MESSAGE_TOO_LONG) {
            // siw answers a long message with the code for a missing receive.
            assertThat(side.assertEnds(Cause.NO_RECEIVE_POSTED).toString()).contains("too long");
        } else if (side.peer.isRxe() && cause == Cause.MESSAGE_TOO_LONG) {
            // rxe calls a receive that is too short malformed, and so its own failure.
            side.assertEnds(Cause.PEER_FAILED);
        } else {
            side.assertEnds(cause);
        }
        if (done.opcode() == Opcode.READ || !side.isIwarp()) {
            assertThat(done.succeeded()).as("the refused request succeeded").isFalse();
        }
    }

    /** At the responder, which refused a Write or Read under a key that it has, or has not, in its table. */
    static void assertRefusesAccess(Side side, Opcode opcode, boolean keyExists) throws Exception {
        if (side.isRxe()) {
            // rxe raises no event, so its program learns only that the requester hung up.
            side.assertEnds(Cause.DISCONNECTED, Cause.FLUSHED_ONLY);
        } else if (!side.isSiw() || (opcode == Opcode.WRITE && keyExists)) {
            side.assertEnds(Cause.BAD_REMOTE_BUFFER);
        } else if (opcode == Opcode.WRITE) {
            side.assertEnds(Cause.DISCONNECTED);
        } else {
            // siw raises an event for any Read that it refuses, but only after it has dropped the connection.
            side.assertEnds(Cause.BAD_REMOTE_BUFFER, Cause.DISCONNECTED);
        }
    }

    /** At the responder, which had no receive. */
    static void assertMissesReceive(Side side) throws Exception {
        // Off iWARP the receiver only asks for a retry, and it is the sender that gives up.
        if (side.isIwarp()) {
            side.assertEnds(side.isSiw() ? Cause.DISCONNECTED : Cause.NO_RECEIVE_POSTED);
        }
    }
}
