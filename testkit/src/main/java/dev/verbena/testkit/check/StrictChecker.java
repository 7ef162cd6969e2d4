package dev.verbena.testkit.check;

import dev.verbena.testkit.check.CheckedRequest.Buffer;
import dev.verbena.testkit.check.CheckedRequest.BufferUse;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The rules of strict mode for one send queue, which find misuse that an adapter would not report. The caller words the
 * findings, for a Java program or a native one. It serializes all calls, and makes none once the queue pair has failed.
 */
public final class StrictChecker<R extends CheckedRequest> {
    private final class Outstanding {
        final R request;

        /** The checksum of the buffers when they were posted. Empty if they are not to be checked, or have been. */
        OptionalLong checksum = OptionalLong.empty();

        Outstanding(R request) {
            this.request = request;
        }
    }

    private final Consumer<R> onBufferChanged;

    /** The requests that no completion covers yet, oldest first. */
    private final Deque<Outstanding> outstanding = new ArrayDeque<>();

    public StrictChecker(Consumer<R> onBufferChanged) {
        this.onBufferChanged = onBufferChanged;
    }

    /** The send queue has taken a request. {@code willRun} is false if an injected fault keeps it from running. */
    public void onPosted(R request, boolean willRun) {
        Outstanding posted = new Outstanding(request);
        if (willRun && request.bufferUse() == BufferUse.WRITTEN) {
            beforeDeviceWrites(request.buffers());
        } else if (willRun && request.bufferUse() == BufferUse.READ && !sendsFetchedData(request)) {
            posted.checksum = request.checksum();
        }
        outstanding.add(posted);
    }

    /** A send completion stands for the oldest signalled request, and for the unsignalled ones before it. */
    public void onCompletion() {
        Outstanding done;
        do {
            done = outstanding.remove();
            checkUnchanged(done);
        } while (!done.request.isSignalled());
    }

    /**
     * The device is about to write to these buffers. Outstanding requests that send from the same memory, as in a
     * ping-pong with one buffer, are checked now, so that the program is not blamed for that write.
     */
    public void beforeDeviceWrites(List<Buffer> written) {
        for (Outstanding posted : outstanding) {
            if (posted.checksum.isPresent() && overlap(posted.request.buffers(), written)) {
                checkUnchanged(posted);
            }
        }
    }

    private void checkUnchanged(Outstanding posted) {
        OptionalLong before = posted.checksum;
        posted.checksum = OptionalLong.empty();
        if (before.isPresent() && posted.request.checksum().orElse(before.getAsLong()) != before.getAsLong()) {
            onBufferChanged.accept(posted.request);
        }
    }

    /** The oldest outstanding request that matches. */
    public Optional<R> find(Predicate<R> wanted) {
        return requests().filter(wanted).findFirst();
    }

    public int outstanding() {
        return outstanding.size();
    }

    /** Whether a completion will come, and make room in the send queue. */
    public boolean awaitsCompletion() {
        return requests().anyMatch(CheckedRequest::isSignalled);
    }

    private Stream<R> requests() {
        return outstanding.stream().map(posted -> posted.request);
    }

    /** A fenced request may send data that an earlier Read or atomic has yet to fetch. */
    private boolean sendsFetchedData(R request) {
        return request.isFenced()
                && requests()
                        .anyMatch(earlier -> earlier.bufferUse() == BufferUse.WRITTEN
                                && overlap(earlier.buffers(), request.buffers()));
    }

    private static boolean overlap(List<Buffer> some, List<Buffer> others) {
        for (Buffer one : some) {
            for (Buffer other : others) {
                if (one.overlaps(other)) {
                    return true;
                }
            }
        }
        return false;
    }
}
