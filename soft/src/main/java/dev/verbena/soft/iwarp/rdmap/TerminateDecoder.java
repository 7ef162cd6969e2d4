package dev.verbena.soft.iwarp.rdmap;

import dev.verbena.soft.engine.SendQueue;
import dev.verbena.soft.engine.SoftQueuePair;
import dev.verbena.soft.engine.TransportFaults;
import dev.verbena.soft.iwarp.ddp.Fpdu;
import dev.verbena.soft.iwarp.ddp.TerminateMessage;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.Status;
import dev.verbena.verbs.queue.Fault;
import dev.verbena.verbs.spi.WorkRequest;
import dev.verbena.verbs.support.Addresses;
import dev.verbena.verbs.support.Failures;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Turns a peer's Terminate into a fault, and finds the work request that caused it.
 *
 * <p>A Terminate quotes the DDP header of the segment that was refused. A Send is matched by its message sequence
 * number, a Write by its STag and tagged offset, and a Read by its quoted request. A Send or Write completes when it is
 * written to TCP, so it has usually completed by now. It can still be found until its slot in the send queue is reused.
 */
final class TerminateDecoder {
    private static final long NOT_FOUND = -1;

    private final SoftQueuePair queuePair;
    private final SendQueue sends;
    private final RdmapRequester requester;
    private final ByteBuffer header;
    private final List<String> facts = new ArrayList<>();
    private Cause cause;
    private String summary;

    private TerminateDecoder(SoftQueuePair queuePair, RdmapRequester requester, TerminateMessage terminate) {
        this.queuePair = queuePair;
        this.requester = requester;
        sends = queuePair.sends();
        header = ByteBuffer.wrap(terminate.header());
        cause = terminate.code().map(code -> code.cause).orElse(Cause.PEER_FAILED);
        summary = TransportFaults.connectionFailed(queuePair);
    }

    static Fault of(SoftQueuePair queuePair, RdmapRequester requester, TerminateMessage terminate) {
        return new TerminateDecoder(queuePair, requester, terminate).toFault(terminate);
    }

    private Fault toFault(TerminateMessage terminate) {
        int opcode = header.hasRemaining() ? Fpdu.opcode(header, 0) : Fpdu.TERMINATE;
        boolean tagged = header.hasRemaining() && Fpdu.isTagged(header, 0);
        long number = NOT_FOUND;
        if (tagged && opcode == Fpdu.WRITE) {
            number = findWrite();
        } else if (!tagged && opcode == Fpdu.READ_REQUEST) {
            number = findRead(terminate.isFromSiw());
        } else if (!tagged && Fpdu.isSend(opcode)) {
            number = findSend();
        }
        String reason = terminate.code().map(code -> '"' + code.text + '"').orElse("with a code that no RFC lists");
        facts.add("The peer answered %s (Terminate 0x%08x).".formatted(reason, terminate.control()));
        if (cause == Cause.NO_RECEIVE_POSTED && terminate.isFromSiw()) {
            facts.add("It is Linux's siw, which gives the same answer to a message that is too long for its receive.");
        }
        String[] known = facts.toArray(String[]::new);
        if (number != NOT_FOUND) {
            return sends.requestFault(number, status(), cause, known);
        }
        return Fault.of(Failure.of(cause, summary, known).withStatus(status()));
    }

    private Status status() {
        return switch (cause) {
            case BAD_REMOTE_BUFFER -> Status.REM_ACCESS_ERR;
            case NO_RECEIVE_POSTED -> Status.RNR_RETRY_EXC_ERR;
            case MESSAGE_TOO_LONG, PROTOCOL_VIOLATION, MALFORMED_WORK_REQUEST -> Status.REM_INV_REQ_ERR;
            default -> Status.REM_OP_ERR;
        };
    }

