package dev.verbena.soft.iwarp.ddp;

import dev.verbena.verbs.queue.Fault;
import dev.verbena.verbs.support.TerminateCode;
import java.io.Serial;

/** A fault that ends the connection, and the Terminate message that reports it to the peer. */
public final class TerminateException extends Exception {
    @Serial
    private static final long serialVersionUID = 1;

    private final Fault fault;
    private final TerminateCode code;
    private byte[] header = {};

    public TerminateException(TerminateCode code, Fault fault) {
        super(fault.getMessage(), null, false, false);
        this.code = code;
        this.fault = fault;
    }

    /** Quotes the start of the frame at fault. A frame with a bad CRC is not worth quoting. */
    public TerminateException about(byte[] header) {
        if (code != TerminateCode.BAD_CRC) {
            this.header = header;
        }
        return this;
    }

    public TerminateMessage terminate() {
        return TerminateMessage.of(code, header);
    }

    public Fault fault() {
        return fault;
    }
}
