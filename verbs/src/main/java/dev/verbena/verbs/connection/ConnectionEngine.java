package dev.verbena.verbs.connection;

import static java.util.Objects.requireNonNull;

import dev.verbena.verbs.Cause;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.Completions;
import dev.verbena.verbs.ConnectionOptions;
import dev.verbena.verbs.DeviceInfo;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Limit;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.ProtectionDomain;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.Status;
import dev.verbena.verbs.progress.Poller;
import dev.verbena.verbs.support.Addresses;
import dev.verbena.verbs.support.Checks;
import dev.verbena.verbs.support.ConnectionFailures;
import dev.verbena.verbs.support.Failures;
import dev.verbena.verbs.support.UnexpectedErrors;
import dev.verbena.verbs.sync.ProgressLock;
import java.util.ArrayDeque;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Runs the calls of one connection, under one lock. No lock is held during a wait, or while a future is completed. */
public final class ConnectionEngine implements Poller.Handler {
    /** Calls wait to share a doorbell only up to this many, so that the peer can start on them meanwhile. */
    private static final int MAX_UNFLUSHED = 16;

    private static final int MAX_POLL_BATCH = 32;

    private final ProgressLock lock = new ProgressLock();
    private final QueuePair queuePair;
    private final @Nullable FlowControl flow;
    private final RequestScheduler scheduler;
    private final ReceivedMessages messages;
    private final ArrayDeque<Request> receivers = new ArrayDeque<>(1);
    private final PolledQueue sends;
    private final PolledQueue receives;
    private final FutureDispatcher futures;
    private int unflushed;
    private boolean updateWatched;

    /** Why no more can be posted, and why no more messages will come. Messages that came earlier can still be read. */
    private @Nullable Failure sendEnd;

    private @Nullable Failure receiveEnd;

    /** False if the next receive to fail is itself at fault, as with a message that was too long. */
    private boolean receiveFlushed = true;

    private volatile @Nullable Failure violation;
    private volatile boolean closed;

    /**
     * Creates the queues, and posts the receives.
     *
     * @param queues creates a completion queue of a capacity, which closes with the connection
     */
    public ConnectionEngine(
            ProtectionDomain domain,
            ConnectionOptions options,
            QueueFactory queues,
            RegionAllocator allocator,
            CompletionThread thread)
            throws RdmaException {
        FlowControlOffer offer = offerOf(options);
        flow = offer == null ? null : new FlowControl(offer);
        int sendSlots = RequestScheduler.slotsFor(options.depth(), flow != null);
        int receiveSlots = options.receives() + (flow == null ? 0 : FlowControl.UPDATE_RECEIVES);
        DeviceInfo info = domain.device().info();
        Checks.between("depth", options.depth(), 1, info.limit(Limit.SEND_DEPTH) - (sendSlots - options.depth()));
        int readDepth = (int) Math.min(options.depth(), info.limit(Limit.READ_DEPTH));
        CompletionQueue sendQueue = queues.create(flow == null ? sendSlots : sendSlots + receiveSlots);
        CompletionQueue receiveQueue = flow == null ? queues.create(Math.max(1, receiveSlots)) : sendQueue;
        queuePair = domain.createQueuePair(
                sendQueue,
                receiveQueue,
                QueuePairOptions.defaults()
                        .withSendDepth(sendSlots)
                        .withReceiveDepth(receiveSlots)
                        .withReadDepths(readDepth, readDepth)
                        .withRetries(options.retries()));
        scheduler = new RequestScheduler(queuePair, options.depth(), flow, allocator, this::onDone);
        messages = new ReceivedMessages(queuePair, options, flow, allocator);
        sends = newPolledQueue(sendQueue, sendSlots);
        receives = flow == null ? newPolledQueue(receiveQueue, receiveSlots) : sends;
        futures = new FutureDispatcher(this, lock, thread, sends, receives);
    }

    /** Creates a connection's completion queues. */
    public interface QueueFactory {
        CompletionQueue create(int capacity) throws RdmaException;
    }

    /** Null without flow control. */
    public static @Nullable FlowControlOffer offerOf(ConnectionOptions options) {
        if (options.flowControl().isEmpty()) {
            return null;
        }
        Checks.between("the count of receives", options.receives(), 0, FlowControlOffer.MAX_RECEIVES);
        return new FlowControlOffer(
                options.receives(),
                options.receiveBytes(),
                options.flowControl().getAsInt());
    }

    private PolledQueue newPolledQueue(CompletionQueue queue, int slots) {
        return new PolledQueue(lock, queue, Math.clamp(slots, 1, MAX_POLL_BATCH), this, this::flush);
    }

    public QueuePair queuePair() {
        return queuePair;
    }

