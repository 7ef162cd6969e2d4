package dev.verbena.ibverbs.cm;

import static java.util.Objects.requireNonNull;

import dev.verbena.ibverbs.event.EventHandler;
import dev.verbena.ibverbs.event.EventThread;
import dev.verbena.ibverbs.event.RdmaCmEvent;
import dev.verbena.ibverbs.ffi.RdmaCma;
import dev.verbena.ibverbs.ffi.Sockaddr;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.spi.ConnectionParameters;
import dev.verbena.verbs.spi.ConnectionRequestHandle;
import dev.verbena.verbs.spi.QueuePairHandle;
import dev.verbena.verbs.support.Addresses;
import dev.verbena.verbs.support.Timeouts;
import dev.verbena.verbs.support.Uninterruptibly;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/** A connection request that waits to be accepted or rejected. It is guarded by its listener's lock. */
public final class RdmaCmConnectRequest implements ConnectionRequestHandle, EventHandler {
    private final RdmaCmListener listener;
    private final EventThread eventThread;
    private final ConnectionParameters client;
    private final long timeout;
    private @Nullable RdmaCmId id;
    private @Nullable Failure dropped;

    /** After an accept, gets the events that the event thread had already addressed to this request. */
    private @Nullable EventHandler successor;

    RdmaCmConnectRequest(RdmaCmListener listener, EventThread eventThread, long timeout, RdmaCmEvent event) {
        this.listener = listener;
        this.eventThread = eventThread;
        client = new ConnectionParameters(
                Sockaddr.read(RdmaCma.Id.SRC_ADDR.addressIn(event.id())),
                Sockaddr.read(RdmaCma.Id.DST_ADDR.addressIn(event.id())),
                event.privateData(),
                event.outboundReadDepth(),
                event.inboundReadDepth());
        this.timeout = timeout;
        // This comes last, so that the id is still the listener's to destroy if the constructor throws.
        id = RdmaCmId.adopt(eventThread, event.id(), this);
    }

    void startDeadline() {
        eventThread.setDeadline(this, timeout);
    }

    @Override
    public ConnectionParameters peer() {
        return client;
    }

    /** Any event for a request that is still unanswered means that the client has gone. */
    @Override
    public void onCmEvent(RdmaCmEvent event) {
        try (var _ = listener.hold()) {
            RdmaCmId gone = takeId();
            if (gone != null) {
                gone.destroy();
                drop(Failure.of(
                        Cause.DISCONNECTED, summary(), "It hung up before its request was answered.", event.fact()));
            } else if (successor != null) {
                successor.onCmEvent(event);
            }
        }
    }

    @Override
    public void onDeadline() {
        try (var _ = listener.hold()) {
            if (id != null) {
                rejectAndDrop(
                        Cause.TIMED_OUT, "The listener's program did not answer within " + Timeouts.describe(timeout));
            }
        }
    }

    @Override
    public void onFailure(Failure failure) {
        try (var _ = listener.hold()) {
            if (id != null) {
                rejectAndDrop(failure.cause(), "The listener's device failed");
            } else if (successor != null) {
                successor.onFailure(failure);
            }
        }
    }

    /** Rejects the request on the application's behalf, and tells it so by an event. */
    void rejectAndDrop(Cause cause, String reason) {
        reject(reason.getBytes(StandardCharsets.US_ASCII));
        drop(Failure.of(cause, summary(), reason + "."));
    }

    private void drop(Failure failure) {
        dropped = failure;
        listener.onDropped(failure);
    }

    private String summary() {
        return "The call from " + Addresses.format(client.address()) + " failed";
    }

    /** Marks the request as answered and returns its id, or returns null if it was answered before. */
    private @Nullable RdmaCmId takeId() {
        RdmaCmId taken = id;
        if (taken != null) {
            id = null;
            eventThread.cancelDeadline(this);
            listener.onAnswered(this);
        }
        return taken;
    }

    @Override
    public void reject(byte[] privateData) {
        try (var _ = listener.hold()) {
            RdmaCmId taken = takeId();
            if (taken != null) {
                taken.reject(privateData);
                taken.destroy();
            }
        }
    }

    @Override
    public void accept(QueuePairHandle handle, byte[] privateData) throws RdmaException {
        ConnectableQueuePair queuePair = (ConnectableQueuePair) handle;
        RdmaCmConnection connection = queuePair.connection();
        try (var _ = listener.hold()) {
            RdmaCmId taken = takeId();
            if (taken != null) {
                if (connection.accept(taken, client, privateData)) {
                    successor = connection;
                } else {
                    taken.destroy();
                }
            } else {
                connection.failAccept(client, () -> requireNonNull(dropped));
            }
        }
        // This waits for the client's RTU. The handshake timeout ends it, and an interrupt is kept for later.
        Uninterruptibly.await(
                () -> queuePair.state() == QueuePair.State.INIT || queuePair.state() == QueuePair.State.CONNECTING,
                () -> {
                    // It is still in INIT if it had begun to fail before the accept.
                    queuePair.awaitLeaving(QueuePair.State.INIT, timeout);
                    queuePair.awaitLeaving(QueuePair.State.CONNECTING, timeout);
                });
        Failure failure = queuePair.failure();
        if (failure != null && queuePair.peer().localAddress() == null) {
            throw failure.toException();
        }
    }
}
