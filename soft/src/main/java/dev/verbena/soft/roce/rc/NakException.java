package dev.verbena.soft.roce.rc;

import dev.verbena.soft.engine.QueuePairContext;
import dev.verbena.soft.engine.TransportFaults;
import dev.verbena.soft.memory.AccessViolation;
import dev.verbena.soft.roce.wire.AethSyndrome;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.queue.Fault;
import java.io.Serial;

/** A request that ends the connection: the syndrome of the NAK to send, and the local fault. */
public final class NakException extends Exception {
    @Serial
    private static final long serialVersionUID = 1;

    final int syndrome;
    final Fault fault;

    private NakException(int syndrome, Fault fault) {
        super(null, null, false, false);
        this.syndrome = syndrome;
        this.fault = fault;
    }

    public Fault fault() {
        return fault;
    }

    static NakException invalid(Fault fault) {
        return new NakException(AethSyndrome.INVALID_REQUEST, fault);
    }

    /** The peer broke the protocol. */
    static NakException protocolError(QueuePairContext queuePair, String fact) {
        return invalid(
                TransportFaults.invalid(Cause.PROTOCOL_VIOLATION, TransportFaults.connectionFailed(queuePair), fact));
    }

    static NakException denied(QueuePairContext queuePair, String request, String fact, AccessViolation violation) {
        return new NakException(AethSyndrome.ACCESS_ERROR, TransportFaults.denied(queuePair, request, fact, violation));
    }

    /** This end failed, with nothing wrong in the request. */
    static NakException failed(Fault fault) {
        return new NakException(AethSyndrome.OPERATION_ERROR, fault);
    }
}
