package dev.verbena.soft.iwarp.rdmap;

import dev.verbena.soft.engine.SendQueue;
import dev.verbena.soft.engine.SoftQueuePair;
import dev.verbena.soft.iwarp.ddp.Fpdu;
import dev.verbena.soft.iwarp.ddp.TerminateException;
import dev.verbena.soft.iwarp.ddp.TxBuffer;
import dev.verbena.soft.iwarp.mpa.MpaParameters;
import dev.verbena.soft.iwarp.mpa.RtrType;
import dev.verbena.soft.loop.Counter;
import dev.verbena.soft.loop.Counters;
import dev.verbena.soft.memory.RegionUnavailable;
import dev.verbena.soft.memory.SgeCursor;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.Status;
import dev.verbena.verbs.queue.Fault;
import dev.verbena.verbs.spi.WorkRequest;
import dev.verbena.verbs.support.TerminateCode;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Frames the requests of a send queue, in order, and completes them. */
public final class RdmapRequester {
    /** The request number of a Read that is the RTR message, and is not in the send queue. */
    static final long RTR_READ = -1;

    private final ReadQueue reads;
    private final SendQueue sends;
    private final Counters counters;
    private final boolean crc;
    private final int maxContent;
    private final SgeCursor source = new SgeCursor();
    private @Nullable RtrType rtr;
    private boolean midMessage;
    private int sendMsn;
    private int readMsn;

    // Request numbers: those before each have been framed, have left, or are known to have been taken by the peer.
    private long framed;
    private long sent;
    private long delivered;
    private long begunWhenLastHeard;

    public RdmapRequester(SoftQueuePair queuePair, MpaParameters parameters, int maxContent) {
        this.maxContent = maxContent;
        sends = queuePair.sends();
        counters = queuePair.counters();
        crc = parameters.crc();
        reads = new ReadQueue(parameters.outboundReadDepth());
        rtr = parameters.initiator() ? parameters.rtr() : null;
    }

    /** Has a Write of no bytes sent before the next message. */
    public void queueEmptyWrite() {
        rtr = rtr == null ? RtrType.WRITE : rtr;
    }

    public boolean hasOutstandingReads() {
        return !reads.isEmpty();
    }

    ReadRequest oldestRead() {
        return reads.oldest();
    }

    boolean isMidMessage() {
        return midMessage;
    }

    /** Whether {@link #frame} has anything to do. */
    public boolean hasWork() {
        if (midMessage || rtr != null) {
            return true;
        }
        if (framed == sends.posted()) {
            return false;
        }
        WorkRequest request = sends.get(framed);
        boolean waitsForReads = request.fenced || (request.opcode == Opcode.READ && reads.isFull());
        return reads.isEmpty() || !waitsForReads;
    }

    boolean isNextLocal() {
        if (midMessage || rtr != null) {
            return false;
        }
        Opcode opcode = sends.get(framed).opcode;
        return opcode == Opcode.GRANT || opcode == Opcode.REVOKE;
    }

    /** Adds one frame, or runs one local request. Returns false if there is no room. */
    boolean frame(TxBuffer out) throws TerminateException {
        if (!out.fits(Fpdu.READ_REQUEST_HEADER)) {
            return false;
        }
        try {
            if (rtr != null && !midMessage) {
                frameRtr(out, rtr);
                rtr = null;
                return true;
            }
            WorkRequest request = sends.get(framed);
            switch (request.opcode) {
                case SEND, WRITE -> {
                    return frameData(out, request);
                }
                case READ -> frameRead(out, request);
                default -> sends.runLocally(framed);
            }
            framed++;
            return true;
        } catch (RegionUnavailable e) {
            throw new TerminateException(
                    TerminateCode.LOCAL_CATASTROPHIC,
                    sends.requestFault(framed, Status.LOC_PROT_ERR, Cause.BAD_LOCAL_BUFFER, e.fact()));
        } catch (Fault e) {
            throw new TerminateException(TerminateCode.LOCAL_CATASTROPHIC, e);
        }
    }

