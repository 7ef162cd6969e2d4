package dev.verbena.sdp.stream;

import static java.util.Objects.requireNonNullElse;

import dev.verbena.sdp.wire.Header;
import dev.verbena.sdp.wire.Hello;
import dev.verbena.sdp.wire.MessageType;
import dev.verbena.sdp.wire.Violation;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Completions;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.support.Recordings;
import dev.verbena.verbs.support.UnexpectedErrors;
import org.jspecify.annotations.Nullable;

/**
 * SDP's rules for one connection: what each completion means, what to send next, and how the connection ends. It never
 * waits, and is used only under its {@link Pump}'s lock.
 */
final class Conversation {
    final Messenger messenger;
    final Inbox inbox;
    final Outbox outbox;
    private final String peer;
    private @Nullable Failure failure;
    private boolean owesDisConnAck;
    private boolean owesSinkCancelAck;
    private boolean owesBufferSize;
    private boolean outputShut;
    private boolean disConnSent;
    private int disConnSequence;
    private boolean delivered;
    private boolean closed;
    private boolean probing;
    private boolean ended;
    private long messagesHeard;

    Conversation(Endpoint endpoint, Hello hello, String peer, Settings settings) {
        messenger = new Messenger(endpoint, hello);
        inbox = new Inbox(messenger, settings.receiveBytes());
        outbox = new Outbox(messenger, settings);
        this.peer = peer;
    }

    void onCompletion(Completions completion) {
        if (ended) {
            return;
        }
        if (completion.opcode() != Opcode.RECEIVE) {
            // A request that fails also flushes the receives, behind any messages that came first.
            if (completion.succeeded()) {
                onDone(completion.id());
            }
        } else if (!completion.succeeded()) {
            onDisconnected(completion.failure().orElseThrow().withFlushed(0));
        } else if (failure == null) {
            try {
                onMessage((int) completion.id(), (int) completion.length());
            } catch (Violation violation) {
                Failure breach = violation.toFailure("The peer at " + peer + " broke the rules of SDP");
                Recordings.fault("SDP socket to " + peer, "SOCKET_RESET", breach);
                reset(breach);
            }
        }
    }

    private void onDone(long id) {
        if (id == Messenger.READ) {
            inbox.onFetched();
        } else if (id == Messenger.REVOKE) {
            outbox.onLoanReturned();
        } else if (id == Messenger.PROBE) {
            probing = false;
        } else {
            messenger.onSent(id);
        }
    }

    private void onMessage(int buffer, int length) throws Violation {
        int at = Endpoint.offsetOf(buffer);
        MessageType type = messenger.admit(at, length);
        messagesHeard++;
        // A peer that resets has dropped what it acknowledges.
        delivered |= disConnSent && type != MessageType.ABORT_CONN && messenger.isAcknowledged(disConnSequence);
        switch (type) {
            // A SinkAvail is declined by sending Data, which makes it stale.
            case DATA, SRC_AVAIL, SINK_AVAIL -> {
                inbox.onMessage(type, buffer, length);
                return;
            }
            case DIS_CONN -> {
                inbox.onDisConn();
                owesDisConnAck = true;
            }
            case ABORT_CONN -> end(failure(Cause.DISCONNECTED, "The peer reset it."));
            case SEND_SM -> outbox.onDeclined();
            case RDMA_RD_COMPL -> outbox.onRead(Header.count(messenger.bytes, at));
            case SRC_AVAIL_CANCEL -> inbox.onCancel();
            case MODE_CHANGE -> outbox.onModeChange();
            case SINK_AVAIL_CANCEL -> owesSinkCancelAck = true;
            case CH_RCV_BUF -> owesBufferSize = true;
            case SUSP_COMM ->
                reset(failure(Cause.INCOMPATIBLE_PEER, "The peer asked to move it to another process, by SuspComm."));
            case HELLO, HELLO_ACK, RDMA_WR_COMPL, SINK_CANCEL_ACK, CH_RCV_BUF_ACK, SUSP_COMM_ACK ->
                throw new Violation("It sent a " + type + " that nothing called for.");
        }
        messenger.repost(buffer);
    }

