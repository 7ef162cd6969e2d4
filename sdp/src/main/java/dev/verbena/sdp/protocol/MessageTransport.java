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
import dev.verbena.verbs.ReceiveBatch;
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

    /** A completion can wake a thread, so most Sends are unsignalled. */
    private static final int SIGNAL_EVERY = SocketResources.SENDS / 2;

    private final MemoryRegion buffers;
    private final ByteBuffer bytes;
    private final SendBatch batch;
    private final ReceiveBatch receives;
    private final SdpCredits credits;
    private final int messageBytes;
    private int posted = SocketResources.RECEIVES;
    private long sends;
    private long sendsDone;

    MessageTransport(SocketResources resources, Hello peer) {
        buffers = resources.buffers();
        bytes = buffers.memory().asByteBuffer();
        batch = resources.queuePair().sendBatch(SocketResources.SEND_DEPTH);
        receives = resources.queuePair().receiveBatch(SocketResources.RECEIVES);
        credits = new SdpCredits(SocketResources.RECEIVES, peer.buffers());
        messageBytes = Math.min(SocketResources.BUFFER_BYTES, peer.bufferBytes());
    }

    /** The memory of all the private buffers. */
    ByteBuffer bytes() {
        return bytes;
    }

    /** Checks the BSDH of a received message. The caller must {@link #repost} its buffer later. */
    MessageType checkReceived(int at, int length) throws SdpViolation {
        posted--;
        MessageType type = Bsdh.check(bytes, at, length);
        credits.onReceive(
                Bsdh.sequence(bytes, at),
                Bsdh.acknowledged(bytes, at),
                Bsdh.buffers(bytes, at),
                type == MessageType.DATA && length == Bsdh.BYTES);
        return type;
    }

    void repost(int buffer) {
        receives.receive(buffer).into(buffers, SocketResources.offsetOf(buffer), SocketResources.BUFFER_BYTES);
        posted++;
    }

    boolean canSendData() {
        return hasSendBuffer() && credits.allowData();
    }

    boolean canSendControl() {
        return hasSendBuffer() && credits.allowControl();
    }

    private boolean hasSendBuffer() {
        return sends - sendsDone < SocketResources.SENDS;
    }

    /** The offset in {@link #bytes} at which to build the next message. */
    int nextMessage() {
        return SocketResources.offsetOf(SocketResources.RECEIVES + (int) (sends % SocketResources.SENDS));
    }

    /** The bytes of the stream that one message can carry. */
    int payloadRoom(MessageType type) {
        return messageBytes - type.headerBytes();
    }

    /** Puts the base header on the next message, adds it to the batch, and returns its MSeq. */
    int send(MessageType type, int payloadBytes) {
        int at = nextMessage();
        int length = type.headerBytes() + payloadBytes;
        int sequence = credits.onSend(posted);
        Bsdh.put(bytes, at, type, posted, length, sequence, credits.received());
        batch.send(++sends).from(buffers, at, length);
        if (type == MessageType.DATA && sends % SIGNAL_EVERY != 0) {
            batch.unsignalled();
        }
        return sequence;
    }

    /** Sends a message whose extended header is one 32-bit length. */
    void sendCount(MessageType type, long count) {
        Bsdh.putCount(bytes, nextMessage(), count);
        send(type, 0);
    }

    void sendCreditUpdate() {
        send(MessageType.DATA, 0);
    }

    void sendCreditUpdateIfDue() {
        if (hasSendBuffer() && credits.isUpdateDue(posted)) {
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
        batch.write(PROBE, 0, 0);
    }

    /** Posts both batches. The receives go first, because the messages advertise them as credits. */
    void flush() {
        if ((receives.size() > 0 && !receives.post()) || (batch.size() > 0 && !batch.post())) {
            throw new IllegalStateException("A queue is full, though it was made for all that a socket posts");
        }
    }

    void onSent(long id) {
        sendsDone = id;
    }

    /** Whether every Send has completed. Use it only after a control message, since Data may be unsignalled. */
    boolean hasSentAll() {
        return sendsDone == sends;
    }

    boolean isAcknowledged(int sequence) {
        return credits.isAcknowledged(sequence);
    }
}
