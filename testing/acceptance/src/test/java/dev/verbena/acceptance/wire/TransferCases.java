package dev.verbena.acceptance.wire;

import static dev.verbena.verbs.Access.LOCAL_WRITE;
import static dev.verbena.verbs.Access.READ_SINK;
import static dev.verbena.verbs.Access.REMOTE_READ;
import static dev.verbena.verbs.Access.REMOTE_WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.Limit;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.ReceiveBatch;
import dev.verbena.verbs.RemoteRegion;
import dev.verbena.verbs.SendBatch;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Sends, Writes and Reads of each size and shape. Each lands amid zeros, which must stay. */
final class TransferCases {
    private static final int MARGIN = 37;
    private static final int[] SIZES = {0, 1, 3, 64, 1449, 4096, 65_537, Data.LARGE};
    // One entry is empty, and the others end in the middle of frames.
    private static final int[] GATHERED = {1, 70_001, 0, 2999};
    private static final int[] SCATTERED = {3000, 0, 7, 80_000};
    private static final int LIST_BYTES = IntStream.of(GATHERED).sum();
    private static final int STRIDE = 90_000;

    private TransferCases() {}

    static Stream<WireCase> all() {
        return Stream.of(
                new WireCase("Sends of each size", TransferCases::sendEachSize, TransferCases::receiveEachSize),
                new WireCase("Writes of each size", TransferCases::writeEachSize, TransferCases::checkEachWrite),
                new WireCase("Reads of each size", TransferCases::readEachSize, TransferCases::offerLargeSource),
                new WireCase("a gathered Send is scattered", TransferCases::gatherSend, TransferCases::scatter),
                new WireCase("a gathered Write", TransferCases::gatherWrite, side -> checkWrite(side, LIST_BYTES)),
                new WireCase(
                        "a Read into the longest list", TransferCases::scatterRead, TransferCases::offerLargeSource),
                new WireCase("an inline Send and Write", TransferCases::postInline, TransferCases::checkInline));
    }

    private static void sendEachSize(Side side) throws Exception {
        side.connect();
        MemoryRegion source = side.holding(Data.of(1, Data.LARGE));
        side.meet();
        for (int size : SIZES) {
            side.post(side.batch().send(size).from(source, 0, size));
            assertThat(side.sent(size).opcode()).isEqualTo(Opcode.SEND);
        }
    }

    private static void receiveEachSize(Side side) throws Exception {
        side.connect();
        List<MemoryRegion> inboxes = new ArrayList<>();
        for (int size : SIZES) {
            inboxes.add(side.zeros(size + 2 * MARGIN, LOCAL_WRITE));
            side.receive(size, inboxes.getLast(), MARGIN, size);
        }
        side.meet();
        for (int size : SIZES) {
            side.received(size, size);
            Data.assertOnly(inboxes.removeFirst(), MARGIN, Data.of(1, size));
        }
    }

    private static void writeEachSize(Side side) throws Exception {
        side.connect();
        MemoryRegion source = side.holding(Data.of(1, Data.LARGE));
        for (int size : SIZES) {
            RemoteRegion sink = side.takeOffer();
            side.post(side.batch()
                    .write(1, sink.address(), sink.key())
                    .from(source, 0, size)
                    .send(2));
            assertThat(side.sent(1).opcode()).isEqualTo(Opcode.WRITE);
            side.sent(2);
        }
    }

    private static void checkEachWrite(Side side) throws Exception {
        side.connect();
        for (int size : SIZES) {
            awaitWrite(side, size);
        }
    }

    private static void checkWrite(Side side, int size) throws Exception {
        side.connect();
        awaitWrite(side, size);
    }

    /** A Send behind a Write arrives only once the Write has been placed. */
    private static void awaitWrite(Side side, int size) throws Exception {
        MemoryRegion sink = side.zeros(size + 2 * MARGIN, REMOTE_WRITE);
        side.receive(1, sink, 0, 0);
        side.offer(sink.remote().slice(MARGIN, size));
        side.received(1, 0);
        Data.assertOnly(sink, MARGIN, Data.of(1, size));
    }

