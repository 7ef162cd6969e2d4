package dev.verbena.soft.iwarp.rdmap;

import dev.verbena.soft.engine.ReceiveQueue;
import dev.verbena.soft.engine.SoftQueuePair;
import dev.verbena.soft.engine.TransportFaults;
import dev.verbena.soft.iwarp.ddp.Fpdu;
import dev.verbena.soft.iwarp.ddp.SegmentSink;
import dev.verbena.soft.iwarp.ddp.TerminateException;
import dev.verbena.soft.iwarp.ddp.TerminateMessage;
import dev.verbena.soft.iwarp.mpa.MpaParameters;
import dev.verbena.soft.iwarp.mpa.RtrType;
import dev.verbena.soft.loop.Counter;
import dev.verbena.soft.loop.Counters;
import dev.verbena.soft.memory.AccessViolation;
import dev.verbena.soft.memory.RegionUnavailable;
import dev.verbena.soft.memory.SgeCursor;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Status;
import dev.verbena.verbs.queue.Fault;
import dev.verbena.verbs.spi.AccessFlags;
import dev.verbena.verbs.spi.Completion;
import dev.verbena.verbs.spi.WorkRequest;
import dev.verbena.verbs.support.Failures;
import dev.verbena.verbs.support.TerminateCode;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;

/**
 * DDP and RDMAP for incoming frames (RFC 5041 §7.1, RFC 5040 §7.2). A frame is begun, which checks its header; then
 * its payload is placed, at once or bit by bit; then it is ended.
 */
public final class RdmapReceiver implements SegmentSink {
    private final SoftQueuePair queuePair;
    private final ReceiveQueue receives;
    private final Counters counters;
    private final IwarpFaults faults;
    private final RdmapRequester requester;
    private final RdmapResponder responder;
    private final WorkRequest writeRange = new WorkRequest(1, 0);

    // One for each kind of message, since a peer may interleave the kinds.
    private final SgeCursor writeSink = new SgeCursor();
    private final SgeCursor readSink = new SgeCursor();
    private final SgeCursor sendSink = new SgeCursor();

    private int nextSendMsn = 1;
    private int nextReadMsn = 1;
    private boolean awaitsRtrSend;
    private boolean awaitsFirstFrame;

    // The frame under way.
    private int opcode;
    private boolean last;
    private int stag;
    private long taggedOffset;
    private int payload;

    public RdmapReceiver(
            SoftQueuePair queuePair,
            IwarpFaults faults,
            RdmapRequester requester,
            RdmapResponder responder,
            MpaParameters parameters) {
        this.queuePair = queuePair;
        this.faults = faults;
        this.requester = requester;
        receives = queuePair.receives();
        counters = queuePair.counters();
        this.responder = responder;
        awaitsFirstFrame = !parameters.initiator();
        awaitsRtrSend = !parameters.initiator() && parameters.rtr() == RtrType.SEND;
    }

    @Override
    public int begin(ByteBuffer bytes, int at, int contentBytes) throws TerminateException, Fault {
        if (contentBytes < Fpdu.TAGGED_HEADER || contentBytes < Fpdu.headerBytes(bytes, at)) {
            throw faults.protocolError(
                    TerminateCode.OPERATION_UNSPECIFIED,
                    "A frame's length is " + (contentBytes - Fpdu.LENGTH_BYTES) + ", too short for a DDP header.");
        }
        boolean tagged = Fpdu.isTagged(bytes, at);
        opcode = Fpdu.opcode(bytes, at);
        if (Fpdu.ddpVersion(bytes, at) != Fpdu.VERSION
                || Fpdu.rdmapVersion(bytes, at) != Fpdu.VERSION
                || opcode > Fpdu.TERMINATE
                || tagged != (opcode == Fpdu.WRITE || opcode == Fpdu.READ_RESPONSE)) {
            throw badControl(bytes, at);
        }
        last = Fpdu.isLast(bytes, at);
        stag = Fpdu.stag(bytes, at);
        payload = contentBytes - Fpdu.headerBytes(bytes, at);
        if (!tagged) {
            return beginUntagged(bytes, at);
        }
        taggedOffset = Fpdu.taggedOffset(bytes, at);
        if (opcode == Fpdu.WRITE) {
            resolveWrite(payload);
        } else {
            beginReadResponse();
        }
        return payload;
    }

