package dev.verbena.soft.io.shm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbena.soft.net.NetworkException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.SplittableRandom;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

/** A writer and a reader on one ring, in one thread. */
class RingTest {
    private static final byte[] STREAM = new byte[3 * Ring.MAX_DATA];

    static {
        new SplittableRandom(1).nextBytes(STREAM);
    }

    /** One direction of a mapping, whose data area may grow up to a limit. */
    private static final class Pipe {
        final ByteBuffer mapping = ByteBuffer.allocateDirect(Ring.MAPPING_BYTES);
        final Ring ring;
        final RingWriter writer;
        final RingReader reader;
        final ByteBuffer received = ByteBuffer.allocate(STREAM.length);
        final int limit;
        int backed = Ring.PAGE;
        int sent;
        int dataDoorbells;
        int roomDoorbells;

        Pipe(int direction, int limit) {
            this.limit = limit;
            ring = new Ring(mapping, direction);
            writer = new RingWriter(ring, this::allocate, () -> dataDoorbells++);
            reader = new RingReader(ring, () -> roomDoorbells++);
        }

        private boolean allocate(int offset, int length) {
            assertThat(offset).as("where growth begins").isEqualTo(ring.data() + backed);
            if (backed + length > limit) {
                return false;
            }
            backed += length;
            return true;
        }

        /** Offers the stream's next bytes in two buffers, and returns whether all were taken. */
        boolean write(int first, int second) throws NetworkException {
            ByteBuffer[] from = {ByteBuffer.wrap(STREAM, sent, first), ByteBuffer.wrap(STREAM, sent + first, second)};
            long taken = writer.write(from, 2);
            assertThat(from[0].remaining() + from[1].remaining()).isEqualTo(first + second - taken);
            sent += (int) taken;
            return taken == first + second;
        }

        void read(int most) throws NetworkException {
            int waiting = sent - received.position();
            assertThat(reader.isReadable()).isEqualTo(waiting > 0);
            received.limit(Math.min(STREAM.length, received.position() + most));
            assertThat(reader.read(received)).isEqualTo(Math.min(waiting, most));
        }

        /** Runs random writes and reads, each of up to 2^bits bytes. An end that must wait checks its doorbell. */
        void run(SplittableRandom random, int writeBits, int readBits) throws NetworkException {
            for (int step = 0; step < 1500 && sent < STREAM.length; step++) {
                if (random.nextBoolean()) {
                    read(size(random, readBits));
                    continue;
                }
                int length = Math.min(size(random, writeBits), STREAM.length - sent);
                int first = random.nextInt(length + 1);
                int rung = dataDoorbells;
                int before = sent;
                ring.arm(Ring.Event.DATA);
                boolean whole = write(first, length - first);
                assertThat(dataDoorbells - rung).isEqualTo(sent > before ? 1 : 0);
                if (!whole && random.nextInt(4) == 0) {
                    drainAndWakeTheWriter();
                }
            }
            read(STREAM.length);
        }

        private void drainAndWakeTheWriter() throws NetworkException {
            assertThat(writer.isWritable()).as("writable when full").isFalse();
            int rung = roomDoorbells;
            ring.arm(Ring.Event.ROOM);
            read(STREAM.length);
            assertThat(roomDoorbells).isEqualTo(rung + 1);
            assertThat(writer.isWritable()).as("writable when empty").isTrue();
        }

        private static int size(SplittableRandom random, int bits) {
            return 1 + random.nextInt(1 << random.nextInt(bits + 1));
        }

        void assertIntact() {
            assertThat(Arrays.mismatch(received.array(), 0, received.position(), STREAM, 0, sent))
                    .as("the first wrong byte")
                    .isEqualTo(-1);
            // In a real mapping, a byte beyond the backed part could raise SIGBUS.
            int unbacked = Ring.MAX_DATA - backed;
            assertThat(mapping.slice(ring.data() + backed, unbacked).mismatch(ByteBuffer.allocate(unbacked)))
                    .as("the first byte written beyond the backed part")
                    .isEqualTo(-1);
        }
    }

    @Property(tries = 80, seed = "1")
    void bytesArriveInOrderWhateverTheSizesAndHoweverFarTheRingMayGrow(
            @ForAll long seed,
            @ForAll @IntRange(min = 0, max = 21) int writeBits,
            @ForAll @IntRange(min = 0, max = 21) int readBits,
            @ForAll @IntRange(min = 0, max = 8) int doublings,
            @ForAll @IntRange(min = 0, max = 1) int direction)
            throws Exception {
        Pipe pipe = new Pipe(direction, Math.min(Ring.PAGE << doublings, Ring.MAX_DATA));

        pipe.run(new SplittableRandom(seed), writeBits, readBits);

        assertThat(pipe.sent).isPositive();
        pipe.assertIntact();
    }

    @Example
    void bulkDataGrowsTheRingToItsLimit() throws Exception {
        assertThat(sendAll(Ring.MAX_DATA).backed).isEqualTo(Ring.MAX_DATA);
    }

    @Example
    void bulkDataCrossesARingThatCannotGrow() throws Exception {
        assertThat(sendAll(Ring.PAGE).backed).isEqualTo(Ring.PAGE);
    }

    private static Pipe sendAll(int limit) throws NetworkException {
        Pipe pipe = new Pipe(0, limit);
        for (int rounds = 0; !pipe.write(0, STREAM.length - pipe.sent); rounds++) {
            assertThat(rounds).isLessThan(STREAM.length / Ring.LINE);
            pipe.read(STREAM.length);
        }
        pipe.read(STREAM.length);
        pipe.assertIntact();
        return pipe;
    }

    @Example
    void aRecordThatEndsBeyondTheDataAreaIsRefused() {
        Pipe pipe = new Pipe(0, Ring.PAGE);
        pipe.ring.publish(0, 2 * Ring.LINE, Ring.MAX_DATA - Ring.LINE);

        assertThatThrownBy(() -> pipe.reader.read(pipe.received)).hasMessageContaining("Record 0 has the header");
    }

    @Example
    void aReaderThatClaimsMoreThanWasWrittenIsRefused() {
        Pipe pipe = new Pipe(0, Ring.PAGE);
        pipe.ring.setConsumed(1_000_000);

        assertThatThrownBy(() -> pipe.write(0, STREAM.length)).hasMessageContaining("claims to have read 1000000");
    }
}
