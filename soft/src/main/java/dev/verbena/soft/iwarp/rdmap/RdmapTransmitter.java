package dev.verbena.soft.iwarp.rdmap;

import dev.verbena.soft.iwarp.ddp.SegmentSource;
import dev.verbena.soft.iwarp.ddp.TerminateException;
import dev.verbena.soft.iwarp.ddp.TxBuffer;
import dev.verbena.soft.iwarp.mpa.MpaParameters;

/**
 * Alternates between this end's requests and its Read responses. It switches only between messages, since peers do not
 * expect them to be interleaved.
 */
public final class RdmapTransmitter implements SegmentSource {
    private final RdmapRequester requester;
    private final RdmapResponder responder;
    private boolean mayTransmit;
    private boolean respondersTurn;
    private boolean ending;

    public RdmapTransmitter(RdmapRequester requester, RdmapResponder responder, MpaParameters parameters) {
        this.requester = requester;
        this.responder = responder;
        // The responder sends no FPDU until it has received one (RFC 5044 §7.1.2).
        mayTransmit = parameters.initiator();
    }

    public boolean mayTransmit() {
        return mayTransmit;
    }

    public void release() {
        mayTransmit = true;
    }

    /** The peer has sent a frame, but a bad one. No request of ours may follow. */
    public void respondOnly() {
        mayTransmit = true;
        ending = true;
    }

    @Override
    public boolean hasWork() {
        return responder.hasWork() ? !responder.isWaitingForPages() : requesterHasWork();
    }

    private boolean requesterHasWork() {
        return !ending && requester.hasWork() && (mayTransmit || requester.isNextLocal());
    }

    @Override
    public void onSent() {
        requester.onSent();
    }

    @Override
    public void fill(TxBuffer out) throws TerminateException {
        boolean more = true;
        while (more) {
            if (responder.hasWork() && isRespondersTurn()) {
                more = !responder.isWaitingForPages() && responder.frame(out);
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
