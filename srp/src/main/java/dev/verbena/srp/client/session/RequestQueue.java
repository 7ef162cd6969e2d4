package dev.verbena.srp.client.session;

import dev.verbena.srp.client.command.CdbBuilder;
import dev.verbena.srp.client.command.QueueState;
import dev.verbena.srp.client.command.ScsiRequest;
import dev.verbena.verbs.RdmaException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * A command queue, as the one thread that owns it sees it. A request moves from free to added, is submitted to the
 * session, and comes back as completed. What other threads share is in {@link QueueState}.
 */
public final class RequestQueue implements AutoCloseable {
    private final InitiatorSession session;
    private final QueueState queueState;
    private final MemorySegment memory;
    private final ArrayDeque<ScsiRequest> free;
    private final ArrayDeque<ScsiRequest> added;
    private final ArrayDeque<ScsiRequest> completed;
    private final int depth;
    private @Nullable ScsiRequest current;
    private int outstanding;
    private boolean closed;

    public RequestQueue(InitiatorSession session, int depth, long bytes, boolean probes) throws RdmaException {
        this.session = session;
        this.depth = depth;
        queueState = session.openQueue(depth, bytes + (depth + 1L) * CdbBuilder.UNMAP_LIST_BYTES, probes);
        memory = queueState.memory().asSlice(0, bytes);
        free = new ArrayDeque<>(depth + 1);
        added = new ArrayDeque<>(depth);
        completed = new ArrayDeque<>(depth);
        // One more than the depth, because the current request stays readable while its replacement is added.
        for (long index = 0; index <= depth; index++) {
            free.add(new ScsiRequest(queueState, bytes + index * CdbBuilder.UNMAP_LIST_BYTES));
        }
    }

    public MemorySegment memory() {
        return memory;
    }

    public int outstanding() {
        return outstanding;
    }

    /** A request for the caller to fill, or null if all are outstanding. */
    @Nullable
    public ScsiRequest add() {
        checkOpen();
        if (outstanding == depth) {
            return null;
        }
        ScsiRequest request = free.remove();
        added.add(request);
        outstanding++;
        return request;
    }

    public void submit() {
        checkOpen();
        if (!added.isEmpty()) {
            session.submit(added);
        }
    }

    public int await(long nanos) throws InterruptedException {
        submit();
        session.await(queueState, completed, completed.isEmpty() ? nanos : 0);
        return completed.size();
    }

    public boolean next() {
        if (current != null) {
            free.add(current);
        }
        current = completed.poll();
        outstanding -= current == null ? 0 : 1;
        return current != null;
    }

    public ScsiRequest current() {
        if (current == null) {
            throw new IllegalStateException("The queue is on no command: call next() first");
        }
        return current;
    }

    private void checkOpen() {
        if (closed) {
            throw new IllegalStateException("The queue is closed");
        }
    }

    @Override
    public void close() {
        closed = true;
        session.closeQueue(queueState);
    }
}
