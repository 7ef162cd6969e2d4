package dev.verbena.soft.iwarp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.Access;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.Completions;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.ReceiveBatch;
import dev.verbena.verbs.SendBatch;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** One end of a connection that posts a seeded mix of requests, and checks every byte and completion of them. */
final class Traffic {
    private static final int REQUESTS = 24;

    /** Request n of either end uses the bytes from {@code offset} in the regions of both. */
    private record Request(Opcode opcode, int offset, int length, boolean signalled) {}

    final QueuePair queuePair;
    private final SplittableRandom random;
    private final CompletionQueue queue;
    private final Completions cursor = new Completions(8);
    private final List<Request> requests = new ArrayList<>();
    private final int span;
    private final MemoryRegion source;
    private final MemoryRegion landing;
    private final MemoryRegion fetched;
    private final SendBatch batch;
    private final List<String> log = new ArrayList<>();
    private Traffic peer;
    private int posted;
    private int completed;
    private int receivesLeft;
    private long lastReceive = -1;
    private boolean failed;

    Traffic(Device device, SplittableRandom random, int maxLength) throws RdmaException {
        this.random = random;
        int offset = 0;
        for (int id = 0; id < REQUESTS; id++) {
            Opcode opcode = List.of(Opcode.SEND, Opcode.WRITE, Opcode.READ).get(random.nextInt(3));
            int length = random.nextInt(random.nextBoolean() ? Math.min(64, maxLength) : maxLength);
            requests.add(new Request(opcode, offset, length, id % 4 == 3 || random.nextBoolean()));
            offset += length;
        }
        span = REQUESTS * maxLength;
        source = device.allocate(span, Access.REMOTE_READ);
        landing = device.allocate(span, Access.REMOTE_WRITE);
        fetched = device.allocate(span, Access.READ_SINK);
        byte[] bytes = new byte[span];
        random.nextBytes(bytes);
        source.memory().copyFrom(MemorySegment.ofArray(bytes));
        queue = device.createCompletionQueue(2 * REQUESTS);
        QueuePairOptions options = QueuePairOptions.defaults()
                .withSendDepth(8)
                .withGatherEntries(2)
                .withScatterEntries(2)
                .withInlineBytes(64)
                .withReadDepths(2, 2);
        queuePair = device.domain().createQueuePair(queue, options);
        batch = queuePair.sendBatch(4);
    }

    void expect(Traffic peer) {
        this.peer = peer;
        ReceiveBatch receives = queuePair.receiveBatch(REQUESTS);
        for (int id = 0; id < REQUESTS; id++) {
            Request send = peer.requests.get(id);
            if (send.opcode == Opcode.SEND) {
                int split = random.nextInt(send.length + 1);
                receives.receive(id)
                        .into(landing, send.offset, split)
                        .into(landing, send.offset + split, send.length - split);
            }
        }
        receivesLeft = receives.size();
        assertThat(receives.post()).isTrue();
    }

    boolean isDone() {
        return completed == REQUESTS && receivesLeft == 0;
    }

    /** Posts a few requests if they fit, and takes what has completed. */
    void work(Duration patience) throws Exception {
        if (queuePair.state() == QueuePair.State.READY_TO_SEND || queuePair.state() == QueuePair.State.ERROR) {
            for (int more = random.nextInt(1, 5); batch.size() < more && posted < REQUESTS; posted++) {
                add(posted, requests.get(posted));
            }
            batch.post();
        }
        queue.await(cursor, patience);
        while (cursor.next()) {
            log.add(cursor.opcode() + " " + cursor.id() + " " + cursor.status());
            if (cursor.opcode() == Opcode.RECEIVE) {
                checkReceive();
            } else {
                checkRequest();
            }
        }
    }

    private void add(int id, Request request) {
        int split = random.nextInt(request.length + 1);
        switch (request.opcode) {
            case SEND -> batch.send(id);
            case WRITE ->
                batch.write(
                        id,
                        peer.landing.remote().address() + request.offset,
                        peer.landing.remote().key());
            default ->
                batch.read(
                        id,
                        peer.source.remote().address() + request.offset,
                        peer.source.remote().key());
        }
        if (request.opcode == Opcode.READ) {
            batch.into(fetched, request.offset, split).into(fetched, request.offset + split, request.length - split);
        } else if (request.length <= 64 && random.nextBoolean()) {
            batch.inline(source.memory(), request.offset, request.length);
        } else {
            batch.from(source, request.offset, split).from(source, request.offset + split, request.length - split);
        }
        if (!request.signalled) {
            batch.unsignalled();
        }
        if (random.nextInt(8) == 0) {
            batch.fenced();
        }
    }

    private void checkRequest() {
        assertThat(cursor.id()).as("completions come once, in order").isGreaterThanOrEqualTo(completed);
        for (; completed < cursor.id(); completed++) {
            assertThat(requests.get(completed).signalled || failed)
                    .as("request %d was passed over", completed)
                    .isFalse();
        }
        Request request = requests.get(completed++);
        assertThat(failed && cursor.succeeded()).as("a success after a failure").isFalse();
        failed |= !cursor.succeeded();
        if (cursor.succeeded() && request.opcode == Opcode.READ) {
            assertSame(peer.source, fetched, request);
        }
    }

    private void checkReceive() {
        assertThat(cursor.id()).isGreaterThan(lastReceive);
        lastReceive = cursor.id();
        receivesLeft--;
        if (cursor.succeeded()) {
            assertThat(cursor.length()).isEqualTo(peer.requests.get((int) lastReceive).length);
            checkLandedUpTo((int) lastReceive + 1);
        }
    }

    /** A message arrives only after every Send and Write ahead of it. */
    private void checkLandedUpTo(int count) {
        peer.requests.subList(0, count).stream()
                .filter(request -> request.opcode != Opcode.READ)
                .forEach(request -> assertSame(peer.source, landing, request));
    }

    /** Each byte is the right one or was never written; and all have come, unless the connection failed. */
    void checkLanded(boolean all) {
        byte[] expected = Rig.bytesOf(peer.source);
        byte[] actual = Rig.bytesOf(landing);
        assertThat(IntStream.range(0, span)
                        .filter(at -> actual[at] != 0 && actual[at] != expected[at])
                        .findFirst())
                .as("a wrong byte")
                .isEmpty();
        if (all) {
            checkLandedUpTo(REQUESTS);
        }
    }

    private static void assertSame(MemoryRegion expected, MemoryRegion actual, Request request) {
        long end = (long) request.offset + request.length;
        assertThat(MemorySegment.mismatch(expected.memory(), request.offset, end, actual.memory(), request.offset, end))
                .as("the first wrong byte of %s", request)
                .isEqualTo(-1);
    }

    List<String> log() {
        return log;
    }
}
