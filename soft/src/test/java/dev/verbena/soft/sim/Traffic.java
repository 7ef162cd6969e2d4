package dev.verbena.soft.sim;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.Access;
import dev.verbena.verbs.Capability;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.Completions;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceInfo;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.ReceiveBatch;
import dev.verbena.verbs.RemoteRegion;
import dev.verbena.verbs.SendBatch;
import dev.verbena.verbs.Status;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * One end of a connection that posts a seeded mix of all the requests that its device has, and checks every byte and
 * completion of them.
 */
public final class Traffic {
    private static final int REQUESTS = 24;

    /**
     * Request n of either end uses the bytes from {@code offset} in the regions of both. Each atomic adds one to the
     * peer's counter, and so must find the number of those before it.
     */
    private record Request(Opcode opcode, int offset, int length, boolean signalled, boolean immediate, long atomics) {
        boolean pushes() {
            return opcode == Opcode.SEND || opcode == Opcode.WRITE;
        }
    }

    public final QueuePair queuePair;
    private final SplittableRandom random;
    private final CompletionQueue queue;
    private final Completions cursor = new Completions(8);
    private final List<Request> requests = new ArrayList<>();
    private final byte[] original;
    private final MemoryRegion source;
    private final MemoryRegion landing;
    private final MemoryRegion fetched;
    private final MemoryRegion counter;
    private final SendBatch batch;
    private final ReceiveBatch receives;
    private final List<String> log = new ArrayList<>();
    private Traffic peer;
    private long atomics;
    private int trespass = -1;
    private int turnsWithoutReceives;
    private int posted;
    private int completed;
    private int receivesLeft;
    private long lastReceive = -1;
    private boolean failed;

    public Traffic(Device device, SplittableRandom random, int maxLength) throws RdmaException {
        this(device, 0, random, maxLength);
    }

    public Traffic(Device device, int group, SplittableRandom random, int maxLength) throws RdmaException {
        this.random = random;
        DeviceInfo info = device.info();
        original = new byte[REQUESTS / 4 * maxLength + REQUESTS * 64];
        plan(info, maxLength);
        fill(original);
        source = device.allocate(original.length, Access.REMOTE_READ);
        source.memory().copyFrom(MemorySegment.ofArray(original));
        landing = device.allocate(original.length, Access.REMOTE_WRITE);
        fetched = device.allocate(original.length, Access.READ_SINK);
        counter = device.allocate(Long.BYTES, info.has(Capability.ATOMICS) ? Access.REMOTE_ATOMIC : Access.LOCAL_WRITE);
        queue = device.createCompletionQueue(2 * REQUESTS, group);
        QueuePairOptions options = QueuePairOptions.defaults()
                .withSendDepth(8)
                .withGatherEntries(2)
                .withScatterEntries(2)
                .withInlineBytes(64)
                .withReadDepths(2, 2);
        queuePair = device.domain().createQueuePair(queue, options);
        batch = queuePair.sendBatch(4);
        receives = queuePair.receiveBatch(REQUESTS);
        turnsWithoutReceives = info.has(Capability.RETRIES) && random.nextInt(4) == 0 ? random.nextInt(1, 4) : 0;
    }

    /** It gives the bytes that {@code nextBytes} would. That stores them one at a time, which took a tenth of a run. */
    private void fill(byte[] bytes) {
        ByteBuffer buffer = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        while (buffer.remaining() >= Long.BYTES) {
            buffer.putLong(random.nextLong());
        }
        byte[] rest = new byte[buffer.remaining()];
        random.nextBytes(rest);
        buffer.put(rest);
    }

    private void plan(DeviceInfo info, int maxLength) {
        List<Opcode> opcodes = new ArrayList<>(List.of(Opcode.SEND, Opcode.WRITE, Opcode.READ));
        if (info.has(Capability.ATOMICS)) {
            opcodes.add(random.nextBoolean() ? Opcode.FETCH_ADD : Opcode.COMPARE_SWAP);
        }
        int offset = 0;
        for (int id = 0; id < REQUESTS; id++) {
            Opcode opcode = opcodes.get(random.nextInt(opcodes.size()));
            int room = original.length - offset - 64 * (REQUESTS - id - 1);
            boolean atomic = opcode == Opcode.FETCH_ADD || opcode == Opcode.COMPARE_SWAP;
            int length = atomic ? Long.BYTES : random.nextInt(Math.min(maxLength, random.nextBoolean() ? 64 : room));
            boolean immediate =
                    info.has(Capability.IMMEDIATE_DATA) && !atomic && opcode != Opcode.READ && random.nextInt(3) == 0;
            requests.add(new Request(opcode, offset, length, id % 4 == 3 || random.nextBoolean(), immediate, atomics));
            atomics += atomic ? 1 : 0;
            offset += length;
        }
    }

    public void expect(Traffic peer) {
        this.peer = peer;
        for (int id = 0; id < REQUESTS; id++) {
            Request request = peer.requests.get(id);
            if (request.opcode == Opcode.SEND) {
                int split = random.nextInt(request.length + 1);
                receives.receive(id)
                        .into(landing, request.offset, split)
                        .into(landing, request.offset + split, request.length - split);
            } else if (request.immediate) {
                receives.receive(id);
            }
        }
        receivesLeft = receives.size();
        postReceivesIfDue();
    }

    private void postReceivesIfDue() {
        if (turnsWithoutReceives-- == 0) {
            assertThat(receives.post()).isTrue();
        }
    }

