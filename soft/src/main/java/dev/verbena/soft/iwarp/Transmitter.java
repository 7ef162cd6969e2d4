package dev.verbena.soft.iwarp;

/** Takes turns between our requests and our responses, a whole message each, since peers expect no interleaving. */
final class Transmitter {
    private final Requester requester;
    private final Responder responder;
    private boolean mayTransmit;
    private boolean respondersTurn;
    private boolean ending;

    Transmitter(Requester requester, Responder responder, Terms terms) {
        this.requester = requester;
        this.responder = responder;
        // The end that was called sends nothing until the caller has (RFC 5044 §7.1.2).
        mayTransmit = terms.called();
    }

    boolean mayTransmit() {
        return mayTransmit;
    }

    void release() {
        mayTransmit = true;
    }

    /** The peer has sent a frame, but a bad one. No request of ours may follow. */
    void respondOnly() {
        mayTransmit = true;
        ending = true;
    }

    boolean hasWork() {
        return responder.hasWork() || requesterHasWork();
    }

    private boolean requesterHasWork() {
        return !ending && requester.hasWork() && (mayTransmit || requester.isNextLocal());
    }

    /** Adds frames until the work or the room runs out. */
    void fill(Outgoing out) throws Violation {
        boolean more = true;
        while (more) {
            if (responder.hasWork() && isRespondersTurn()) {
                more = responder.frame(out);
                respondersTurn = false;
            } else {
                more = requesterHasWork() && requester.frame(out);
                respondersTurn = true;
            }
        }
    }

    private boolean isRespondersTurn() {
        return responder.isMidMessage() || (!requester.isMidMessage() && (respondersTurn || !requesterHasWork()));
    }
}
