package dev.verbena.srp.client.channel;

import dev.verbena.srp.TargetAddress;
import dev.verbena.srp.client.settings.InitiatorSettings;
import dev.verbena.verbs.Access;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.Limit;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.ProtectionDomain;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.ReceiveBatch;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.stream.IntStream;

/**
 * The verbs resources of one channel: a protection domain, a completion queue, a queue pair with its receives posted,
 * and the IU buffers. It also owns the device, unless the application supplied one.
 */
public final class ChannelResources implements AutoCloseable {
    /** Commands in flight, at most. */
    public static final int COMMAND_SLOTS = 128;

    /** Slots for IUs other than commands: task management requests, and answers to the target's own requests. */
    static final int CONTROL_SLOTS = 8;

    public static final int RECEIVES = COMMAND_SLOTS + 2 * CONTROL_SLOTS;
    static final int RESPONSE_BYTES = 1024;

    /** A command takes three work requests: a grant, a Send and a revocation. */
    private static final int SEND_DEPTH = 3 * COMMAND_SLOTS + CONTROL_SLOTS;

    private static final int MAX_READS = 16;

    private final TargetAddress address;
    private final ProtectionDomain domain;
    private final CompletionQueue queue;
    private final QueuePair queuePair;
    private final MemoryRegion requests;
    private final MemoryRegion responses;
    private final ReceiveBatch receives;
    private final Deque<Runnable> closers = new ArrayDeque<>();

    public ChannelResources(TargetAddress address, InitiatorSettings settings) throws RdmaException {
        this.address = address;
        boolean built = false;
        try {
            Device device = settings.device().orElse(null);
            if (device == null) {
                device = Device.toward(address.socketAddress(), settings.deviceOptions());
                closers.push(device::close);
            }
            queue = device.createCompletionQueue(SEND_DEPTH + RECEIVES, settings.group());
            closers.push(queue::close);
            domain = device.createDomain();
            closers.push(domain::close);
            int reads = (int) Math.min(MAX_READS, device.info().limit(Limit.READ_DEPTH));
            queuePair = domain.createQueuePair(
                    queue,
                    QueuePairOptions.defaults()
                            .withSendDepth(SEND_DEPTH)
                            .withReceiveDepth(RECEIVES)
                            .withGatherEntries((int) Math.min(2, device.info().limit(Limit.GATHER_ENTRIES)))
                            .withReadDepths(reads, reads));
            requests = domain.allocate((long) (COMMAND_SLOTS + CONTROL_SLOTS) * RequestSlot.IU_BYTES);
            responses = domain.allocate((long) RECEIVES * RESPONSE_BYTES, Access.LOCAL_WRITE);
            receives = queuePair.receiveBatch(RECEIVES);
            IntStream.range(0, RECEIVES).forEach(this::receiveInto);
            postReceives();
            built = true;
        } finally {
            if (!built) {
                close();
            }
        }
    }

    void receiveInto(int index) {
        receives.receive(index).into(responses, (long) index * RESPONSE_BYTES, RESPONSE_BYTES);
    }

    void postReceives() {
        if (receives.size() > 0 && !receives.post()) {
            throw new IllegalStateException("The receive queue is full");
        }
    }

    @Override
    public synchronized void close() {
        while (!closers.isEmpty()) {
            closers.pop().run();
        }
    }

    public TargetAddress address() {
        return address;
    }

    public ProtectionDomain domain() {
        return domain;
    }

    public CompletionQueue queue() {
        return queue;
    }

    public QueuePair queuePair() {
        return queuePair;
    }

    MemoryRegion requests() {
        return requests;
    }

    MemoryRegion responses() {
        return responses;
    }
}
