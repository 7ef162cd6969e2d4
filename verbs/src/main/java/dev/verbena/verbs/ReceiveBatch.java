package dev.verbena.verbs;

import dev.verbena.verbs.spi.WorkList;
import dev.verbena.verbs.sync.ProgressLock;
import java.util.function.Predicate;

/**
 * Receives that are posted together. C name: {@code ibv_post_recv}.
 *
 * <p>A batch is reusable, allocates nothing, and is for one thread at a time. Messages take receives in the order in
 * which they were posted. From posting until its completion, a receive's buffers belong to the device. A message that
 * is too long for its receive completes it with {@code LOC_LEN_ERR}, and ends the connection.
 */
public final class ReceiveBatch {
    private final ProgressLock postOneLock = new ProgressLock();
    private final RequestBuilder builder;
    private final Predicate<WorkList> queue;

    ReceiveBatch(ProtectionDomain domain, int capacity, int scatterEntries, Predicate<WorkList> queue) {
        builder = new RequestBuilder(domain, capacity, scatterEntries, 0);
        this.queue = queue;
    }

    /** Begins a receive. */
    public ReceiveBatch receive(long id) {
        builder.begin(Opcode.RECEIVE, id);
        return this;
    }

    /** Adds a buffer, with {@link Access#LOCAL_WRITE}, to the scatter list of the current receive. */
    public ReceiveBatch into(MemoryRegion region, long offset, long length) {
        builder.addEntry(builder.current(), region, offset, length, Access.LOCAL_WRITE);
        return this;
    }

    /** The number of receives in the batch. */
    public int size() {
        return builder.list.size();
    }

    /**
     * Posts all the receives and empties the batch; or, if the queue lacks room for them all, posts none, keeps them
     * and returns false.
     *
     * @throws IllegalStateException if the queue is closed
     */
    public boolean post() {
        boolean posted = queue.test(builder.list);
        if (posted) {
            clear();
        }
        return posted;
    }

    /** Drops the receives. */
    public void clear() {
        builder.clear();
    }

    /** Posts one receive through a batch that threads share. */
    boolean postOne(long id, MemoryRegion region, long offset, long length) {
        try (var _ = postOneLock.hold()) {
            clear();
            return receive(id).into(region, offset, length).post();
        }
    }
}
