package dev.verbena.verbs;

import dev.verbena.verbs.progress.Notifier;
import dev.verbena.verbs.spi.ListenerHandle;
import dev.verbena.verbs.support.Addresses;
import dev.verbena.verbs.support.Timeouts;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;

/**
 * A port that receives connection requests. If it drops a client, because the client sends nothing or speaks another
 * protocol, it raises a {@code CONNECT_ERROR} event. C name: a listening {@code rdma_cm_id}.
 */
public final class Listener implements AutoCloseable {
    /** Opens the provider's side. */
    interface Opener {
        ListenerHandle open(Listener owner) throws RdmaException;
    }

    final Device device;
    final Lifetime lifetime;
    final ResourceEvents events = new ResourceEvents();
    final Notifier notifier = new Notifier();
    private final ListenerHandle handle;

    Listener(Device device, Opener opener) throws RdmaException {
        this.device = device;
        handle = opener.open(this);
        lifetime = new Lifetime(Lifetime.Kind.LISTENER, this::release, device.lifetime);
    }

    /** Where it listens. On a bare service ID, the port is 0. */
    public InetSocketAddress address() {
        return handle.address();
    }

    /**
     * Waits for a connection request, until the listener is closed. C name: {@code rdma_get_request}.
     *
     * @throws RdmaException only once the listener has stopped for good, mostly with {@link Cause#CLOSED}. No client
     *     can cause that.
     */
    public ConnectionRequest take() throws RdmaException, InterruptedException {
        return take(Duration.ofNanos(Timeouts.FOREVER));
    }

    /** Waits for a connection request, and throws with {@link Cause#TIMED_OUT} if none comes in time. */
    public ConnectionRequest take(Duration timeout) throws RdmaException, InterruptedException {
        return poll(timeout)
                .orElseThrow(() -> Failure.of(
                                Cause.TIMED_OUT,
                                "No connection request came to " + Addresses.format(address()) + " within "
                                        + Timeouts.describe(Timeouts.nanos(timeout)))
                        .toException());
    }

    /**
     * Waits for a connection request, and returns nothing if none comes in time. With {@link Duration#ZERO} it never
     * waits.
     */
    public Optional<ConnectionRequest> poll(Duration timeout) throws RdmaException, InterruptedException {
        return Optional.ofNullable(handle.take(Timeouts.nanos(timeout)))
                .map(request -> new ConnectionRequest(device, request));
    }

    /**
     * Takes the oldest event about this listener, if there is one. Each reports a dropped client. The newest 64 are
     * kept, until the listener is closed. {@link Device#pollEvent} has the same events, and taking one here does not
     * take it there.
     */
    public Optional<AsyncEvent> pollEvent() {
        return events.poll();
    }

    /**
     * Asks for the notifier to run at the next connection request. Returns false if one is waiting, or the listener has
     * stopped.
     */
    boolean arm() {
        return handle.arm(notifier);
    }

    /**
     * Frees the port and rejects the connection requests that were not taken. Requests that were taken, and
     * connections, are not affected.
     */
    @Override
    public void close() {
        lifetime.close();
    }

    private void release() {
        handle.close();
        notifier.run();
        events.close();
        device.events.removeEventsOf(this);
    }
}
