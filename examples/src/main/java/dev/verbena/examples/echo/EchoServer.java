package dev.verbena.examples.echo;

import dev.verbena.verbs.Access;
import dev.verbena.verbs.AsyncEvent;
import dev.verbena.verbs.CompletionChannel;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.Completions;
import dev.verbena.verbs.ConnectionRequest;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.ProtectionDomain;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RdmaException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * An echo server that serves all its clients from one thread, with one {@link CompletionChannel} and one completion
 * queue. A client sends a message of up to 4,096 bytes, and waits for the echo before it sends the next.
 */
public final class EchoServer implements AutoCloseable {
    private static final int BUFFER_BYTES = 4096;

    // While one buffer is being echoed, the other is posted for the client's next message.
    private static final int BUFFERS = 2;

    /** The state of one connection. Each buffer has one request outstanding, whose id is the buffer's offset. */
    private static final class Client {
        final MemoryRegion buffers;
        int outstanding = BUFFERS;

        Client(MemoryRegion buffers) {
            this.buffers = buffers;
        }
    }

    private final CompletionChannel channel = CompletionChannel.open();
    private final Completions completions = new Completions(32);
    private final Listener listener;
    private final CompletionQueue queue;
    private final ProtectionDomain domain;
    private final int maxClients;
    private final Consumer<String> log;
    private int clients;
    private volatile boolean stopped;

    /** Listens on a port, or on any free one for 0. The caller remains the owner of the device. */
    public EchoServer(Device device, int port, int maxClients, Consumer<String> log) throws RdmaException {
        this.maxClients = maxClients;
        this.log = log;
        listener = device.listen(port);
        // With room for every request of every client, the queue cannot overrun.
        queue = device.createCompletionQueue(maxClients * BUFFERS);
        domain = device.createDomain();
        channel.register(listener, () -> listener.poll(Duration.ZERO).ifPresent(this::onConnectionRequest));
        channel.register(queue, this::onCompletions);
    }

    public InetSocketAddress address() {
        return listener.address();
    }

    /** Serves clients on the calling thread, until {@link #stop}. */
    public void run() throws RdmaException, InterruptedException {
        while (!stopped) {
            channel.await(ChronoUnit.FOREVER.getDuration());
        }
    }

    /** Makes {@link #run} return. Any thread may call it. */
    public void stop() {
        stopped = true;
        channel.wakeUp();
    }

    private void onConnectionRequest(ConnectionRequest request) {
        // Closing a request that was not accepted rejects it.
        try (request) {
            if (clients < maxClients) {
                accept(request);
            }
        } catch (RdmaException e) {
            log.accept("A client was not accepted: " + e.failure().cause().id());
        }
    }

    private void accept(ConnectionRequest request) throws RdmaException {
        var queuePair = domain.createQueuePair(
                queue, QueuePairOptions.defaults().withSendDepth(BUFFERS).withReceiveDepth(BUFFERS));
        try {
            var client = new Client(domain.allocate(BUFFERS * BUFFER_BYTES, Access.LOCAL_WRITE));
            queuePair.attach(client);
            clients++;
            for (long offset = 0; offset < client.buffers.length(); offset += BUFFER_BYTES) {
                checkPosted(queuePair.postReceive(offset, client.buffers, offset, BUFFER_BYTES));
            }
            request.accept(queuePair, new byte[0]);
        } catch (RdmaException e) {
            queuePair.close();
            throw e;
        }
        channel.register(queuePair, () -> queuePair.pollEvent().ifPresent(event -> onEvent(queuePair, event)));
    }

    private void onEvent(QueuePair queuePair, AsyncEvent event) {
        if (event.kind() == AsyncEvent.Kind.DISCONNECTED) {
            queuePair.close(); // This closes its registration too.
            log.accept("A client has gone: "
                    + queuePair.failure().orElseThrow().cause().id());
        }
    }

    private void onCompletions() throws RdmaException {
        queue.poll(completions);
        while (completions.next()) {
            var queuePair = completions.queuePair();
            var client = (Client) Objects.requireNonNull(queuePair.attachment());
            long offset = completions.id();
            // The queue may still hold successful completions of a queue pair that has been closed.
            if (!completions.succeeded() || queuePair.state() == QueuePair.State.CLOSED) {
                releaseBuffer(client);
            } else if (completions.opcode() == Opcode.RECEIVE) {
                checkPosted(queuePair.postSend(offset, client.buffers, offset, completions.length()));
            } else {
                checkPosted(queuePair.postReceive(offset, client.buffers, offset, BUFFER_BYTES));
            }
        }
    }

    /** A client takes up room in the completion queue until its last completion has been polled. */
    private void releaseBuffer(Client client) {
        if (--client.outstanding == 0) {
            client.buffers.close();
            clients--;
        }
    }

    private static void checkPosted(boolean posted) {
        if (!posted) {
            throw new AssertionError("Each work queue has room for all of its client's buffers");
        }
    }

    /** Disconnects every client. Call it after {@link #run} has returned. */
    @Override
    public void close() {
        channel.close();
        listener.close();
        domain.close(); // This closes the queue pairs and the buffers.
        queue.close();
    }
}