    /** Takes the peer's offer, if the connection has flow control. */
    public void onConnected(@Nullable FlowControlOffer peer) {
        try (var _ = lock.hold()) {
            scheduler.onConnected();
            if (flow != null) {
                flow.onConnected(requireNonNull(peer));
            }
        }
    }

    public Optional<Failure> failure() {
        return Optional.ofNullable(violation).or(() -> ConnectionFailures.failure(queuePair));
    }

    /** Makes a blocking call. Returns false if the time was up, and then the call has been abandoned. */
    public boolean call(Request request, long timeout) throws InterruptedException {
        PolledQueue polled = queueOf(request);
        request.thread = Thread.currentThread();
        try (var _ = lock.hold()) {
            // This thread polls for itself, and its completion should not wake the completion thread too.
            polled.stopWatchingIfIdle();
            admit(request);
            if (!polled.waiters.willFlushSoon() || ++unflushed >= MAX_UNFLUSHED || request.done) {
                flush();
            }
            try {
                polled.waiters.await(request, timeout);
            } catch (InterruptedException e) {
                if (!request.done) {
                    throw e;
                }
                Thread.currentThread().interrupt();
            } finally {
                abandonLocked(request);
            }
            if (scheduler.isUpdateBlocked()) {
                sends.poller.poll();
                watchUntilUpdateSent();
            }
            return request.done;
        }
    }

    /** The peer may be waiting for these credits, also if the program makes no further call. */
    private void watchUntilUpdateSent() {
        if (scheduler.isUpdateBlocked() && sendEnd == null && !updateWatched) {
            try {
                futures.watch(sends);
                updateWatched = true;
            } catch (RdmaException noThread) {
                // The next call that polls sends it.
            }
        }
    }

    private void endUpdateWatch() {
        if (updateWatched && (sendEnd != null || !scheduler.isUpdateBlocked())) {
            updateWatched = false;
            sends.onBackgroundWorkEnded();
        }
    }

    /** Starts a call whose future the completion thread completes. */
    public <T> CompletableFuture<T> submit(Request request, RequestFuture.Outcome<T> outcome) {
        RequestFuture<T> future = new RequestFuture<>(this, request, outcome);
        try (var _ = lock.hold()) {
            check(request);
            try {
                futures.watch(queueOf(request));
            } catch (RdmaException noThread) {
                request.release();
                return CompletableFuture.failedFuture(noThread);
            }
            request.future = future;
            boolean alone = scheduler.isIdle() && !futures.isOnThread();
            admit(request);
            if (alone || ++unflushed >= MAX_UNFLUSHED) {
                flush();
            }
            if (unflushed > 0) {
                futures.schedule();
            }
        }
        return future;
    }

    private PolledQueue queueOf(Request request) {
        return request.kind == Request.Kind.RECEIVE ? receives : sends;
    }

    /** Throws for a call that this connection can never carry out. */
    private void check(Request request) {
        try {
            if (request.kind == Request.Kind.RECEIVE && !messages.hasReceives()) {
                throw new IllegalStateException("The connection was made with no receives");
            }
            if (flow != null && request.isMessage() && flow.peer().receives() == 0) {
                throw new IllegalStateException("The peer made its connection with no receives");
            }
            if (flow != null
                    && request.kind == Request.Kind.SEND
                    && request.length > flow.peer().maxMessageBytes()) {
                throw new IllegalArgumentException("message has " + Failures.bytes(request.length)
                        + ", but the peer's ConnectionOptions.withFlowControl allows "
                        + flow.peer().maxMessageBytes() + " [" + Cause.MESSAGE_TOO_LONG.id() + "]");
            }
        } catch (RuntimeException e) {
            request.release();
            throw e;
        }
    }

    private void admit(Request request) {
        if (request.future == null) {
            check(request);
        }
        if (request.kind == Request.Kind.RECEIVE) {
            receivers.addLast(request);
            deliverMessages();
        } else {
            scheduler.add(request);
        }
    }

    /** Gives up a call, and returns false if it is done already. */
    boolean abandon(Request request) {
        try (var _ = lock.hold()) {
            abandonLocked(request);
            return !request.done;
        }
    }

    private void abandonLocked(Request request) {
        if (request.done || request.abandoned) {
            return;
        }
        request.abandoned = true;
        if (request.kind == Request.Kind.RECEIVE) {
            receivers.removeFirstOccurrence(request);
        } else {
            scheduler.withdraw(request);
            watchUntilReleased(request);
            // Others may have waited behind it.
            flush();
        }
        if (request.future != null) {
            queueOf(request).onBackgroundWorkEnded();
        }
    }

    /** A pool must get its buffer back, also if the program makes no further call. */
    private void watchUntilReleased(Request request) {
        Runnable release = request.onReleased;
        if (release == null) {
            return;
        }
        try {
            futures.watch(sends);
            request.onReleased = () -> {
                sends.onBackgroundWorkEnded();
                release.run();
            };
        } catch (RdmaException noThread) {
            // The next call that polls releases it.
        }
    }