    private TerminateException badControl(ByteBuffer bytes, int at) {
        boolean tagged = Fpdu.isTagged(bytes, at);
        if (Fpdu.ddpVersion(bytes, at) != Fpdu.VERSION) {
            return faults.protocolError(
                    tagged ? TerminateCode.TAGGED_DDP_VERSION : TerminateCode.UNTAGGED_DDP_VERSION,
                    "A frame has DDP version " + Fpdu.ddpVersion(bytes, at) + ", not 1.");
        }
        if (Fpdu.rdmapVersion(bytes, at) != Fpdu.VERSION) {
            return faults.protocolError(
                    TerminateCode.RDMAP_VERSION,
                    "A frame has RDMAP version " + Fpdu.rdmapVersion(bytes, at) + ", not 1.");
        }
        return faults.protocolError(
                TerminateCode.UNEXPECTED_OPCODE,
                (tagged ? "A tagged" : "An untagged") + " frame has opcode " + opcode
                        + ", which is not supported there.");
    }

    /** Checks the last bytes of a Write's frame. A Write of no bytes names no memory (RFC 5041 §5.2). */
    private void resolveWrite(int left) throws TerminateException {
        if (left > 0) {
            try {
                queuePair
                        .remoteAccess()
                        .resolve(stag, taggedOffset + payload - left, left, AccessFlags.REMOTE_WRITE, writeRange);
            } catch (AccessViolation e) {
                throw faults.refusedWrite(e, payload, taggedOffset, stag);
            }
            writeSink.start(writeRange);
        }
    }

    private void beginReadResponse() throws TerminateException {
        if (!requester.hasOutstandingReads()) {
            throw faults.protocolError(TerminateCode.UNEXPECTED_OPCODE, "A Read response came with no Read in flight.");
        }
        ReadRequest read = requester.oldestRead();
        long left = read.size() - read.answered();
        boolean rightKey = payload == 0 || stag == read.sinkStag();
        boolean rightPlace = payload == 0 || taggedOffset == read.sinkOffset() + read.answered();
        if (!rightKey || !rightPlace || payload > left || (last && payload < left)) {
            String fact = "The response to a Read has " + Failures.range(payload, taggedOffset, stag)
                    + (last ? " as its last" : "") + ", where "
                    + Failures.range(left, read.sinkOffset() + read.answered(), read.sinkStag())
                    + " were due.";
            TerminateCode code = rightKey ? TerminateCode.TAGGED_BOUNDS : TerminateCode.TAGGED_INVALID_STAG;
            throw read.number() == RdmapRequester.RTR_READ
                    ? faults.protocolError(code, fact)
                    : new TerminateException(
                            code,
                            queuePair
                                    .sends()
                                    .requestFault(read.number(), Status.BAD_RESP_ERR, Cause.PROTOCOL_VIOLATION, fact));
        }
        if (read.answered() == 0 && payload > 0) {
            readSink.start(queuePair.sends().get(read.number()));
        }
    }

    private int beginUntagged(ByteBuffer bytes, int at) throws TerminateException, Fault {
        if (Fpdu.queue(bytes, at) != Fpdu.queueOf(opcode)) {
            throw faults.protocolError(
                    TerminateCode.INVALID_QUEUE,
                    "A frame with opcode " + opcode + " came on queue "
                            + Integer.toUnsignedString(Fpdu.queue(bytes, at)) + ".");
        }
        if (opcode == Fpdu.TERMINATE) {
            throw terminated(bytes, at);
        }
        if (opcode == Fpdu.READ_REQUEST) {
            checkOrder(bytes, at, "Read request", nextReadMsn, 0);
            takeReadRequest(bytes, at);
            return 0;
        }
        checkOrder(bytes, at, "Send", nextSendMsn, receives.isMidMessage() ? sendSink.position() : 0);
        awaitsRtrSend &= payload == 0 && last;
        if (!awaitsRtrSend) {
            beginSend();
        }
        return payload;
    }

    private void checkOrder(ByteBuffer bytes, int at, String kind, int msn, long offset) throws TerminateException {
        if (Fpdu.msn(bytes, at) != msn) {
            throw faults.protocolError(
                    TerminateCode.INVALID_SEQUENCE,
                    "A " + kind + " has sequence number " + Integer.toUnsignedString(Fpdu.msn(bytes, at)) + ", where "
                            + Integer.toUnsignedString(msn) + " was due.");
        }
        if (Fpdu.messageOffset(bytes, at) != offset) {
            throw faults.protocolError(
                    TerminateCode.INVALID_OFFSET,
                    "A frame of a " + kind + " has offset " + Fpdu.messageOffset(bytes, at) + ", where " + offset
                            + " was due.");
        }
    }