    /** Aims the first Write that has any bytes at memory that is open only to Reads, and tells whether there is one. */
    public boolean trespass() {
        trespass = IntStream.range(0, REQUESTS)
                .filter(id -> requests.get(id).opcode == Opcode.WRITE && requests.get(id).length > 0)
                .findFirst()
                .orElse(-1);
        return trespass >= 0;
    }

    public boolean isDone() {
        return completed == REQUESTS && receivesLeft == 0;
    }

    public boolean hasSucceeded() {
        return isDone() && log.stream().allMatch(line -> line.endsWith(Status.SUCCESS.name()));
    }

    /** Posts a few requests if they fit, and takes what has completed. */
    public void work(Duration patience) throws Exception {
        postReceivesIfDue();
        if (queuePair.state() == QueuePair.State.READY_TO_SEND || queuePair.state() == QueuePair.State.ERROR) {
            for (int more = random.nextInt(1, 5); batch.size() < more && posted < REQUESTS; posted++) {
                add(posted, requests.get(posted));
            }
            batch.post();
        }
        queue.await(cursor, patience);
        while (cursor.next()) {
            log.add(cursor.opcode() + " " + cursor.id() + " " + cursor.status());
            if (cursor.opcode() == Opcode.RECEIVE || cursor.opcode() == Opcode.RECEIVE_WRITE) {
                checkReceive();
            } else {
                checkRequest();
            }
        }
    }

    private void add(int id, Request request) {
        int split = random.nextInt(request.length + 1);
        RemoteRegion far = switch (request.opcode) {
            case SEND, WRITE -> id == trespass ? peer.source.remote() : peer.landing.remote();
            case READ -> peer.source.remote();
            default -> peer.counter.remote();
        };
        switch (request.opcode) {
            case SEND -> batch.send(id);
            case WRITE -> batch.write(id, far.address() + (id == trespass ? 0 : request.offset), far.key());
            case READ -> batch.read(id, far.address() + request.offset, far.key());
            case FETCH_ADD -> batch.fetchAdd(id, far.address(), far.key(), 1);
            default -> batch.compareSwap(id, far.address(), far.key(), request.atomics, request.atomics + 1);
        }
        if (request.opcode == Opcode.READ) {
            batch.into(fetched, request.offset, split).into(fetched, request.offset + split, request.length - split);
        } else if (!request.pushes()) {
            batch.into(fetched, request.offset, request.length);
        } else if (request.length <= 64 && random.nextBoolean()) {
            batch.inline(source.memory(), request.offset, request.length);
        } else {
            batch.from(source, request.offset, split).from(source, request.offset + split, request.length - split);
        }
        if (request.immediate) {
            batch.immediate(~id);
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
            checkFetched(requests.get(completed));
        }
        Request request = requests.get(completed++);
        assertThat(failed && cursor.succeeded()).as("a success after a failure").isFalse();
        failed |= !cursor.succeeded();
        if (cursor.succeeded()) {
            checkFetched(request);
        }
    }

    private void checkFetched(Request request) {
        if (request.opcode == Opcode.READ) {
            assertSame(peer.source, fetched, request);
        } else if (!request.pushes()) {
            assertThat(fetched.memory().get(JAVA_LONG_UNALIGNED, request.offset))
                    .as("what %s found", request)
                    .isEqualTo(request.atomics);
        }
    }

    private void checkReceive() {
        assertThat(cursor.id()).isGreaterThan(lastReceive);
        int since = (int) lastReceive + 1;
        lastReceive = cursor.id();
        receivesLeft--;
        if (cursor.succeeded()) {
            Request request = peer.requests.get((int) lastReceive);
            assertThat(cursor.length()).isEqualTo(request.length);
            assertThat(cursor.hasImmediate() && cursor.immediate() == ~lastReceive)
                    .isEqualTo(request.immediate);
            // A message arrives only after every Send and Write ahead of it.
            peer.requests.subList(since, (int) lastReceive + 1).stream()
                    .filter(Request::pushes)
                    .forEach(earlier -> assertSame(peer.source, landing, earlier));
        }
    }

    /**
     * Each byte is the right one or was never written; all have come, unless the connection failed; and none that the
     * peer was not to touch has changed.
     */
    public void checkLanded(boolean all) {
        byte[] actual = landing.memory().toArray(JAVA_BYTE);
        byte[] expected = new byte[actual.length];
        peer.requests.stream()
                .filter(Request::pushes)
                .forEach(push -> System.arraycopy(peer.original, push.offset, expected, push.offset, push.length));
        for (int at = 0; !all && at < actual.length; at++) {
            expected[at] = actual[at] == 0 ? 0 : expected[at];
        }
        assertThat(Arrays.mismatch(actual, expected)).as("the first wrong byte").isEqualTo(-1);
        assertThat(source.memory().mismatch(MemorySegment.ofArray(original)))
                .as("the first changed byte of what the peer may only read")
                .isEqualTo(-1);
        assertThat(counter.memory().get(JAVA_LONG, 0))
                .as("the atomics that ran")
                .isBetween(all ? peer.atomics : 0, peer.atomics);
    }

    private static void assertSame(MemoryRegion expected, MemoryRegion actual, Request request) {
        long end = (long) request.offset + request.length;
        assertThat(MemorySegment.mismatch(expected.memory(), request.offset, end, actual.memory(), request.offset, end))
                .as("the first wrong byte of %s", request)
                .isEqualTo(-1);
    }

    public List<String> log() {
        return log;
    }
}