    private boolean frameData(TxBuffer out, WorkRequest request) throws RegionUnavailable {
        boolean tagged = request.opcode == Opcode.WRITE;
        int header = tagged ? Fpdu.TAGGED_HEADER : Fpdu.UNTAGGED_HEADER;
        long offset = midMessage ? source.position() : 0;
        int payload = (int) Math.min(request.length - offset, maxContent - header);
        if (!out.fits(header + payload)) {
            return false;
        }
        if (!midMessage) {
            source.start(request);
            sendMsn += tagged ? 0 : 1;
            midMessage = true;
        }
        boolean last = offset + payload == request.length;
        ByteBuffer bytes = out.bytes();
        if (tagged) {
            Fpdu.putTagged(
                    bytes, out.end(), Fpdu.WRITE, last, request.remoteKey, request.remoteAddress + offset, payload);
        } else {
            int opcode = Fpdu.sendOpcode(request.solicited, request.invalidates);
            int stag = request.invalidates ? request.remoteKey : 0;
            Fpdu.putUntagged(bytes, out.end(), opcode, last, stag, sendMsn, offset, payload);
        }
        out.putPayload(out.end() + header, source, payload, crc, framed);
        seal(out, header + payload);
        counters.add(Counter.BYTES_SENT, payload);
        if (last) {
            counters.increment(tagged ? Counter.WRITES_SENT : Counter.SENDS_SENT);
            midMessage = false;
            framed++;
        }
        return true;
    }

    private void frameRead(TxBuffer out, WorkRequest request) throws Fault, RegionUnavailable {
        if (reads.depth() == 0) {
            throw sends.requestFault(
                    framed, Status.LOC_QP_OP_ERR, Cause.MALFORMED_WORK_REQUEST, "The outbound read depth is 0.");
        }
        ReadRequest read = addRead(framed, request.length, request.remoteKey, request.remoteAddress);
        // The response is matched to the request and scattered over its list, so the first entry stands for all.
        if (request.entries > 0) {
            read.setSink(request.region(0).remoteKey(), request.region(0).remoteAddress() + request.offset(0));
        }
        read.write(out.bytes(), out.end());
        seal(out, Fpdu.READ_REQUEST_HEADER);
        counters.increment(Counter.READS_SENT);
    }

    private void frameRtr(TxBuffer out, RtrType kind) throws RegionUnavailable {
        ByteBuffer bytes = out.bytes();
        switch (kind) {
            case WRITE -> Fpdu.putTagged(bytes, out.end(), Fpdu.WRITE, true, Fpdu.ANY_STAG, 0, 0);
            case READ -> addRead(RTR_READ, 0, Fpdu.ANY_STAG, 0).write(bytes, out.end());
            case SEND -> Fpdu.putUntagged(bytes, out.end(), Fpdu.SEND, true, 0, ++sendMsn, 0, 0);
        }
        seal(out, Fpdu.contentBytes(bytes, out.end()));
    }

    private ReadRequest addRead(long number, long size, int sourceStag, long sourceOffset) {
        ReadRequest read = reads.add();
        read.set(number, ++readMsn, size, sourceStag, sourceOffset);
        return read;
    }

    private void seal(TxBuffer out, int contentBytes) throws RegionUnavailable {
        out.seal(contentBytes, crc);
        counters.increment(Counter.FRAMES_SENT);
    }

    /** Everything that has been framed has left. */
    void onSent() {
        sent = framed;
        complete();
    }

    /** The oldest Read has all its data. */
    void onReadAnswered() {
        delivered = reads.oldest().number() + 1;

        reads.removeOldest();
        complete();
    }

    private void complete() {
        sends.completeBefore(
                reads.isEmpty() ? sent : Math.min(sent, reads.oldest().number()));
    }

    public void onPeerHeard() {
        begunWhenLastHeard = begun();
    }

    /** The number of the first request of which nothing has been framed. */
    long begun() {
        return midMessage ? framed + 1 : framed;
    }

    long begunWhenLastHeard() {
        return begunWhenLastHeard;
    }

    public long delivered() {
        return delivered;
    }

    int lastSendMsn() {
        return sendMsn;
    }

    int lastReadMsn() {
        return readMsn;
    }

    int maxTaggedPayload() {
        return maxContent - Fpdu.TAGGED_HEADER;
    }
}