    private Fault terminated(ByteBuffer bytes, int at) {
        counters.increment(Counter.TERMINATES_RECEIVED);
        if (payload < Integer.BYTES) {
            return Fault.of(
                    Cause.PEER_FAILED,
                    TransportFaults.connectionFailed(queuePair),
                    "The peer sent a Terminate with no reason.");
        }
        return TerminateDecoder.of(
                queuePair, requester, TerminateMessage.read(bytes, at + Fpdu.UNTAGGED_HEADER, payload));
    }

    private void takeReadRequest(ByteBuffer bytes, int at) throws TerminateException {
        if (payload != Fpdu.READ_REQUEST_HEADER - Fpdu.UNTAGGED_HEADER || !last) {
            throw faults.protocolError(
                    TerminateCode.OPERATION_UNSPECIFIED,
                    "A Read request must be one frame with 28 bytes, but this frame has " + payload
                            + (last ? "." : " and is not its last."));
        }
        responder.take(bytes, at, awaitsFirstFrame);
        nextReadMsn++;
        counters.increment(Counter.READS_RECEIVED);
    }

    private void beginSend() throws TerminateException {
        if (!receives.isMidMessage()) {
            if (!receives.begin()) {
                throw faults.noReceive(nextSendMsn);
            }
            sendSink.start(receives.current());
        }
        if (payload > sendSink.remaining()) {
            throw faults.tooLong(sendSink.position() + payload, last, receives.current().length);
        }
    }

    @Override
    public SgeCursor resume(int left) throws TerminateException {
        if (opcode == Fpdu.WRITE) {
            resolveWrite(left);
        }
        return sink();
    }

    @Override
    public SgeCursor sink() {
        return opcode == Fpdu.WRITE ? writeSink : opcode == Fpdu.READ_RESPONSE ? readSink : sendSink;
    }

    @Override
    public TerminateException lost(RegionUnavailable lost) {
        if (opcode == Fpdu.WRITE) {
            return lost.asViolation()
                    .map(violation -> faults.refusedWrite(violation, payload, taggedOffset, stag))
                    .orElseGet(() -> faults.lost("An RDMA write", lost));
        }
        Fault fault = opcode == Fpdu.READ_RESPONSE
                ? queuePair
                        .sends()
                        .requestFault(
                                requester.oldestRead().number(),
                                Status.LOC_PROT_ERR,
                                Cause.BAD_LOCAL_BUFFER,
                                lost.fact())
                : receives.receiveFault(Status.LOC_PROT_ERR, Cause.BAD_LOCAL_BUFFER, lost.fact());
        return new TerminateException(TerminateCode.STREAM_CATASTROPHIC, fault);
    }

    @Override
    public void end() throws TerminateException {
        awaitsFirstFrame = false;
        counters.increment(Counter.FRAMES_RECEIVED);
        if (!Fpdu.isPlaced(opcode)) {
            return;
        }
        counters.add(Counter.BYTES_RECEIVED, payload);
        if (opcode == Fpdu.READ_RESPONSE) {
            requester.oldestRead().advance(payload);
            if (last) {
                requester.onReadAnswered();
            }
        } else if (last && opcode != Fpdu.WRITE) {
            endSend();
        } else if (last && payload > 0) {
            counters.increment(Counter.WRITES_RECEIVED);
            // A thread that watches memory must not see a later Write before this one.
            VarHandle.releaseFence();
        }
    }

    private void endSend() throws TerminateException {
        nextSendMsn++;
        if (awaitsRtrSend) {
            awaitsRtrSend = false;
            return;
        }
        if (Fpdu.invalidates(opcode)) {
            try {
                queuePair.remoteAccess().invalidate(stag);
            } catch (AccessViolation e) {
                throw faults.refusedInvalidation(e, stag);
            }
        }
        counters.increment(Counter.SENDS_RECEIVED);
        Completion completion = receives.complete(sendSink.position());
        if (Fpdu.invalidates(opcode)) {
            completion.setInvalidated(stag);
        }
        receives.publish(Fpdu.isSolicited(opcode));
    }

    @Override
    public TerminateException badCrc(int frameBytes, int sent, int computed) {
        return faults.badCrc(frameBytes, sent, computed);
    }
}
