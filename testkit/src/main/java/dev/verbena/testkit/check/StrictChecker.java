package dev.verbena.testkit.check;

import dev.verbena.soft.memory.RegionUnavailable;
import dev.verbena.soft.memory.SgeCursor;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.spi.RegionHandle;
import dev.verbena.verbs.spi.WorkRequest;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Strict mode for one queue pair: it finds misuse that an adapter would not report. The caller serializes all calls, and
 * makes none once the queue pair has failed.
 */
public final class StrictChecker {
    private static final int PIECE_BYTES = 16 << 10;

    /** The checksum of a request's buffers when it was posted, and the stack of that call. */
    private record Snapshot(long checksum, Throwable place) {}

    private static final class Outstanding {
        final WorkRequest request;

        /** Null if the buffers are not to be checked, or have been. */
        @Nullable
        Snapshot snapshot;

        Outstanding(WorkRequest request) {
            this.request = request;
        }
    }

    private final String host;
    private final FailureLog log;

    /** The requests that no polled completion covers yet, oldest first. */
    private final Deque<Outstanding> outstanding = new ArrayDeque<>();

    public StrictChecker(String host, FailureLog log) {
        this.host = host;
        this.log = log;
    }

    public static WorkRequest copyOf(WorkRequest request) {
        WorkRequest copy = new WorkRequest(request.entries, request.inline ? (int) request.length : 0);
        copy.copyFrom(request);
        return copy;
    }

    /** The send queue has taken a request. {@code willRun} is false if an injected fault keeps it from running. */
    public void onPosted(WorkRequest request, boolean willRun) {
        Outstanding posted = new Outstanding(copyOf(request));
        if (willRun && fetches(request)) {
            beforeDeviceWrites(request);
        } else if (willRun
                && (request.opcode == Opcode.SEND || request.opcode == Opcode.WRITE)
                && !request.inline
                && !sendsFetchedData(request)) {
            checksum(request)
                    .ifPresent(sum -> posted.snapshot = new Snapshot(sum, new Throwable("It was posted here")));
        }
        outstanding.add(posted);
    }

    /** A send completion stands for the oldest signalled request, and for the unsignalled ones before it. */
    public void onCompletionPolled() {
        Outstanding done;
        do {
            done = outstanding.remove();
            checkUnchanged(done);
        } while (!done.request.signalled);
    }

    /**
     * The device is about to write to the buffers of a receive, Read or atomic. Outstanding requests that send from the same
     * memory, as in a ping-pong with one buffer, are checked now, so that the program is not blamed for that write.
     */
    public void beforeDeviceWrites(WorkRequest sink) {
        outstanding.stream().filter(posted -> overlap(posted.request, sink)).forEach(this::checkUnchanged);
    }

    private void checkUnchanged(Outstanding posted) {
        Snapshot snapshot = posted.snapshot;
        posted.snapshot = null;
        if (snapshot != null && checksum(posted.request).orElse(snapshot.checksum()) != snapshot.checksum()) {
            log.addMistake(
                    "The buffer of " + name(posted.request) + " on " + host
                            + " changed before its completion was polled",
                    snapshot.place());
        }
    }

    /** Reports a request that still uses the region, or else {@code receive}, which is posted into it. */
    public void beforeRegionCloses(RegionHandle region, @Nullable WorkRequest receive) {
        requests()
                .filter(request -> request.uses(region))
                .map(StrictChecker::name)
                .findFirst()
                .or(() -> Optional.ofNullable(receive).map(posted -> "receive " + posted.id))
                .ifPresent(user -> log.addMistake(
                        "A region on " + host + " was closed while " + user
                                + " was using it. Poll its completion first, or close its queue pair",
                        new Throwable("It was closed here")));
    }

    /** A post has filled the send queue, or has found no room in it. */
    public void onSendQueueFull() {
        if (requests().noneMatch(request -> request.signalled)) {
            log.addMistake(
                    "A send queue on " + host + " is filled with " + outstanding.size()
                            + " unsignalled requests, so no completion will ever make room. Signal one before it is full",
                    new Throwable("It was filled here"));
        }
    }

    private Stream<WorkRequest> requests() {
        return outstanding.stream().map(posted -> posted.request);
    }

    /** A fenced request may send data that an earlier Read or atomic has yet to fetch. */
    private boolean sendsFetchedData(WorkRequest request) {
        return request.fenced && requests().anyMatch(earlier -> fetches(earlier) && overlap(earlier, request));
    }

    private static boolean fetches(WorkRequest request) {
        return request.opcode == Opcode.READ
                || request.opcode == Opcode.FETCH_ADD
                || request.opcode == Opcode.COMPARE_SWAP;
    }

    private static boolean overlap(WorkRequest one, WorkRequest other) {
        for (int mine = 0; mine < one.entries; mine++) {
            for (int theirs = 0; theirs < other.entries; theirs++) {
                if (one.region(mine).equals(other.region(theirs))
                        && one.offset(mine) < other.offset(theirs) + other.length(theirs)
                        && other.offset(theirs) < one.offset(mine) + one.length(mine)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Empty if the region was closed or freed, which is reported separately. */
    private static OptionalLong checksum(WorkRequest request) {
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

    private static String name(WorkRequest request) {
        return request.opcode.name().toLowerCase(Locale.ROOT) + " " + request.id;
    }
}
