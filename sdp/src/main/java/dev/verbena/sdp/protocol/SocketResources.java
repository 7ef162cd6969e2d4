package dev.verbena.sdp.protocol;

import dev.verbena.sdp.wire.Hello;
import dev.verbena.verbs.Access;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.ProtectionDomain;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.Retries;
import dev.verbena.verbs.Transport;

/** A socket's queue pair, completion queue, private buffers and protection domain. No other socket shares them. */
public final class SocketResources implements AutoCloseable {
    public static final int RECEIVES = 16;
    static final int SENDS = 8;

    /** Room for a write of 8 KiB, which is a common size, and a whole number of cache lines. */
    static final int BUFFER_BYTES = 8192 + 64;

    /** The Sends, and one each of a Read, a grant, a revocation and a probe. */
    public static final int SEND_DEPTH = SENDS + 4;

    private static final int READ_DEPTH = 2;

    private final ProtectionDomain domain;
    private final CompletionQueue queue;
    private final MemoryRegion buffers;
    private final QueuePair queuePair;

    private SocketResources(ProtectionDomain domain, CompletionQueue queue) throws RdmaException {
        this.domain = domain;
        this.queue = queue;
        buffers = domain.allocate((long) (RECEIVES + SENDS) * BUFFER_BYTES, Access.LOCAL_WRITE);
        queuePair = domain.createQueuePair(
                queue,
                QueuePairOptions.defaults()
                        .withSendDepth(SEND_DEPTH)
                        .withReceiveDepth(RECEIVES)
                        .withReadDepths(READ_DEPTH, READ_DEPTH)
                        .withRetries(Retries.defaults().withNotReady(0)));
        for (int buffer = 0; buffer < RECEIVES; buffer++) {
            if (!queuePair.postReceive(buffer, buffers, offsetOf(buffer), BUFFER_BYTES)) {
                throw new IllegalStateException("A new queue pair has no room for its receives");
            }
        }
    }

    /** Posts every receive, since the peer may send as soon as it has our Hello or HelloAck. */
    public static SocketResources open(Device device, int group) throws RdmaException {
        ProtectionDomain domain = device.createDomain();
        CompletionQueue queue = null;
        try {
            queue = device.createCompletionQueue(RECEIVES + SEND_DEPTH, group);
            return new SocketResources(domain, queue);
        } catch (RdmaException | RuntimeException e) {
            domain.close();
            if (queue != null) {
                queue.close();
            }
            throw e;
        }
    }

    /** The Hello or HelloAck that describes these resources. */
    public static Hello hello(int port) {
        return new Hello(RECEIVES, BUFFER_BYTES, port);
    }

    static int offsetOf(int buffer) {
        return buffer * BUFFER_BYTES;
    }

    public ProtectionDomain domain() {
        return domain;
    }

    public CompletionQueue completionQueue() {
        return queue;
    }

    /** The private buffers: first those for receives, then those for sends. */
    MemoryRegion buffers() {
        return buffers;
    }

    public QueuePair queuePair() {
        return queuePair;
    }

    public boolean isIwarp() {
        return domain.device().info().transport() == Transport.IWARP;
    }

    @Override
    public void close() {
        domain.close();
        queue.close();
    }
}
