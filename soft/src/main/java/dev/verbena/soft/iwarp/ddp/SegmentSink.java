package dev.verbena.soft.iwarp.ddp;

import dev.verbena.soft.memory.RegionUnavailable;
import dev.verbena.soft.memory.SgeCursor;
import dev.verbena.verbs.queue.Fault;
import java.nio.ByteBuffer;

/** The layer above DDP's receive path. It checks each incoming segment, and says where the payload goes. */
public interface SegmentSink {
    /**
     * Checks a segment's header, and returns how many of its last bytes are to be placed.
     *
     * @throws Fault if it is a Terminate
     */
    int begin(ByteBuffer bytes, int at, int contentBytes) throws TerminateException, Fault;

    /** Where the payload of the current segment goes. */
    SgeCursor sink();

    /** As {@link #sink}, after a pause in which the segment's STag may have been invalidated. */
    SgeCursor resume(int left) throws TerminateException;

    /** The whole payload has been placed. */
    void end() throws TerminateException;

    /** The error for a {@link #sink} whose memory is gone. */
    TerminateException lost(RegionUnavailable lost);

    /** The error for an FPDU with a wrong CRC. */
    TerminateException badCrc(int frameBytes, int sent, int computed);
}
