package dev.verbena.acceptance.contract;

import static dev.verbena.acceptance.contract.Fabric.PATIENCE;
import static dev.verbena.acceptance.contract.KernelFault.SIW_HIDES_TERMINATES;
import static dev.verbena.acceptance.contract.KernelFault.SIW_MISHANDLES_EMPTY_READS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.Access;
import dev.verbena.verbs.AsyncEvent;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Grant;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.ProtectionDomain;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.RemoteRegion;
import dev.verbena.verbs.SendBatch;
import dev.verbena.verbs.Status;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;

/** A queue pair and its completion queues, with short ways to post requests that must fit and to await them. */
public record End(QueuePair queuePair, CompletionQueue sends, CompletionQueue receives) {
    private static final long BARRIER = 900;
    /** A byte of each queue pair's peer, where a Read of none will not do. */
    private static final Map<QueuePair, RemoteRegion> FAR_BYTES = Collections.synchronizedMap(new WeakHashMap<>());

    public static End on(Device device) throws RdmaException {
        return on(device, QueuePairOptions.defaults());
    }

    public static End on(Device device, QueuePairOptions options) throws RdmaException {
        return in(device.domain(), options, 0);
    }

    public static End in(ProtectionDomain domain, QueuePairOptions options, int group) throws RdmaException {
        Device device = domain.device();
        CompletionQueue sends = device.createCompletionQueue(options.sendDepth(), group);
        CompletionQueue receives = device.createCompletionQueue(Math.max(1, options.receiveDepth()), group);
        return new End(domain.createQueuePair(sends, receives, options), sends, receives);
    }

    /** An end whose sends and receives both complete on a given queue. */
    public static End sharing(CompletionQueue queue, QueuePairOptions options) throws RdmaException {
        return new End(queue.device().domain().createQueuePair(queue, options), queue, queue);
    }

    public Device device() {
        return queuePair.domain().device();
    }

    public MemoryRegion zeros(long length, Access... access) throws RdmaException {
        return queuePair.domain().allocate(length, access);
    }

    /** A region of bytes that are seeded by its length. */
    public MemoryRegion random(int length, Access... access) throws RdmaException {
        return Bytes.fill(zeros(length, access), length);
    }

    public SendBatch batch() {
        return queuePair.sendBatch(queuePair.options().sendDepth());
    }

    public static void post(SendBatch batch) {
        assertThat(batch.post()).as("room in the send queue").isTrue();
    }

    public void receive(long id, MemoryRegion region) {
        receive(id, region, 0, region.length());
    }

    void receive(long id, MemoryRegion region, long offset, long length) {
        assertThat(queuePair.postReceive(id, region, offset, length))
                .as("room in the receive queue")
                .isTrue();
    }

    public void send(long id, MemoryRegion region) {
        send(id, region, 0, region.length());
    }

    void send(long id, MemoryRegion region, long offset, long length) {
        assertThat(queuePair.postSend(id, region, offset, length))
                .as("room in the send queue")
                .isTrue();
    }

    /** Posts a Write of the start of the source, over all of the sink. */
    public void write(long id, MemoryRegion source, RemoteRegion sink) {
        assertThat(queuePair.postWrite(id, source, 0, sink.length(), sink.address(), sink.key()))
                .as("room in the send queue")
                .isTrue();
    }

    /** Posts a Read of all of the source, into the start of the sink. */
    public void read(long id, RemoteRegion source, MemoryRegion sink) {
        assertThat(queuePair.postRead(id, sink, 0, source.length(), source.address(), source.key()))
                .as("room in the send queue")
                .isTrue();
    }

    /** Opens a new grant, and waits until it is open. */
    public Grant grant(MemoryRegion region, long offset, long length, Access access) throws Exception {
        Grant grant = queuePair.createGrant();
        post(batch().grant(BARRIER, grant, region, offset, length, access));
        sent(BARRIER);
        return grant;
    }

    void prepareBarrier(End peer) throws RdmaException {
        if (SIW_MISHANDLES_EMPTY_READS.afflicts(peer.device())) {
            FAR_BYTES.put(queuePair, peer.zeros(1, Access.REMOTE_READ).remote());
        }
    }

    /** Waits until the peer has taken all that was posted. No earlier completion may be left on the send queue. */
    public void awaitDelivery() throws Exception {
        RemoteRegion far = FAR_BYTES.get(queuePair);
        if (far == null) {
            post(batch().read(BARRIER, 0, 1));
        } else {
            read(BARRIER, far, zeros(1, Access.READ_SINK));
        }
        sent(BARRIER);
    }

    /** Takes the send queue's next completion, which must be this request's success. */
    public Done sent(long id) throws Exception {
        return Done.next(sends).assertIs(id, Status.SUCCESS);
    }

    /** Takes the receive queue's next completion, which must be this request's success. */
    public Done received(long id) throws Exception {
        return Done.next(receives).assertIs(id, Status.SUCCESS);
    }

    /** Waits for the connection to end, and asserts why it did. */
    public Failure assertEnds(Cause cause) throws InterruptedException {
        Failure failure = awaitEnd();
        assertThat(failure.cause()).as("the cause of: %s", failure).isEqualTo(cause);
        return failure;
    }

    /** As {@link #assertEnds(Cause)}, as far as these faults let the device know why. */
    Failure assertEnds(Cause cause, KernelFault... faults) throws InterruptedException {
        Failure failure = awaitEnd();
        assertThat(failure.cause()).as("the cause of: %s", failure).isIn(KernelFault.causes(device(), cause, faults));
        return failure;
    }

    /** Asserts that the peer refused a request, with this status and by this name if the device is told. */
    void assertRefused(Cause cause, Status status, String request) throws InterruptedException {
        Failure failure = assertEnds(cause, SIW_HIDES_TERMINATES);
        if (!SIW_HIDES_TERMINATES.afflicts(device())) {
            assertThat(failure.status()).contains(status);
            assertThat(failure.summary()).contains(request);
        }
    }

    /** Takes the send queue's next completion, which must be this Read's failure for its key, range or right. */
    Done readRefused(long id) throws Exception {
        return Done.next(sends)
                .assertIs(id, SIW_HIDES_TERMINATES.afflicts(device()) ? Status.WR_FLUSH_ERR : Status.REM_ACCESS_ERR);
    }

    public Failure awaitEnd() throws InterruptedException {
        assertThat(queuePair.awaitDisconnect(PATIENCE))
                .as("the connection ends")
                .isTrue();
        return queuePair.failure().orElseThrow();
    }

    /** Takes the device's events up to this queue pair's of a type, and returns those that are about it. */
    List<AsyncEvent> eventsUntil(AsyncEvent.Kind last) throws Exception {
        List<AsyncEvent> events = new ArrayList<>();
        while (events.isEmpty() || events.getLast().kind() != last) {
            AsyncEvent event = device().pollEvent(PATIENCE)
                    .orElseThrow(() -> new AssertionError("No " + last + " came after " + events));
            if (event.queuePair().equals(Optional.of(queuePair))) {
                events.add(event);
            }
        }
        return events;
    }
}
