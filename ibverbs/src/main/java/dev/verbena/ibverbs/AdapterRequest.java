package dev.verbena.ibverbs;

import static java.util.Objects.requireNonNull;

import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.spi.Peer;
import dev.verbena.verbs.spi.QueuePairHandle;
import dev.verbena.verbs.spi.RequestHandle;
import dev.verbena.verbs.support.Addresses;
import dev.verbena.verbs.support.Timeouts;
import dev.verbena.verbs.support.Uninterruptibly;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/** A caller that waits for an answer, under its listener's lock. */
final class AdapterRequest implements RequestHandle, EventLoop.Owner {
    private final AdapterListener listener;
    private final EventLoop loop;
    private final Peer caller;
    private final long timeout;
    private @Nullable CmId id;
    private @Nullable Failure dropped;
    private EventLoop.@Nullable Owner successor;

    AdapterRequest(AdapterListener listener, CmEvent event) {
        this.listener = listener;
        loop = listener.device.loop;
        caller = new Peer(
                SocketAddresses.read(Cm.Id.SRC_ADDR.at(event.id())),
                SocketAddresses.read(Cm.Id.DST_ADDR.at(event.id())),
                event.privateData(),
                event.outboundReadDepth(),
                event.inboundReadDepth());
        timeout = Timeouts.nanos(listener.device.options.handshakeTimeout());
        // This comes last, so that the id is still the listener's to destroy if the constructor throws.
        id = CmId.adopt(loop, event.id(), this);
    }

    void startDeadline() {
        loop.setDeadline(this, timeout);
    }

    @Override
    public Peer peer() {
        return caller;
    }

    /** Whatever the RDMA CM says of an unanswered request means that its caller has gone. */
    @Override
    public void onCmEvent(CmEvent event) {
        synchronized (listener) {
            CmId gone = answer();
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
        synchronized (listener) {
            if (id != null) {
                refuse(Cause.TIMED_OUT, "The listener's program did not answer within " + Timeouts.describe(timeout));
            }
        }
    }

    @Override
    public void onFailure(Failure failure) {
        synchronized (listener) {
            if (id != null) {
                refuse(failure.cause(), "The listener's device failed");
            } else if (successor != null) {
                successor.onFailure(failure);
            }
        }
    }

    void refuse(Cause cause, String reason) {
        reject(reason.getBytes(StandardCharsets.US_ASCII));
        drop(Failure.of(cause, summary(), reason + "."));
    }

    private void drop(Failure failure) {
        dropped = failure;
        listener.onDropped(failure);
    }

    private String summary() {
        return "The call from " + Addresses.format(caller.address()) + " failed";
    }

    /** Gives up the id, if that has not been done. */
    private @Nullable CmId answer() {
        CmId taken = id;
        if (taken != null) {
            id = null;
            loop.cancelDeadline(this);
            listener.onAnswered(this);
        }
        return taken;
    }

    @Override
    public void reject(byte[] privateData) {
        synchronized (listener) {
            CmId taken = answer();
            if (taken != null) {
                taken.reject(privateData);
                taken.destroy();
            }
        }
    }

    @Override
    public void accept(QueuePairHandle handle, byte[] privateData) throws RdmaException {
        AdapterQueuePair queuePair = (AdapterQueuePair) handle;
        synchronized (listener) {
            synchronized (queuePair.group) {
                CmId taken = answer();
                if (taken != null) {
                    successor = queuePair.accept(taken, caller, privateData);
                } else if (queuePair.failure() == null) {
                    queuePair.connecting(requireNonNull(caller.address()));
                    queuePair.fail(requireNonNull(dropped));
                }
            }
        }
        Uninterruptibly.await(
                () -> queuePair.state() == QueuePair.State.CONNECTING,
                () -> queuePair.awaitLeaving(QueuePair.State.CONNECTING, timeout));
        Failure failure = queuePair.failure();
        if (failure != null && queuePair.peer().localAddress() == null) {
            throw failure.toException();
        }
    }
}
