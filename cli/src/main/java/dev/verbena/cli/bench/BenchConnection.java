package dev.verbena.cli.bench;

import dev.verbena.verbs.Cause;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.Completions;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Limit;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.ProtectionDomain;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.ReceiveBatch;
import dev.verbena.verbs.RemoteRegion;
import dev.verbena.verbs.SendBatch;
import dev.verbena.verbs.progress.YieldPolicy;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/**
 * One end of a measured connection, with its own protection domain, for use by one thread. Posting and polling allocate
 * nothing. A zero-length Send is called a signal here: from the client it ends a round, and from the server it grants
 * credits.
 */
final class BenchConnection implements AutoCloseable {
    /** The depth of a queue that is never meant to fill. */
    static final int FEW_REQUESTS = 16;

    private static final int POLLS_BETWEEN_CHECKS = 128;
    private static final long SPIN_NANOS = 20_000;
    private static final int MAX_COMPLETIONS_A_POLL = 256;

    private final Operation operation;
    private final long size;
    private final long timeout;
    private final ProtectionDomain domain;
    private final MessageBuffers buffers;
    private final CompletionQueue queue;
    private final QueuePair queuePair;
    private final SendBatch requests;
    private final ReceiveBatch receives;
    private final Completions completions = new Completions(MAX_COMPLETIONS_A_POLL);
    private RemoteRegion peer = new RemoteRegion(0, 0, 0);

    // Work requests are numbered in order, so the id of a completion says how many have completed.
    private long posted;
    private long completed;
    private long signals;
    private long messages;
    private long messageBytes;
    private int receivesToPost;

    private final YieldPolicy yields = new YieldPolicy();
    private final boolean measuresLatency;
    private boolean lastPollWasEmpty;
    private int polls;
    private long lastProgress = -1;
    private long lastProgressAt;

    /** A poll throws once nothing has completed for as long as {@code timeout}. */
    BenchConnection(Device device, Workload workload, boolean server, Duration timeout) throws RdmaException {
        operation = workload.operation();
        size = workload.size();
        measuresLatency = workload.mode() == Mode.LATENCY;
        this.timeout = timeout.toNanos();
        int sendDepth = server ? FEW_REQUESTS : Math.max(workload.depth(), FEW_REQUESTS);
        receivesToPost = server ? workload.serverReceives() : FEW_REQUESTS;
        int reads = (int) Math.min(workload.depth(), device.info().limit(Limit.READ_DEPTH));
        domain = device.createDomain();
        CompletionQueue made = null;
        try {
            buffers = new MessageBuffers(domain, workload, server);
            made = device.createCompletionQueue(sendDepth + receivesToPost);
            queue = made;
            queuePair = domain.createQueuePair(
                    queue,
                    QueuePairOptions.defaults()
                            .withSendDepth(sendDepth)
                            .withReceiveDepth(receivesToPost)
                            .withReadDepths(reads, reads));
            requests = queuePair.sendBatch(sendDepth);
            receives = queuePair.receiveBatch(receivesToPost);
            replenish();
        } catch (RdmaException | RuntimeException e) {
            domain.close();
            if (made != null) {
                made.close();
            }
            throw e;
        }
    }

    QueuePair queuePair() {
        return queuePair;
    }

    MessageBuffers buffers() {
        return buffers;
    }

    void setPeerMemory(RemoteRegion peerMemory) {
        peer = peerMemory;
    }

    long inFlight() {
        return posted - completed;
    }

    long signals() {
        return signals;
    }

    /** How many Sends with data have been received. */
    long messages() {
        return messages;
    }

    long messageBytes() {
        return messageBytes;
    }

    /** Posts {@code count} of the workload's requests with one doorbell. Only the last is signalled. */
    void postData(int count) throws RdmaException, InterruptedException {
        for (int i = 1; i < count; i++) {
            addData().unsignalled();
        }
        addData();
        ring();
    }

