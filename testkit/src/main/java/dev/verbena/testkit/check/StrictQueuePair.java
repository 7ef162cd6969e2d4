package dev.verbena.testkit.check;

import dev.verbena.soft.memory.RegionUnavailable;
import dev.verbena.soft.memory.SgeCursor;
import dev.verbena.testkit.check.CheckedRequest.Buffer;
import dev.verbena.verbs.spi.RegionHandle;
import dev.verbena.verbs.spi.WorkRequest;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Strict mode for a queue pair of the Java API: it feeds a {@link StrictChecker}, and logs what that finds. */
public final class StrictQueuePair {
    private static final int PIECE_BYTES = 16 << 10;

    private final String host;
    private final FailureLog log;
    private final StrictChecker<Posted> checker;

    public StrictQueuePair(String host, FailureLog log) {
        this.host = host;
        this.log = log;
        checker = new StrictChecker<>(changed -> log.addMistake(
                "The buffer of " + changed.name() + " on " + host + " changed before its completion was polled",
                changed.place));
    }

    public static WorkRequest copyOf(WorkRequest request) {
        WorkRequest copy = new WorkRequest(request.entries, request.inline ? (int) request.length : 0);
        copy.copyFrom(request);
        return copy;
    }

    /** As {@link StrictChecker#onPosted}. */
    public void onPosted(WorkRequest request, boolean willRun) {
        checker.onPosted(new Posted(copyOf(request)), willRun);
    }

    public void onCompletionPolled() {
        checker.onCompletion();
    }

    /** A message is about to be placed in the receive. */
    public void beforeDeviceWrites(WorkRequest receive) {
        checker.beforeDeviceWrites(buffersOf(receive));
    }

    /** Reports a request that still uses the region, or else {@code receive}, which is posted into it. */
    public void beforeRegionCloses(RegionHandle region, @Nullable WorkRequest receive) {
        checker.find(posted -> posted.request.uses(region))
                .map(Posted::name)
                .or(() -> Optional.ofNullable(receive).map(posted -> "receive " + posted.id))
                .ifPresent(user -> log.addMistake(
                        "A region on " + host + " was closed while " + user
                                + " was using it. Poll its completion first, or close its queue pair",
                        new Throwable("It was closed here")));
    }

    /** A post has filled the send queue, or has found no room in it. */
    public void onSendQueueFull() {
        if (!checker.awaitsCompletion()) {
            log.addMistake(
                    "A send queue on " + host + " is filled with " + checker.outstanding()
                            + " unsignalled requests, so no completion will ever make room. Signal one before it is full",
                    new Throwable("It was filled here"));
        }
    }

    private static List<Buffer> buffersOf(WorkRequest request) {
        return IntStream.range(0, request.entries)
                .mapToObj(entry -> new Buffer(request.region(entry), request.offset(entry), request.length(entry)))
                .toList();
    }

    private static final class Posted implements CheckedRequest {
        private final WorkRequest request;
        private final List<Buffer> buffers;

        /** The stack of the call that posted it, if its buffers are checked. */
        private final @Nullable Throwable place;

        Posted(WorkRequest request) {
            this.request = request;
            buffers = buffersOf(request);
            place = bufferUse() == BufferUse.READ ? new Throwable("It was posted here") : null;
        }

        String name() {
            return request.opcode.name().toLowerCase(Locale.ROOT) + " " + request.id;
        }

        @Override
        public BufferUse bufferUse() {
            return switch (request.opcode) {
                case SEND, WRITE -> request.inline ? BufferUse.NONE : BufferUse.READ;
                case READ, FETCH_ADD, COMPARE_SWAP -> BufferUse.WRITTEN;
                default -> BufferUse.NONE;
            };
        }

        @Override
        public List<Buffer> buffers() {
            return buffers;
        }

        @Override
        public boolean isSignalled() {
            return request.signalled;
        }

        @Override
        public boolean isFenced() {
            return request.fenced;
        }

        @Override
        public OptionalLong checksum() {
            CRC32C sum = new CRC32C();
            byte[] piece = new byte[(int) Math.min(PIECE_BYTES, request.length)];
            SgeCursor cursor = new SgeCursor();
            try {
                cursor.start(request);
                for (long left = request.length; left > 0; left -= piece.length) {
                    int bytes = (int) Math.min(left, piece.length);
                    cursor.gather(MemorySegment.ofArray(piece), 0, bytes);
                    sum.update(piece, 0, bytes);
                }
                return OptionalLong.of(sum.getValue());
            } catch (RegionUnavailable e) {
                return OptionalLong.empty();
            }
        }
    }
}
