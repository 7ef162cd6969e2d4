package dev.verbena.fuzzing;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.verbena.verbs.Access;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.Completions;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.ProtectionDomain;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RdmaException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Optional;

/** A fuzzed peer of a protocol above the verbs. It sends any bytes, and waits for nothing that it need not. */
public final class RawQueuePair implements AutoCloseable {
    /** Whatever takes this long has hung. */
    public static final Duration DEADLINE = Duration.ofSeconds(30);

    private static final int DEPTH = 64;
    private static final int OUTBOX_BYTES = 128 << 10;

    private final ProtectionDomain domain;
    private final CompletionQueue sends;
    private final CompletionQueue receives;
    private final QueuePair queuePair;
    private final MemoryRegion inbox;
    private final MemoryRegion outbox;
    private final int messageBytes;
    private final Completions cursor = new Completions(1);
    private int outboxUsed;
    private int outstanding;

    public RawQueuePair(Device device, int messageBytes) throws RdmaException {
        this.messageBytes = messageBytes;
        domain = device.createDomain();
        sends = device.createCompletionQueue(DEPTH);
        receives = device.createCompletionQueue(2 * DEPTH);
        queuePair = domain.createQueuePair(
                sends,
                receives,
                QueuePairOptions.defaults()
                        .withSendDepth(DEPTH)
                        .withReceiveDepth(2 * DEPTH)
                        .withReadDepths(2, 2));
        inbox = domain.allocate(2L * DEPTH * messageBytes, Access.LOCAL_WRITE);
        outbox = domain.allocate(OUTBOX_BYTES, Access.READ_SINK);
        for (long index = 0; index < 2 * DEPTH; index++) {
            queuePair.postReceive(index, inbox, index * messageBytes, messageBytes);
        }
    }

    public QueuePair queuePair() {
        return queuePair;
    }

    public void send(byte[] message) throws RdmaException, InterruptedException {
        queuePair.postSend(0, outbox, stage(message), message.length);
    }

    public void write(byte[] data, long address, int key) throws RdmaException, InterruptedException {
        queuePair.postWrite(0, outbox, stage(data), data.length, address, key);
    }

    /** Waits for the data, so that a later message cannot overtake the Read. */
    public void read(int length, long address, int key) throws RdmaException, InterruptedException {
        queuePair.postRead(0, outbox, stage(new byte[length]), length, address, key);
        drain();
    }

    private int stage(byte[] bytes) throws RdmaException, InterruptedException {
        if (outstanding == DEPTH || outboxUsed + bytes.length > OUTBOX_BYTES) {
            drain();
        }
        MemorySegment.copy(bytes, 0, outbox.memory(), JAVA_BYTE, outboxUsed, bytes.length);
        outstanding++;
        outboxUsed += bytes.length;
        return outboxUsed - bytes.length;
    }

    private void drain() throws RdmaException, InterruptedException {
        for (; outstanding > 0; outstanding--) {
            if (sends.await(cursor, DEADLINE) == 0) {
                throw new AssertionError("A request has hung");
            }
        }
        outboxUsed = 0;
    }

    /** The next message, or nothing once the connection has ended. */
    public Optional<ByteBuffer> receive() throws RdmaException, InterruptedException {
        Optional<ByteBuffer> message = poll(DEADLINE);
        if (message.isEmpty() && !hasEnded()) {
            throw new AssertionError("The other end has neither answered nor hung up");
        }
        return message;
    }

    public Optional<ByteBuffer> poll(Duration timeout) throws RdmaException, InterruptedException {
        if (receives.await(cursor, hasEnded() ? Duration.ZERO : timeout) == 0
                || !cursor.next()
                || !cursor.succeeded()) {
            return Optional.empty();
        }
        long offset = cursor.id() * messageBytes;
        byte[] message = inbox.memory().asSlice(offset, cursor.length()).toArray(JAVA_BYTE);
        queuePair.postReceive(cursor.id(), inbox, offset, messageBytes);
        return Optional.of(ByteBuffer.wrap(message));
    }

    public boolean hasEnded() {
        return queuePair.failure().isPresent();
    }

    @Override
    public void close() {
        domain.close();
        sends.close();
        receives.close();
    }
}