    private void onDone(Request request) {
        request.done = true;
        PolledQueue polled = queueOf(request);
        if (request.future == null) {
            polled.waiters.wake(request);
        } else {
            polled.onBackgroundWorkEnded();
            futures.onDone(request.future);
        }
    }

    void flush() {
        unflushed = 0;
        if (sendEnd == null) {
            try {
                scheduler.flush();
                endUpdateWatch();
                return;
            } catch (IllegalStateException e) {
                onClosed(ConnectionFailures.endedOrRethrow(queuePair, e).failure());
            }
        }
        scheduler.failQueued(requireNonNull(sendEnd));
        endUpdateWatch();
    }

    boolean isInBulkTransfer() {
        return scheduler.isInBulkTransfer();
    }

    void pollForFutures() {
        if (sends.isWatched()) {
            sends.poller.poll();
        }
        if (flow == null && receives.isWatched()) {
            receives.poller.poll();
        }
    }

    @Override
    public void onCompletions(Completions completions) {
        while (completions.next()) {
            if (completions.opcode() == Opcode.RECEIVE || completions.opcode() == Opcode.RECEIVE_WRITE) {
                onReceiveCompleted(completions);
            } else if (scheduler.hasOutstanding()) {
                Failure failure = completions.succeeded() ? null : onEnded();
                scheduler.onCompleted(failure, completions.status() == Status.WR_FLUSH_ERR);
            }
        }
        deliverMessages();
        flush();
    }

    private void onReceiveCompleted(Completions completion) {
        if (!completion.succeeded()) {
            receiveEnd = onEnded();
            receiveFlushed &= completion.status() == Status.WR_FLUSH_ERR;
        } else if (receiveEnd == null) {
            try {
                messages.onReceived(completion);
            } catch (FlowViolation e) {
                onViolation(e);
            } catch (IllegalStateException e) {
                onClosed(ConnectionFailures.endedOrRethrow(queuePair, e).failure());
            }
        }
    }

    private Failure onEnded() {
        Failure failure = sendEnd != null ? sendEnd : failure().orElseThrow();
        sendEnd = failure;
        return failure;
    }

    private void onViolation(FlowViolation broken) {
        String peer = Addresses.format(queuePair.remoteAddress().orElse(null));
        violation = Failure.of(
                Cause.PROTOCOL_VIOLATION,
                "The peer at " + peer + " broke the rules of flow control",
                requireNonNull(broken.getMessage()));
        sendEnd = violation;
        receiveEnd = violation;
        queuePair.disconnect();
    }

    private void deliverMessages() {
        try {
            for (int length; !receivers.isEmpty() && (length = messages.nextLength()) >= 0; ) {
                deliver(receivers.getFirst(), length);
                onDone(receivers.removeFirst());
            }
        } catch (FlowViolation e) {
            messages.clear();
            onViolation(e);
        } catch (IllegalStateException e) {
            messages.clear();
            receiveEnd = ConnectionFailures.endedOrRethrow(queuePair, e).failure();
        } catch (OutOfMemoryError e) {
            // The message stays for a later receive.
            while (!receivers.isEmpty()) {
                receivers.getFirst().fail(UnexpectedErrors.toFailure("Receiving a message failed", e), false);
                onDone(receivers.removeFirst());
            }
        }
        while (receiveEnd != null && !receivers.isEmpty()) {
            receivers.getFirst().fail(receiveEnd, receiveFlushed);
            receiveFlushed = true;
            onDone(receivers.removeFirst());
        }
    }

    /** A receive that cannot take the message fails, and leaves it for the next. */
    private void deliver(Request receive, int length) {
        try {
            if (receive.segment != null) {
                Checks.range("into", 0, length, receive.segment.byteSize());
            }
            messages.take(receive, length);
        } catch (RuntimeException e) {
            if (queuePair.state() == QueuePair.State.CLOSED && e instanceof IllegalStateException) {
                throw e;
            }
            receive.misuse = e;
        }
    }

    @Override
    public void onQueueFailed(Failure failure) {
        onClosed(failure().orElse(failure));
        // A queue that has overrun stays ready, and would keep the completion thread running.
        sends.stopWatchingIfIdle();
        receives.stopWatchingIfIdle();
    }

    private void onClosed(Failure failure) {
        sendEnd = failure;
        receiveEnd = failure;
        scheduler.failOutstanding(failure);
        scheduler.failQueued(failure);
        deliverMessages();
    }

    /** The connection's queues have been closed. It takes no lock, because the device's is held. */
    public void onQueuesClosed() {
        closed = true;
        futures.onClosed();
    }

    boolean isClosed() {
        return closed;
    }
}
