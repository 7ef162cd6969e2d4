package dev.verbena.srp;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.Access;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.Completions;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.ProtectionDomain;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.SendBatch;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/** A queue pair that sends and receives whole units, for tests that write SRP's bytes by hand. */
class RawChannel implements AutoCloseable {
    private static final int RECEIVES = 160;
    private static final int UNIT_BYTES = 9000;

    final Device device;
    final QueuePair queuePair;
    private final ProtectionDomain domain;
    private final CompletionQueue sends;
    private final CompletionQueue receives;
    private final MemoryRegion inbox;
    final MemoryRegion sendBuffer;
    private final Completions completions = new Completions(1);

    RawChannel(Device device) throws RdmaException {
        this.device = device;
        domain = device.createDomain();
        sends = device.createCompletionQueue(4);
        receives = device.createCompletionQueue(RECEIVES);
        queuePair = domain.createQueuePair(
                sends,
                receives,
                QueuePairOptions.defaults().withReceiveDepth(RECEIVES).withReadDepths(4, 4));
        inbox = domain.allocate(RECEIVES * UNIT_BYTES, Access.LOCAL_WRITE);
        sendBuffer = domain.allocate(UNIT_BYTES, Access.READ_SINK);
        for (long index = 0; index < RECEIVES; index++) {
            queuePair.postReceive(index, inbox, index * UNIT_BYTES, UNIT_BYTES);
        }
    }

    MemoryRegion expose(byte[] contents) throws RdmaException {
        MemoryRegion region = domain.allocate(contents.length, Access.REMOTE_READ, Access.REMOTE_WRITE);
        region.memory().copyFrom(MemorySegment.ofArray(contents));
        return region;
    }

    /** A peer that hangs up at once may leave the Send flushed. */
    void send(ByteBuffer unit) throws Exception {
        sendBuffer.memory().asByteBuffer().put(unit.duplicate().clear());
        queuePair.postSend(0, sendBuffer, 0, unit.capacity());
        awaitSent();
    }

    /** Behind one doorbell, so that the peer is likely to find both in one poll. */
    void sendTogether(ByteBuffer first, ByteBuffer second) throws Exception {
        sendBuffer
                .memory()
                .asByteBuffer()
                .put(first.duplicate().clear())
                .put(second.duplicate().clear());
        SendBatch batch = queuePair.sendBatch(2);
        batch.send(0).from(sendBuffer, 0, first.capacity()).unsignalled();
        batch.send(0).from(sendBuffer, first.capacity(), second.capacity());
        assertThat(batch.post()).isTrue();
        awaitSent();
    }

    void awaitSent() throws Exception {
        assertThat(sends.await(completions, LoopbackTarget.DEADLINE)).isEqualTo(1);
    }

    ByteBuffer receive() throws Exception {
        assertThat(receives.await(completions, LoopbackTarget.DEADLINE))
                .as("units received")
                .isEqualTo(1);
        completions.next();
        completions.throwIfFailed();
        long offset = completions.id() * UNIT_BYTES;
        byte[] unit = inbox.memory().asSlice(offset, completions.length()).toArray(JAVA_BYTE);
        queuePair.postReceive(completions.id(), inbox, offset, UNIT_BYTES);
        return ByteBuffer.wrap(unit);
    }

    void awaitHangUp() throws InterruptedException {
        assertThat(queuePair.awaitDisconnect(LoopbackTarget.DEADLINE))
                .as("the peer hung up")
                .isTrue();
    }

    @Override
    public void close() {
        domain.close();
        sends.close();
        receives.close();
    }
}