    private long findWrite() {
        int key = Fpdu.stag(header, 0);
        long address = Fpdu.taggedOffset(header, 0);
        List<Long> candidates = new ArrayList<>();
        for (long number = Math.max(sends.remembered(), requester.delivered()); number < requester.begun(); number++) {
            if (sentThatFrame(sends.get(number), key, address)) {
                candidates.add(number);
            }
        }
        if (candidates.isEmpty()) {
            summary = "An RDMA write to " + Addresses.format(queuePair.peer().address()) + " failed";
            facts.add("It reached address 0x" + Long.toHexString(address) + " under key " + Failures.key(key) + ".");
            return NOT_FOUND;
        }
        // Prefer a Write that was sent after the peer's last frame arrived. If an earlier one had been refused, the
        // peer would probably have sent the Terminate instead of that frame.
        long number = candidates.stream()
                .filter(candidate -> candidate >= requester.begunWhenLastHeard())
                .findFirst()
                .orElse(candidates.getFirst());
        describeRange(sends.get(number));
        if (candidates.size() > 1) {
            facts.add("It is the likeliest of " + candidates.size() + " Writes that look the same on the wire.");
        }
        return number;
    }

    private boolean sentThatFrame(WorkRequest request, int key, long address) {
        long offset = address - request.remoteAddress;
        if (request.opcode != Opcode.WRITE || request.remoteKey != key || offset < 0 || offset >= request.length) {
            return false;
        }
        long payload = Math.min(request.length - offset, requester.maxTaggedPayload());
        int quoted = Fpdu.contentBytes(header, 0);
        // siw quotes the length of the payload, not of the segment.
        return quoted == payload + Fpdu.TAGGED_HEADER || quoted == payload + Fpdu.LENGTH_BYTES;
    }

    private long findRead(boolean fromSiw) {
        if (cause == Cause.NO_RECEIVE_POSTED) {
            cause = Cause.MALFORMED_WORK_REQUEST;
            facts.add("It went beyond the peer's inbound read depth.");
        }
        // Match the quoted request if there is one, because siw quotes a wrong sequence number.
        long number = header.remaining() == Fpdu.READ_REQUEST_HEADER
                ? findQuotedRead()
                : countBack(Opcode.READ, requester.lastReadMsn());
        if (number != NOT_FOUND) {
            describeRange(sends.get(number));
            return number;
        }
        number = !requester.hasOutstandingReads()
                ? NOT_FOUND
                : requester.oldestRead().number();
        if (fromSiw && number >= 0 && sends.get(number).length == 0) {
            cause = Cause.PEER_FAILED;
            facts.add("It had no bytes. Linux's siw mishandles such a Read if it is still sending when that comes.");
            return number;
        }
        return NOT_FOUND;
    }

    private long findQuotedRead() {
        ReadRequest quoted = new ReadRequest();
        quoted.read(header, 0);
        for (long number = sends.completed(); number < requester.begun(); number++) {
            WorkRequest request = sends.get(number);
            if (request.opcode == Opcode.READ
                    && request.remoteKey == quoted.sourceStag()
                    && request.remoteAddress == quoted.sourceOffset()
                    && request.length == quoted.size()) {
                return number;
            }
        }
        return NOT_FOUND;
    }

    private long findSend() {
        long number = countBack(Opcode.SEND, requester.lastSendMsn());
        if (number == NOT_FOUND) {
            summary = "A Send to " + Addresses.format(queuePair.peer().address()) + " failed";
            return NOT_FOUND;
        }
        WorkRequest request = sends.get(number);
        facts.add("It had " + Failures.bytes(request.length)
                + (request.invalidates ? ", and was to invalidate key " + Failures.key(request.remoteKey) : "") + ".");
        return number;
    }

    private long countBack(Opcode opcode, int lastMsn) {
        int msn = lastMsn;
        for (long number = requester.begun() - 1; number >= sends.remembered(); number--) {
            if (sends.get(number).opcode == opcode && msn-- == Fpdu.msn(header, 0)) {
                return number;
            }
        }
        return NOT_FOUND;
    }

    private void describeRange(WorkRequest request) {
        facts.add("It covered " + Failures.range(request.length, request.remoteAddress, request.remoteKey) + ".");
    }
}
