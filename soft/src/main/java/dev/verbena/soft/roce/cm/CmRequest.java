package dev.verbena.soft.roce.cm;

import dev.verbena.soft.roce.wire.AddressVector;

/** A REQ or SIDR_REQ that has come to a {@link ConnectionManager}, and waits for its answer. */
public sealed interface CmRequest permits CmId, IncomingSidrReq {
    long serviceId();

    AddressVector peer();

    byte[] privateData();

    /** Answers that nothing listens on the service ID. */
    void refuse();

    /** Drops the request with no answer, so that its sender's next copy is taken as a new one. */
    void ignore();

    /** Rejects the request if it has had no answer, and ends the connection if there is one. */
    void close();
}
