package dev.verbena.soft.io.shm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.soft.net.NetworkException;
import dev.verbena.soft.sim.PipeBuffer;
import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;

/**
 * A real ring, with its writer and reader, as one direction of a simulated connection. This class stands in for the
 * files and the Unix socket. The seed chooses when a notice arrives, when an end stops polling and relies on a doorbell,
 * and whether the ring may grow.
 */
final class SimulatedRing implements PipeBuffer, RingWriter.Backing {
    /** What a test can ask to have happened. */
    enum Event {
        EXTENDED,
        EXTENSION_DECLINED,
        EXTENSION_RELEASED,
        GROWN,
        GROWTH_REFUSED,
        READER_WOKEN,
        WRITER_WOKEN
    }

    private final SplittableRandom random;
    private final Set<Event> events;
    private final Ring ring;
    private final RingWriter writer;
    private final RingReader reader;
    private final ArrayDeque<Runnable> toReader = new ArrayDeque<>();
    private final ArrayDeque<Runnable> toWriter = new ArrayDeque<>();

    /** The most that the file system spares for an extension. */
    private final int spareBytes;

    /** The buffer's limit is the end of the allocated pages, so an access that would raise SIGBUS throws. */
    private ByteBuffer extension;

    private boolean extended;
    private boolean readerSleeps;
    private boolean writerSleeps;

    SimulatedRing(Arena arena, SplittableRandom random, Set<Event> events) {
        this.random = random;
        this.events = events;
        spareBytes = Ring.MAX_DATA >> random.nextInt(10);
        ring = new Ring(arena.allocate(Ring.MAPPING_BYTES, Ring.PAGE).asByteBuffer(), random.nextInt(2));
        writer = new RingWriter(ring, this, () -> toReader.add(this::wakeReader));
        reader = new RingReader(ring, () -> toWriter.add(this::wakeWriter));
    }

    @Override
    public int segmentBytes() {
        return Integer.MAX_VALUE;
    }

    @Override
    public boolean isWritable() {
        return !writerSleeps && writer.isWritable();
    }

    @Override
    public boolean isReadable() {
        return !readerSleeps && reader.isReadable();
    }

    @Override
    public long write(ByteBuffer[] from) throws NetworkException {
        checkIdleSometimes();
        long count = writer.write(from, from.length);
        writerSleeps = false;
        if (!writer.isWritable() && random.nextBoolean()) {
            ring.arm(Ring.Event.ROOM);
            writerSleeps = true;
        }
        return count;
    }

    @Override
    public int read(ByteBuffer into) throws NetworkException {
        int count = reader.read(into);
        if (count > 0 && !reader.isReadable() && random.nextInt(4) == 0) {
            ring.arm(Ring.Event.DATA);
            readerSleeps = true;
        }
        return count;
    }

    private void wakeReader() {
        note(Event.READER_WOKEN, readerSleeps);
        readerSleeps = false;
    }

    private void wakeWriter() {
        note(Event.WRITER_WOKEN, writerSleeps);
        writerSleeps = false;
    }

    @Override
    public void addSteps(List<Runnable> possible) {
        if (!toReader.isEmpty()) {
            possible.add(() -> toReader.remove().run());
        }
        if (!toWriter.isEmpty()) {
            possible.add(() -> toWriter.remove().run());
        }
    }

    @Override
    public boolean requestExtension() {
        assertThat(extension).as("the extension that the writer already has").isNull();
        if (spareBytes < Ring.PAGE) {
            return false;
        }
        ByteBuffer offered = ByteBuffer.allocate(spareBytes).limit(Ring.PAGE);
        extension = offered;
        toReader.add(() -> onOffered(offered));
        return true;
    }

    private void onOffered(ByteBuffer offered) {
        boolean mapped = random.nextInt(8) != 0;
        reader.setExtension(mapped ? offered : null);
        toWriter.add(mapped ? this::onMapped : this::onDeclined);
    }

    private void onMapped() {
        events.add(Event.EXTENDED);
        extended = true;
        writer.extend(extension);
        // Any notice makes the end that gets it poll again.
        writerSleeps = false;
    }

    private void onDeclined() {
        events.add(Event.EXTENSION_DECLINED);
        extension = null;
        writer.extensionDeclined();
    }

    @Override
    public boolean allocate(int offset, int length) {
        assertThat(offset).as("where growth begins").isEqualTo(extension.limit());
        boolean spared = offset + length <= spareBytes;
        events.add(spared ? Event.GROWN : Event.GROWTH_REFUSED);
        if (spared) {
            extension.limit(offset + length);
        }
        return spared;
    }

    /** The real timer fires between any two writes. A run is too short for it, so the seed chooses. */
    private void checkIdleSometimes() {
        while (extended && random.nextInt(4) == 0) {
            if (writer.leaveExtensionIfIdle()) {
                events.add(Event.EXTENSION_RELEASED);
                extended = false;
                extension = null;
                toReader.add(() -> reader.setExtension(null));
            }
        }
    }

    private void note(Event event, boolean happened) {
        if (happened) {
            events.add(event);
        }
    }
}
