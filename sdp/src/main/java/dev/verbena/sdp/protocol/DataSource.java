package dev.verbena.sdp.protocol;

import static java.util.Objects.requireNonNull;

import dev.verbena.sdp.wire.Bsdh;
import dev.verbena.sdp.wire.MessageType;
import dev.verbena.sdp.wire.SdpViolation;
import dev.verbena.verbs.Access;
import dev.verbena.verbs.Grant;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.RemoteRegion;
import org.jspecify.annotations.Nullable;

/**
 * The sending half of a connection, which SDP calls the Data Source. A small write is sent as Data (Bcopy) at once if
 * there is a credit. Other writes wait in the socket's send buffer (the ring), from which long runs are advertised by
 * SrcAvail. A registered user buffer can be advertised directly, with no copy (Read Zcopy).
 */
public final class DataSource {
    private static final int MAX_ZCOPY_BYTES = 4 << 20;

    private final MessageTransport messages;
    private final QueuePair queuePair;
    private final SocketBuffer ring;
    private final LocalSrcAvail srcAvail;
    private @Nullable Grant grant;
    private @Nullable UserBuffer zcopyBuffer;
    private boolean revoking;
    private boolean srcAvailAllowed;
    private int advertBytes;
    private int declinedBytes;
    private long bytesDrained;

    DataSource(SocketResources resources, MessageTransport messages, StreamSettings settings) {
        queuePair = resources.queuePair();
        this.messages = messages;
        // The whole ring may be readable: it holds only data for this peer, and no other shares the domain.
        ring = new SocketBuffer(resources.domain(), Access.REMOTE_READ, settings.sendBytes());
        srcAvail = new LocalSrcAvail(messages);
        srcAvailAllowed = queuePair.inboundReadDepth() > 0;
        advertBytes = settings.advertBytes();
    }

    void configure(StreamSettings settings) {
        ring.resize(settings.sendBytes());
        advertBytes = settings.advertBytes();
    }

    /** Stops sending SrcAvail. Data messages are valid in every flow control mode. */
    void onModeChange() {
        srcAvailAllowed = false;
    }

    boolean isEmpty() {
        return ring.size() == 0 && zcopyBuffer == null;
    }

    /** Whether a write would go out at once. */
    public boolean canSendNow() {
        return isEmpty() && messages.canSendData();
    }

    /** The total of bytes that have left the ring. */
    long bytesDrained() {
        return bytesDrained;
    }

    private boolean isWorthSrcAvail(int bytes) {
        return srcAvailAllowed && declinedBytes == 0 && bytes >= advertBytes;
    }

    /** Copies part of a write into Data messages or the ring. Returns false if there was no room. */
    public boolean copy(UserBuffer userBuffer) throws RdmaException {
        if (canSendNow() && !isWorthSrcAvail(userBuffer.remaining())) {
            do {
                int length = Math.min(userBuffer.remaining(), messages.payloadRoom(MessageType.DATA));
                userBuffer.moveTo(messages.bytes(), messages.nextMessage() + Bsdh.BYTES, length);
                sendData(length);
            } while (userBuffer.remaining() > 0 && messages.canSendData());
            return true;
        }
        ring.prepare();
        int length = Math.min(userBuffer.remaining(), Math.min(ring.roomAtTail(), maxSrcAvailBytes()));
        userBuffer.moveTo(ring.bytes(), ring.tail(), length);
        ring.added(length);
        return length > 0;
    }

    /** One half of the ring is filled while the peer reads the other. */
    private int maxSrcAvailBytes() {
        return ring.capacity() / 2;
    }

    void advance() {
        srcAvail.advance();
        while (ring.size() > 0 && !srcAvail.isOpen() && messages.canSendData()) {
            int length = Math.min(ring.sizeAtHead(), maxSrcAvailBytes());
            if (isWorthSrcAvail(length)) {
                RemoteRegion remote = ring.region().remote();
                long address = remote.address() + ring.head();
                moveFromRing(srcAvail.inlineAt(), srcAvail.inlineBytes());
                srcAvail.open(length, remote.key(), address);
            } else {
                length = Math.min(length, messages.payloadRoom(MessageType.DATA));
                moveFromRing(messages.nextMessage() + Bsdh.BYTES, length);
                sendData(length);
            }
        }
    }

    private void moveFromRing(int at, int length) {
        messages.bytes().put(at, ring.bytes(), ring.head(), length);
        removeFromRing(length);
    }

    private void removeFromRing(int length) {
        ring.removed(length);
        bytesDrained += length;
    }

    private void sendData(int length) {
        messages.send(MessageType.DATA, length);
        declinedBytes = Math.max(0, declinedBytes - length);
    }

    public boolean canZcopy(UserBuffer userBuffer) {
        return userBuffer.isRegistered() && isWorthSrcAvail(userBuffer.remaining());
    }

    /** Advertises the user buffer itself, under a grant of only those bytes. {@link #canSendNow} must be true. */
    public void startZcopy(UserBuffer userBuffer) throws RdmaException {
        if (grant == null) {
            grant = queuePair.createGrant();
        }
        int length = Math.min(userBuffer.remaining(), MAX_ZCOPY_BYTES);
        messages.addGrant(grant, userBuffer.region(), userBuffer.regionOffset(), length);
        userBuffer.moveTo(messages.bytes(), srcAvail.inlineAt(), srcAvail.inlineBytes());
        srcAvail.open(length, grant.key(), grant.address());
        zcopyBuffer = userBuffer;
    }

    /** Whether the peer can still reach the writer's memory. */
    public boolean isZcopyActive() {
        return zcopyBuffer != null;
    }

    public void cancelZcopy() {
        srcAvail.cancel();
    }

    void onRdmaRdCompl(long count) throws SdpViolation {
        srcAvail.onRdmaRdCompl(count);
        if (zcopyBuffer == null) {
            removeFromRing((int) count);
        } else {
            zcopyBuffer.skip((int) count);
        }
        revokeIfAnswered();
    }

    void onSendSm() {
        declinedBytes += srcAvail.onSendSm();
        revokeIfAnswered();
    }

    private void revokeIfAnswered() {
        if (zcopyBuffer != null && !srcAvail.isOpen() && !revoking) {
            messages.addRevoke(requireNonNull(grant));
            revoking = true;
        }
    }

    /** The grant has been revoked, or the queue pair is closed. */
    void onZcopyEnded() {
        revoking = false;
        zcopyBuffer = null;
    }
}
