package dev.verbena.acceptance.wire;

import static dev.verbena.verbs.Access.LOCAL_WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.Access;
import dev.verbena.verbs.Capability;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.Completions;
import dev.verbena.verbs.ConnectionRequest;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Grant;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.ProtectionDomain;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.RemoteRegion;
import dev.verbena.verbs.Retries;
import dev.verbena.verbs.SendBatch;
import dev.verbena.verbs.Transport;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** What one half of a case works with: a domain and a queue pair of its own, and a line to the other half. */
final class Side implements AutoCloseable {
    static final Duration PATIENCE = Duration.ofSeconds(30);
    static final int INLINE_BYTES = 64;
    static final int ENTRIES = 4;
    static final QueuePairOptions OPTIONS = QueuePairOptions.defaults()
            .withGatherEntries(ENTRIES)
            .withScatterEntries(ENTRIES)
            .withInlineBytes(INLINE_BYTES)
            .withRetries(Retries.defaults().withNotReady(2));

    private static final long GREETING = 900;

    final Device device;
    final Traits peer;
    final boolean calls;
    final ProtectionDomain domain;
    final CompletionQueue sends;
    final CompletionQueue receives;
    QueuePair queuePair;

    private final Player player;
    private final List<ProtectionDomain> domains = new ArrayList<>();
    private Listener listener;

    Side(Player player, boolean calls) throws RdmaException {
        this.player = player;
        this.calls = calls;
        device = player.device();
        peer = player.peer();
        domain = newDomain();
        sends = device.createCompletionQueue(OPTIONS.sendDepth());
        receives = device.createCompletionQueue(OPTIONS.receiveDepth());
    }

    ProtectionDomain newDomain() throws RdmaException {
        domains.add(device.createDomain());
        return domains.getLast();
    }

    void connect() throws Exception {
        connect(OPTIONS);
    }

    /** Connects, and has the caller send a first message, after which iWARP lets either end speak. */
    void connect(QueuePairOptions options) throws Exception {
        create(options);
        MemoryRegion greeting = zeros(1, LOCAL_WRITE);
        if (calls) {
            call(new byte[0]);
            post(batch().send(GREETING).from(greeting, 0, 1));
            sent(GREETING);
        } else {
            receive(GREETING, greeting, 0, 1);
            takeCaller().accept(queuePair, new byte[0]);
            received(GREETING, 1);
        }
        meet();
    }

    void create(QueuePairOptions options) throws RdmaException {
        queuePair = domain.createQueuePair(sends, receives, options);
    }

    void call(byte[] privateData) throws Exception {
        int port = Integer.parseInt(player.control().hear());
        queuePair.connect(new InetSocketAddress(player.peerAddress(), port), privateData, PATIENCE);
    }

    /** Listens, and tells the other half where to {@link #call}. */
    ConnectionRequest takeCaller() throws Exception {
        listener = device.listen(0);
        player.control().tell(Integer.toString(listener.address().getPort()));
        return listener.take(PATIENCE);
    }

    /** Waits until the other half has come to its own call of this. */
    void meet() throws IOException {
        player.control().tell("here");
        assertThat(player.control().hear()).isEqualTo("here");
    }

    void offer(RemoteRegion region) throws IOException {
        player.control().tell(region.address() + " " + region.key() + " " + region.length());
    }

    RemoteRegion takeOffer() throws IOException {
        String[] words = player.control().hear().split(" ", 3);
        return new RemoteRegion(Long.parseLong(words[0]), Integer.parseInt(words[1]), Long.parseLong(words[2]));
    }

    MemoryRegion zeros(long length, Access... access) throws RdmaException {
        return domain.allocate(length, access);
    }

    /** A region that starts with these bytes, and is never empty. */
    MemoryRegion holding(byte[] bytes, Access... access) throws RdmaException {
        MemoryRegion region = zeros(Math.max(1, bytes.length), access);
        Data.put(region, 0, bytes);
        return region;
    }

    SendBatch batch() {
        return queuePair.sendBatch(32);
    }

    void post(SendBatch batch) {
        assertThat(batch.post()).as("room in the send queue").isTrue();
    }

    void receive(long id, MemoryRegion region, long offset, long length) {
        assertThat(queuePair.postReceive(id, region, offset, length))
                .as("room in the receive queue")
                .isTrue();
    }

    /** Takes the send queue's next completion, which must be this request's success. */
    Completions sent(long id) throws Exception {
        Completions done = next(sends, id);
        done.throwIfFailed();
        return done;
    }

    /** Takes the receive queue's next completion, which must be this request's success. */
    Completions received(long id, long length) throws Exception {
        Completions done = next(receives, id);
        done.throwIfFailed();
        assertThat(done.length()).as("the length of receive %d", id).isEqualTo(length);
        return done;
    }

    /** A cursor on the queue's next completion, which must be this request's. */
    Completions next(CompletionQueue queue, long id) throws Exception {
        Completions cursor = new Completions(1);
        queue.await(cursor, PATIENCE);
        assertThat(cursor.next()).as("request %d completes in time", id).isTrue();
        assertThat(cursor.id()).as("the id of the next completion").isEqualTo(id);
        return cursor;
    }

    Grant grant(MemoryRegion region, long offset, long length, Access access) throws Exception {
        Grant grant = queuePair.createGrant();
        post(batch().grant(GREETING, grant, region, offset, length, access));
        sent(GREETING);
        return grant;
    }

    /** Waits for the connection to end, for one of these causes. */
    Failure assertEnds(Cause... causes) throws InterruptedException {
        assertThat(queuePair.awaitDisconnect(PATIENCE))
                .as("the connection ends")
                .isTrue();
        Failure failure = queuePair.failure().orElseThrow();
        assertThat(failure.cause()).isIn(List.of(causes));
        return failure;
    }

    boolean has(Capability capability) {
        return device.info().has(capability);
    }

    boolean isIwarp() {
        return device.info().transport() == Transport.IWARP;
    }

    boolean isSiw() {
        return Traits.of(device).isSiw();
    }

    boolean isRxe() {
        return Traits.of(device).isRxe();
    }

    String describe() {
        return queuePair == null
                ? "no queue pair"
                : queuePair.failure().map(Failure::toString).orElse("no failure");
    }

    @Override
    public void close() {
        if (listener != null) {
            listener.close();
        }
        domains.forEach(ProtectionDomain::close);
        sends.close();
        receives.close();
    }
}
