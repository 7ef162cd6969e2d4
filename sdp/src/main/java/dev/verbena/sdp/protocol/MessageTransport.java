package dev.verbena.sdp.protocol;

import dev.verbena.sdp.wire.Bsdh;
import dev.verbena.sdp.wire.Hello;
import dev.verbena.sdp.wire.MessageType;
import dev.verbena.sdp.wire.SdpCredits;
import dev.verbena.sdp.wire.SdpViolation;
import dev.verbena.verbs.Access;
import dev.verbena.verbs.Grant;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.SendBatch;
import java.nio.ByteBuffer;

/**
 * Sends and receives SDP messages in the private buffers, and keeps their sequence numbers and credits. Sends and other
 * work requests are batched until {@link #flush}.
 */
final class MessageTransport {
    // A work request's id is one of these constants or, for a Send, the count of Sends so far.
    static final long READ = -1;
    private static final long GRANT = -2;
    static final long REVOKE = -3;
    static final long PROBE = -4;

    /** A responder does not check the key of a zero-length Write, but some adapters are said to refuse 0. */
    private static final int ANY_KEY = 1;

    private final SendBuffers sends;
    private final ReceiveBuffers receives;
    private final PeerBufferSize peerSize;
    private final SendBatch batch;
    private final SdpCredits credits;

    MessageTransport(SocketResources resources, Hello peer) {
        sends = resources.sendBuffers;
        receives = resources.receiveBuffers;
        peerSize = new PeerBufferSize(peer);
        batch = resources.queuePair().sendBatch(SocketResources.SEND_DEPTH);
        credits = new SdpCredits(SocketResources.RECEIVES, peer.buffers());
    }

    /** The memory in which to build the next message. */
    ByteBuffer bytes() {
        return sends.bytes();
    }

    /** Checks the BSDH of a received message. The caller must repost its buffer later. */
    MessageType checkReceived(int buffer, int length) throws SdpViolation {
        receives.onReceived();
        ByteBuffer bytes = receives.bytesOf(buffer);
        int at = receives.offsetOf(buffer);
        MessageType type = Bsdh.check(bytes, at, length);
        credits.onReceive(
                Bsdh.sequence(bytes, at),
                Bsdh.acknowledged(bytes, at),
                Bsdh.buffers(bytes, at),
                type == MessageType.DATA && length == Bsdh.BYTES);
        return type;
    }

    boolean canSendData() {
        return sends.hasFree() && credits.allowData();
    }

    boolean canSendControl() {
        return sends.hasFree() && credits.allowControl();
    }

    /** The offset in {@link #bytes} at which to build the next message. */
    int nextMessage() {
        return sends.nextOffset();
    }

    /** The bytes of the stream that one message can carry. */
    int payloadRoom(MessageType type) {
        return Math.min(sends.bufferBytes(), peerSize.bytes()) - type.headerBytes();
    }

    /** Enlarges our buffers and asks the peer to enlarge its own, if this much payload does not fit one message. */
    void growFor(int payloadBytes) {
        if (payloadBytes > payloadRoom(MessageType.DATA)) {
            int wanted = BufferSet.sizeFor(payloadBytes);
            peerSize.grow(wanted);
            sends.resize(Math.max(sends.bufferBytes(), Math.min(wanted, peerSize.bytes())));
        }
    }

    long allocatedBytes() {
        return sends.allocatedBytes() + receives.allocatedBytes();
    }

    boolean hasLargeBuffers() {
        return sends.canShrink() || peerSize.canShrink();
    }

    /** Gives back the memory that {@link #growFor} took at both ends. */
    void shrink() {
        sends.shrink();
        peerSize.shrink();
        if (sends.hasPrevious() && canSendData()) {
            // Its completion shows that the unsignalled Sends before it have finished with the old buffers.
            sendCreditUpdate();
        }
    }

    void onChRcvBufAck(long bytes) throws SdpViolation {
        peerSize.onAck(bytes);
    }

    /** Sends the messages that change the size of either end's receive buffers. */
    void sendResizeMessages() {
        if (receives.advanceResize() && canSendControl()) {
            sendCount(MessageType.CH_RCV_BUF_ACK, receives.bufferBytes());
            receives.onAckSent();
        }
        if (peerSize.isRequestDue() && canSendControl()) {
            sendCount(MessageType.CH_RCV_BUF, peerSize.takeRequest());
        }
        while (canSendData() && peerSize.takeFiller()) {
            sendCreditUpdate();
        }
    }

    /** Puts the base header on the next message, adds it to the batch, and returns its MSeq. */
    int send(MessageType type, int payloadBytes) {
        int at = nextMessage();
        int length = type.headerBytes() + payloadBytes;
        int sequence = credits.onSend(receives.posted());
        Bsdh.put(bytes(), at, type, receives.posted(), length, sequence, credits.received());
        long send = sends.take();
        batch.send(send).from(sends.region(), at, length);
        if (type == MessageType.DATA && !sends.needsSignal(send)) {
            batch.unsignalled();
        }
        return sequence;
    }

    /** Sends a message whose extended header is one 32-bit length. */
    void sendCount(MessageType type, long count) {
        Bsdh.putCount(bytes(), nextMessage(), count);
        send(type, 0);
    }

    void sendCreditUpdate() {
        send(MessageType.DATA, 0);
    }

    void sendCreditUpdateIfDue() {
        if (sends.hasFree() && credits.isUpdateDue(receives.posted())) {
            sendCreditUpdate();
        }
    }

    void addRead(long address, int key, MemoryRegion into, long offset, int length) {
        batch.read(READ, address, key).into(into, offset, length);
    }

    void addGrant(Grant grant, MemoryRegion region, long offset, int length) throws RdmaException {
        batch.grant(GRANT, grant, region, offset, length, Access.REMOTE_READ).unsignalled();
    }

    void addRevoke(Grant grant) {
        batch.revoke(REVOKE, grant);
    }

    void addProbe() {
        batch.write(PROBE, 0, ANY_KEY);
    }

    /** Posts both batches. The receives go first, because the messages advertise them as credits. */
    void flush() {
        receives.flush();
        if (batch.size() > 0 && !batch.post()) {
            throw new IllegalStateException("The send queue is full, though it was made for all that a socket posts");
        }
    }

    void onSent(long id) {
        sends.onSent(id);
    }

    /** Whether every Send has completed. Use it only after a control message, since Data may be unsignalled. */
    boolean hasSentAll() {
        return sends.hasSentAll();
    }

    boolean isAcknowledged(int sequence) {
        return credits.isAcknowledged(sequence);
    }
}