    /**
     * The bytes of a Write may be placed in any order, so a second Write of a flag tells the peer that all have
     * arrived.
     */
    void postDataAndFlag(byte flag) throws RdmaException, InterruptedException {
        addData().unsignalled();
        requests.write(++posted, peer.address() + peer.length() - 1, peer.key())
                .from(buffers.control, Byte.toUnsignedInt(flag), 1);
        ring();
    }

    private SendBatch addData() {
        return switch (operation) {
            case SEND -> requests.send(++posted).from(buffers.source, 0, size);
            case WRITE -> requests.write(++posted, peer.address(), peer.key()).from(buffers.source, 0, size);
            case READ -> requests.read(++posted, peer.address(), peer.key()).into(buffers.sink, 0, size);
        };
    }

    void postSignal() throws RdmaException, InterruptedException {
        requests.send(++posted);
        ring();
    }

    void postReport(RoundReport report) throws RdmaException, InterruptedException {
        report.writeTo(buffers.control.memory().asSlice(MessageBuffers.FLAG_VALUES));
        requests.send(++posted).from(buffers.control, MessageBuffers.FLAG_VALUES, RoundReport.BYTES);
        ring();
    }

    /**
     * Waits until the peer has all earlier data. On iWARP a Send or Write completes as soon as it is transmitted, so
     * this posts a Read, which the peer answers only after them.
     */
    void awaitDelivery() throws RdmaException, InterruptedException {
        // It reads one byte, since Linux's siw can fail on a zero-length Read.
        requests.read(++posted, peer.address(), peer.key()).into(buffers.control, MessageBuffers.SPARE_BYTE, 1);
        ring();
        awaitCompletions();
    }

    void awaitCompletions() throws RdmaException, InterruptedException {
        while (completed < posted) {
            poll();
        }
    }

    private void ring() throws RdmaException, InterruptedException {
        while (!requests.post()) {
            poll();
        }
        lastPollWasEmpty = false;
        yields.onAnswered();
    }

    /** Reposts the receives that have completed, and returns their number. */
    int replenish() {
        int count = receivesToPost;
        if (count == 0) {
            return 0;
        }
        for (int i = 0; i < count; i++) {
            receives.receive(0).into(buffers.sink, 0, buffers.receiveBytes());
        }
        if (!receives.post()) {
            throw new IllegalStateException("The receive queue is full, though " + count + " receives have completed");
        }
        receivesToPost = 0;
        return count;
    }

    /** Takes what has completed, and waits for nothing but its turn on the core. */
    void poll() throws RdmaException, InterruptedException {
        if (yields.isYielding() && lastPollWasEmpty) {
            yields.yieldCore();
        }
        lastPollWasEmpty = queue.poll(completions) == 0;
        while (completions.next()) {
            completions.throwIfFailed();
            if (completions.opcode() == Opcode.RECEIVE) {
                countReceive(completions.length());
            } else {
                completed = completions.id();
            }
        }
        if (++polls % POLLS_BETWEEN_CHECKS == 0) {
            checkProgress();
        }
    }

    private void countReceive(long length) {
        receivesToPost++;
        if (length == 0) {
            signals++;
        } else {
            messages++;
            messageBytes += length;
        }
    }

    @SuppressWarnings("ThreadPriorityCheck") // Only speed depends on the yield.
    private void checkProgress() throws RdmaException, InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        long progress = completed + signals + messages;
        long now = System.nanoTime();
        if (progress != lastProgress) {
            lastProgress = progress;
            lastProgressAt = now;
        } else if (now - lastProgressAt > timeout) {
            throw Failure.of(Cause.TIMED_OUT, "The peer did nothing for " + timeout / 1_000_000_000 + " s")
                    .toException();
        } else if (!measuresLatency) {
            // The peer's process may be waiting to run on this core.
            Thread.yield();
        } else if (now - lastProgressAt > SPIN_NANOS && !yields.isYielding() && !yields.start(now)) {
            // A busy thread shares this core. The shortest sleep lets the peer run, and does not lose a time slice.
            LockSupport.parkNanos(1);
        }
    }

    @Override
    public void close() {
        domain.close();
        queue.close();
    }
}
