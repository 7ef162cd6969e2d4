package dev.verbena.srp.client;

import dev.verbena.srp.TargetAddress;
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

/** The resources of one login: a domain of its own, and a queue pair whose receives are posted. */
final class Link implements AutoCloseable {
    /** Commands in flight, at most. */
    static final int COMMANDS = 128;

    /** Units besides commands that may wait in the send queue: task management, and answers to the target. */
    static final int NOTES = 8;

    static final int RECEIVES = COMMANDS + 2 * NOTES;
    static final int RESPONSE_BYTES = 1024;

    /** A command is a grant, a Send and a revocation. */
    private static final int SEND_DEPTH = 3 * COMMANDS + NOTES;

    private static final int MAX_READS = 16;

    final TargetAddress address;
    final ProtectionDomain domain;
    final CompletionQueue queue;
    final QueuePair queuePair;
    final MemoryRegion requests;
    final MemoryRegion responses;
    final ReceiveBatch receives;
    private final Deque<Runnable> closers = new ArrayDeque<>();

    Link(TargetAddress address, InitiatorOptions options) throws RdmaException {
        this.address = address;
        boolean built = false;
        try {
            Device device = options.device().orElse(null);
            if (device == null) {
                device = Device.toward(address.socketAddress(), options.deviceOptions());
                closers.push(device::close);
            }
            queue = device.createCompletionQueue(SEND_DEPTH + RECEIVES, options.group());
            closers.push(queue::close);
            domain = device.createDomain();
            closers.push(domain::close);
            int reads = (int) Math.min(MAX_READS, device.info().limit(Limit.READ_DEPTH));
            queuePair = domain.createQueuePair(
                    queue,
                    QueuePairOptions.defaults()
                            .withSendDepth(SEND_DEPTH)
                            .withReceiveDepth(RECEIVES)
                            .withGatherEntries(2)
                            .withReadDepths(reads, reads));
            requests = domain.allocate((long) (COMMANDS + NOTES) * Slot.IU_BYTES);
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
}
