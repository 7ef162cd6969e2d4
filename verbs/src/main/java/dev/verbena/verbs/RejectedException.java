package dev.verbena.verbs;

import java.io.Serial;

/** Nobody listens at the address, or the listener rejected the connection request. */
public final class RejectedException extends RdmaException {
    @Serial
    private static final long serialVersionUID = 1;

    private final byte[] privateData;

    RejectedException(Failure failure, byte[] privateData) {
        super(failure);
        this.privateData = privateData;
    }

    /** What the listener sent with its rejection. Some transports pad it with zeros. */
    public byte[] privateData() {
        return privateData.clone();
    }
}