    private void onDisconnected(Failure reason) {
        // The end that closed first disconnects as soon as it has our DisConn, and need not acknowledge it.
        delivered |= failure == null && disConnSent && inbox.isFinished() && reason.cause() == Cause.DISCONNECTED;
        end(reason);
    }

    /** Sends whatever is due and has credit, and ends the connection if its time has come. */
    void advance() {
        if (!ended && failure == null) {
            try {
                inbox.advance();
                outbox.advance();
                sendControl();
            } catch (RdmaException e) {
                reset(e.failure());
            }
        }
        if (ended) {
            return;
        }
        messenger.flush();
        if (failure != null ? messenger.hasSentAll() : delivered && inbox.isFinished()) {
            end(failure(Cause.DISCONNECTED, "Both ends had shut their output."));
        }
    }

    private void sendControl() {
        if (owesSinkCancelAck && messenger.canSendControl()) {
            messenger.send(MessageType.SINK_CANCEL_ACK, 0);
            owesSinkCancelAck = false;
        }
        if (owesBufferSize && messenger.canSendControl()) {
            messenger.sendCount(MessageType.CH_RCV_BUF_ACK, Endpoint.BUFFER_BYTES);
            owesBufferSize = false;
        }
        if (outputShut && !disConnSent && outbox.isEmpty() && messenger.canSendControl()) {
            disConnSequence = messenger.send(MessageType.DIS_CONN, 0);
            disConnSent = true;
            owesDisConnAck = false;
        }
        if (closed && disConnSent && inbox.hasDiscardedAny() && messenger.canSendControl()) {
            reset(failure(Cause.CLOSED, "This side closed it without reading all that the peer sent."));
            return;
        }
        // Tells the peer that all it wrote has arrived. If both halves are done, disconnecting does that.
        if (owesDisConnAck && !delivered && messenger.canSendControl()) {
            messenger.sendUpdate();
            owesDisConnAck = false;
        }
        messenger.sendUpdateIfDue();
    }

    /** As in OFED, a Write of no bytes: it needs no credit, and a device that gets no answer fails the queue pair. */
    void probe() {
        // A Read is probe enough, and Linux's rxe fails on one that is repeated after a Write of no bytes.
        if (!probing && !ended && !inbox.isFetching()) {
            messenger.batch.write(Messenger.PROBE, 0, 0);
            probing = true;
        }
    }

    void shutOutput() {
        outputShut = true;
    }

    void close() {
        closed = true;
        outputShut = true;
        if (!ended) {
            inbox.discard();
        }
    }

    /** Sends AbortConn, and ends once that has gone. Without credit, disconnecting says the same. */
    void reset(Failure reason) {
        if (ended || failure != null) {
            return;
        }
        failure = reason;
        if (messenger.canSendControl()) {
            messenger.send(MessageType.ABORT_CONN, 0);
        } else {
            end(reason);
        }
    }

    /** Takes all memory out of the device's reach. What has come can still be read. */
    void end(Failure reason) {
        if (ended) {
            return;
        }
        ended = true;
        failure = requireNonNullElse(failure, reason);
        messenger.endpoint.queuePair().close();
        inbox.onEnded();
        outbox.onLoanReturned();
    }

    Failure failure(Cause cause, String fact) {
        return Failure.of(cause, "The connection to " + peer + " ended", fact);
    }

    Failure failure(Throwable unexpected) {
        return UnexpectedErrors.toFailure(
                "The connection to " + peer + " ended", unexpected, messenger.endpoint.queuePair());
    }

    /** Why nothing more can be sent or will come, if that is so. */
    @Nullable
    Failure failure() {
        return failure;
    }

    boolean isOutputShut() {
        return outputShut;
    }

    /** Whether the peer's SDP has our DisConn, and so all that was written. */
    boolean isDelivered() {
        return delivered;
    }

    /** Whether data, a DisConn or an AbortConn still needs someone to poll. */
    boolean hasUndelivered() {
        return !outbox.isEmpty() || (outputShut && !delivered) || failure != null;
    }

    boolean isClosed() {
        return closed;
    }

    boolean hasEnded() {
        return ended;
    }

    long messagesHeard() {
        return messagesHeard;
    }
}
