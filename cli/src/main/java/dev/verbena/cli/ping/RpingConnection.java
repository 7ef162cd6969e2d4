package dev.verbena.cli.ping;

import dev.verbena.cli.output.Text;
import dev.verbena.verbs.Access;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.Completions;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.ProtectionDomain;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.RemoteRegion;
import java.nio.ByteBuffer;
import java.time.Duration;

/**
 * One end of an rping connection, in a protection domain of its own. Every message has 16 bytes: an address in 8, a
 * key in 4 and a length in 4, all big-endian. The ends take turns, so one request and one receive are enough.
 */
final class RpingConnection implements AutoCloseable {
    private static final int MESSAGE_BYTES = 16;
    private static final Duration LATE = Duration.ofSeconds(1);
    private static final QueuePairOptions OPTIONS =
            QueuePairOptions.defaults().withSendDepth(1).withReceiveDepth(1).withReadDepths(1, 1);

    private final Duration timeout;
    private final ProtectionDomain domain;
    private final CompletionQueue queue;
    private final QueuePair queuePair;
    private final MemoryRegion receiveBuffer;
    private final MemoryRegion sendBuffer;
    private final Completions completion = new Completions(1);
    private boolean requestPending;
    private long receivedBytes = -1;

    RpingConnection(Device device, Duration timeout) throws RdmaException {
        this.timeout = timeout;
        domain = device.createDomain();
        CompletionQueue made = null;
        try {
            receiveBuffer = domain.allocate(MESSAGE_BYTES, Access.LOCAL_WRITE);
            sendBuffer = domain.allocate(MESSAGE_BYTES);
            made = device.createCompletionQueue(2);
            queue = made;
            queuePair = domain.createQueuePair(queue, OPTIONS);
            postReceive();
        } catch (RdmaException | RuntimeException e) {
            domain.close();
            if (made != null) {
                made.close();
            }
            throw e;
        }
    }

    ProtectionDomain domain() {
        return domain;
    }

    QueuePair queuePair() {
        return queuePair;
    }

    void advertise(RemoteRegion buffer) throws RdmaException, InterruptedException {
        sendBuffer
                .memory()
                .asByteBuffer()
                .putLong(buffer.address())
                .putInt(buffer.key())
                .putInt((int) buffer.length());
        finish(queuePair.postSend(0, sendBuffer, 0, MESSAGE_BYTES));
    }

    /** The peer ignores what this message holds. */
    void sendGoAhead() throws RdmaException, InterruptedException {
        finish(queuePair.postSend(0, sendBuffer, 0, MESSAGE_BYTES));
    }

    void read(RemoteRegion source, MemoryRegion sink) throws RdmaException, InterruptedException {
        finish(queuePair.postRead(0, sink, 0, source.length(), source.address(), source.key()));
    }

    void write(MemoryRegion source, long length, RemoteRegion sink) throws RdmaException, InterruptedException {
        finish(queuePair.postWrite(0, source, 0, length, sink.address(), sink.key()));
    }

    /**
     * Sends a Write of no bytes if the peer's message is late. RoCE finds out why a peer is silent, such as a path MTU
     * that it cannot send, only while a request is outstanding.
     */
    void checkPeerIfSilent() throws RdmaException, InterruptedException {
        if (receivedBytes < 0 && timeout.compareTo(LATE) > 0 && !pollCompletion(LATE)) {
            finish(queuePair.postWrite(0, sendBuffer, 0, 0, 0, 0));
        }
    }

    /** Waits for the peer's message, and returns the buffer that it names. */
    RemoteRegion receive() throws RdmaException, InterruptedException {
        while (receivedBytes < 0) {
            awaitCompletion();
        }
        if (receivedBytes != MESSAGE_BYTES) {
            throw Failure.of(
                            Cause.INCOMPATIBLE_PEER,
                            "The peer does not speak rping",
                            "It sent a message of " + Text.count(receivedBytes, "byte") + ", and rping's have 16.")
                    .toException();
        }
        ByteBuffer message = receiveBuffer.memory().asByteBuffer();
        RemoteRegion buffer =
                new RemoteRegion(message.getLong(), message.getInt(), Integer.toUnsignedLong(message.getInt()));
        postReceive();
        return buffer;
    }

    private void postReceive() {
        receivedBytes = -1;
        checkPosted(queuePair.postReceive(0, receiveBuffer, 0, MESSAGE_BYTES));
    }

    private void finish(boolean posted) throws RdmaException, InterruptedException {
        checkPosted(posted);
        requestPending = true;
        while (requestPending) {
            awaitCompletion();
        }
    }

    private static void checkPosted(boolean posted) {
        if (!posted) {
            throw new IllegalStateException("A queue is full, though its last request has completed");
        }
    }

    private void awaitCompletion() throws RdmaException, InterruptedException {
        if (!pollCompletion(timeout)) {
            throw Failure.of(Cause.TIMED_OUT, "The peer did not answer within " + timeout.toMillis() + " ms")
                    .toException();
        }
    }

    private boolean pollCompletion(Duration wait) throws RdmaException, InterruptedException {
        if (queue.await(completion, wait) == 0 || !completion.next()) {
            return false;
        }
        completion.throwIfFailed();
        if (completion.opcode() == Opcode.RECEIVE) {
            receivedBytes = completion.length();
        } else {
            requestPending = false;
        }
        return true;
    }

    @Override
    public void close() {
        domain.close();
        queue.close();
    }
}
