package dev.verbena.acceptance.wire;

import static dev.verbena.verbs.Access.LOCAL_WRITE;
import static dev.verbena.verbs.Access.READ_SINK;
import static dev.verbena.verbs.Access.REMOTE_READ;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.Completions;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RemoteRegion;
import dev.verbena.verbs.SendBatch;
import java.util.stream.Stream;

/** What decides when a request runs, and who hears of it. */
final class OrderCases {
    private static final int COUNT = 24;
    private static final int PIECE = 5001;
    private static final QueuePairOptions TWO_READS = Side.OPTIONS.withReadDepths(2, 2);

    private OrderCases() {}

    static Stream<WireCase> all() {
        return Stream.of(
                new WireCase("unsignalled Sends arrive in order", OrderCases::sendQuietly, OrderCases::receiveInOrder),
                new WireCase(
                        "a fenced Send carries what a Read fetched", OrderCases::echoFenced, OrderCases::checkEcho),
                new WireCase("a solicited Send wakes its receiver", OrderCases::solicit, OrderCases::awaitSolicited),
                new WireCase(
                        "Reads beyond the depth wait their turn", OrderCases::readMany, OrderCases::allowTwoReads));
    }

    private static void sendQuietly(Side side) throws Exception {
        side.connect();
        MemoryRegion source = side.holding(Data.of(1, COUNT * PIECE));
        SendBatch batch = side.batch();
        for (long id = 0; id < COUNT; id++) {
            batch.send(id).from(source, id * PIECE, PIECE).unsignalled();
        }
        side.meet();
        side.post(batch.send(COUNT));
        side.sent(COUNT);
    }

    private static void receiveInOrder(Side side) throws Exception {
        side.connect();
        MemoryRegion inbox = side.zeros((COUNT + 1) * PIECE, LOCAL_WRITE);
        for (long id = 0; id <= COUNT; id++) {
            side.receive(id, inbox, id * PIECE, PIECE);
        }
        side.meet();
        for (long id = 0; id <= COUNT; id++) {
            side.received(id, id < COUNT ? PIECE : 0);
        }
        Data.assertOnly(inbox, 0, Data.of(1, COUNT * PIECE));
    }

    private static void echoFenced(Side side) throws Exception {
        side.connect();
        MemoryRegion buffer = side.zeros(Data.LARGE, READ_SINK);
        RemoteRegion source = side.takeOffer();
        SendBatch batch = side.batch();
        batch.read(1, source.address(), source.key()).into(buffer, 0, Data.LARGE);
        side.post(batch.send(2).from(buffer, 0, Data.LARGE).fenced());
        side.sent(1);
        side.sent(2);
    }

    private static void checkEcho(Side side) throws Exception {
        side.connect();
        MemoryRegion inbox = side.zeros(Data.LARGE, LOCAL_WRITE);
        side.receive(1, inbox, 0, Data.LARGE);
        side.offer(side.holding(Data.of(1, Data.LARGE), REMOTE_READ).remote());
        side.received(1, Data.LARGE);
        Data.assertOnly(inbox, 0, Data.of(1, Data.LARGE));
    }

    // The Read gives the receiver time to find its queue empty, after which only the solicited bit wakes it.
    private static void solicit(Side side) throws Exception {
        side.connect();
        RemoteRegion source = side.takeOffer();
        MemoryRegion buffer = side.zeros(Data.LARGE, READ_SINK);
        side.post(side.batch().read(1, source.address(), source.key()).into(buffer, 0, Data.LARGE));
        side.sent(1);
        side.post(side.batch().send(2).from(buffer, 0, 8).solicited());
        side.sent(2);
    }

    private static void awaitSolicited(Side side) throws Exception {
        side.connect();
        side.receive(1, side.zeros(8, LOCAL_WRITE), 0, 8);
        Completions done = new Completions(1);
        side.offer(side.zeros(Data.LARGE, REMOTE_READ).remote());
        long start = System.nanoTime();
        side.receives.awaitSolicited(done, Side.PATIENCE);
        assertThat(System.nanoTime() - start).as("woken before the deadline").isLessThan(Side.PATIENCE.toNanos());
        assertThat(done.next()).isTrue();
        assertThat(done.length()).isEqualTo(8);
    }

    private static void readMany(Side side) throws Exception {
        side.connect(TWO_READS);
        assertThat(side.queuePair.outboundReadDepth()).isEqualTo(2);
        MemoryRegion sink = side.zeros(COUNT * PIECE, READ_SINK);
        RemoteRegion source = side.takeOffer();
        SendBatch batch = side.batch();
        for (long id = 0; id < COUNT; id++) {
            batch.read(id, source.address() + id * PIECE, source.key()).into(sink, id * PIECE, PIECE);
        }
        side.post(batch);
        for (long id = 0; id < COUNT; id++) {
            side.sent(id);
        }
        Data.assertOnly(sink, 0, Data.of(1, COUNT * PIECE));
    }

    private static void allowTwoReads(Side side) throws Exception {
        side.connect(TWO_READS);
        assertThat(side.queuePair.inboundReadDepth()).isEqualTo(2);
        side.offer(side.holding(Data.of(1, COUNT * PIECE), REMOTE_READ).remote());
    }
}
