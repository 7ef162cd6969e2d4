package dev.verbena.soft.iwarp.rdmap;

import dev.verbena.soft.engine.SoftQueuePair;
import dev.verbena.soft.iwarp.ddp.Fpdu;
import dev.verbena.soft.iwarp.ddp.TerminateException;
import dev.verbena.soft.iwarp.ddp.TxBuffer;
import dev.verbena.soft.iwarp.mpa.MpaParameters;
import dev.verbena.soft.loop.Counter;
import dev.verbena.soft.memory.AccessViolation;
import dev.verbena.soft.memory.PageLoader;
import dev.verbena.soft.memory.RegionUnavailable;
import dev.verbena.soft.memory.SgeCursor;
import dev.verbena.verbs.spi.AccessFlags;
import dev.verbena.verbs.spi.WorkRequest;
import java.nio.ByteBuffer;

/** Frames the responses to a peer's Reads. */
public final class RdmapResponder {
    private final ReadQueue reads;
    private final ReadRequest arriving = new ReadRequest();
    private final SoftQueuePair queuePair;
    private final IwarpFaults faults;
    private final boolean crc;
    private final int maxPayload;
    private final PageLoader pages;
    private final boolean lendsMappedFiles;
    private final WorkRequest range = new WorkRequest(1, 0);
    private final SgeCursor source = new SgeCursor();

    /** The stream {@linkplain dev.verbena.soft.net.ByteStream#writesInKernel writes in the kernel} or not. */
    public RdmapResponder(
            SoftQueuePair queuePair,
            IwarpFaults faults,
            MpaParameters parameters,
            int maxContent,
            PageLoader pages,
            boolean writesInKernel) {
        this.pages = pages;
        lendsMappedFiles = writesInKernel && !parameters.crc();
        this.queuePair = queuePair;
        this.faults = faults;
        crc = parameters.crc();
        maxPayload = maxContent - Fpdu.TAGGED_HEADER;
        reads = new ReadQueue(parameters.inboundReadDepth());
    }

    /**
     * Takes a Read request, and checks it at once so that nothing behind a bad one takes effect.
     *
     * @param first whether it is the connection's first frame, and so may be the ready-to-receive message
     */
    void take(ByteBuffer bytes, int at, boolean first) throws TerminateException {
        arriving.read(bytes, at);
        if (reads.isFull() && !(first && arriving.size() == 0)) {
            throw faults.tooManyReads(reads.depth());
        }
        resolveSource(arriving);
        reads.add().read(bytes, at);
    }

    boolean hasWork() {
        return !reads.isEmpty();
    }

    boolean isWaitingForPages() {
        return pages.isLoading();
    }

    boolean isMidMessage() {
        return hasWork() && reads.oldest().answered() > 0;
    }

    /** Adds one frame. Returns false if there is no room, or if its pages must be loaded first. */
    boolean frame(TxBuffer out) throws TerminateException {
        ReadRequest read = reads.oldest();
        long left = read.size() - read.answered();
        int payload = (int) Math.min(left, maxPayload);
        if (!out.fits(Fpdu.TAGGED_HEADER + payload)) {
            return false;
        }
        try {
            resolveSource(read);
            if (payload > 0 && !pages.prepare(source, read.answered(), payload)) {
                return false;
            }
            if (lendsMappedFiles && pages.foundCached()) {
                out.putMappedResponse(out.end() + Fpdu.TAGGED_HEADER, source, payload);
            } else {
                out.putPayload(out.end() + Fpdu.TAGGED_HEADER, source, payload, crc, TxBuffer.RESPONSE);
            }
            Fpdu.putTagged(
                    out.bytes(),
                    out.end(),
                    Fpdu.READ_RESPONSE,
                    payload == left,
                    read.sinkStag(),
                    read.sinkOffset() + read.answered(),
                    payload);
            out.seal(Fpdu.TAGGED_HEADER + payload, crc);
        } catch (RegionUnavailable e) {
            throw e.asViolation()
                    .map(violation -> faults.refusedRead(violation, read))
                    .orElseGet(() -> faults.lost("An RDMA read", e).about(read.toBytes()));
        }
        queuePair.counters().increment(Counter.FRAMES_SENT);
        queuePair.counters().add(Counter.BYTES_SENT, payload);
        read.advance(payload);
        if (payload == left) {
            reads.removeOldest();
        }
        return true;
    }

    /** Checks all that is left. That is done for every frame, since the key may be withdrawn between two. */
    private void resolveSource(ReadRequest read) throws TerminateException {
        long left = read.size() - read.answered();
        try {
            // A Read of no bytes names no memory (RFC 5040 §5.2.1).
            if (left > 0) {
                queuePair
                        .remoteAccess()
                        .resolve(
                                read.sourceStag(),
                                read.sourceOffset() + read.answered(),
                                left,
                                AccessFlags.REMOTE_READ,
                                range);
            }
        } catch (AccessViolation e) {
            throw faults.refusedRead(e, read);
        }
        source.start(range);
    }
}
