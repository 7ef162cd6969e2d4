package dev.verbena.soft.iwarp.ddp;

/** The layer above DDP's transmit path. It supplies the segments to send. */
public interface SegmentSource {
    boolean hasWork();

    /** Adds segments until the work or the room runs out. */
    void fill(TxBuffer out) throws TerminateException;

    /** Every segment that was added has been written to the stream. */
    void onSent();
}