    // The Read of no bytes comes first, since siw answers one properly only while it is idle.
    private static void readEachSize(Side side) throws Exception {
        side.connect();
        RemoteRegion source = side.takeOffer();
        for (int size : SIZES) {
            MemoryRegion sink = side.zeros(size + 2 * MARGIN, READ_SINK);
            side.post(side.batch().read(1, source.address(), source.key()).into(sink, MARGIN, size));
            assertThat(side.sent(1).length()).isEqualTo(size);
            Data.assertOnly(sink, MARGIN, Data.of(1, size));
        }
    }

    static void offerLargeSource(Side side) throws Exception {
        side.connect();
        side.offer(side.holding(Data.of(1, Data.LARGE), REMOTE_READ).remote());
    }

    private static void gatherSend(Side side) throws Exception {
        side.connect();
        side.meet();
        side.post(gather(side, side.batch().send(1)));
        assertThat(side.sent(1).length()).isEqualTo(LIST_BYTES);
    }

    private static void gatherWrite(Side side) throws Exception {
        side.connect();
        RemoteRegion sink = side.takeOffer();
        side.post(
                gather(side, side.batch().write(1, sink.address(), sink.key())).send(2));
        side.sent(1);
        side.sent(2);
    }

    private static SendBatch gather(Side side, SendBatch batch) throws RdmaException {
        byte[] message = Data.of(1, LIST_BYTES);
        int start = 0;
        for (int length : GATHERED) {
            MemoryRegion piece = side.zeros(MARGIN + length);
            Data.put(piece, MARGIN, Arrays.copyOfRange(message, start, start + length));
            batch.from(piece, MARGIN, length);
            start += length;
        }
        return batch;
    }

    private static void scatter(Side side) throws Exception {
        side.connect();
        MemoryRegion inbox = side.zeros((long) SCATTERED.length * STRIDE, LOCAL_WRITE);
        ReceiveBatch batch = side.queuePair.receiveBatch(1).receive(1);
        for (int entry = 0; entry < SCATTERED.length; entry++) {
            batch.into(inbox, (long) entry * STRIDE, SCATTERED[entry]);
        }
        assertThat(batch.post()).isTrue();
        side.meet();
        side.received(1, LIST_BYTES);
        assertScattered(inbox, SCATTERED, LIST_BYTES);
    }

    private static void scatterRead(Side side) throws Exception {
        side.connect();
        int entries = (int) Math.min(SCATTERED.length, side.device.info().limit(Limit.READ_LIST_ENTRIES));
        int[] lengths = Arrays.copyOf(SCATTERED, entries);
        MemoryRegion sink = side.zeros((long) entries * STRIDE, READ_SINK);
        RemoteRegion source = side.takeOffer();
        SendBatch batch = side.batch().read(1, source.address(), source.key());
        for (int entry = 0; entry < entries; entry++) {
            batch.into(sink, (long) entry * STRIDE, lengths[entry]);
        }
        side.post(batch);
        side.sent(1);
        assertScattered(sink, lengths, IntStream.of(lengths).sum());
    }

    private static void assertScattered(MemoryRegion region, int[] lengths, int total) {
        ByteBuffer message = ByteBuffer.wrap(Data.of(1, total));
        byte[] expected = new byte[(int) region.length()];
        for (int entry = 0; entry < lengths.length; entry++) {
            message.get(expected, entry * STRIDE, Math.min(lengths[entry], message.remaining()));
        }
        Data.assertHolds(region.memory(), expected);
    }

    private static void postInline(Side side) throws Exception {
        side.connect();
        RemoteRegion sink = side.takeOffer();
        MemorySegment data = MemorySegment.ofArray(Data.of(1, Side.INLINE_BYTES));
        SendBatch batch = side.batch();
        batch.write(1, sink.address(), sink.key()).inline(data, 0, Side.INLINE_BYTES);
        batch.send(2).inline(data, 0, 2).inline(data, 2, 3);
        data.fill((byte) 0);
        side.post(batch);
        side.sent(1);
        side.sent(2);
    }

    private static void checkInline(Side side) throws Exception {
        side.connect();
        MemoryRegion sink = side.zeros(200, REMOTE_WRITE);
        MemoryRegion inbox = side.zeros(200, LOCAL_WRITE);
        side.receive(1, inbox, MARGIN, 100);
        side.offer(sink.remote().slice(MARGIN, Side.INLINE_BYTES));
        side.received(1, 5);
        Data.assertOnly(inbox, MARGIN, Data.of(1, 5));
        Data.assertOnly(sink, MARGIN, Data.of(1, Side.INLINE_BYTES));
    }
}
