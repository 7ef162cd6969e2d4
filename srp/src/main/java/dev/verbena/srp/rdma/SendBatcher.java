package dev.verbena.srp.rdma;

import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.SendBatch;

/**
 * Selective signalling for a send queue. It gives work requests consecutive IDs, and posts them in batches in which
 * only the last is signalled by default. A completion then shows that every work request up to its ID has completed.
 */
public final class SendBatcher {
    private final SendBatch batch;
    private final int depth;
    private long added;
    private long completed;
    private boolean signalWanted;

    public SendBatcher(QueuePair queuePair) {
        depth = queuePair.options().sendDepth();
        batch = queuePair.sendBatch(depth);
    }

    public SendBatch batch() {
        return batch;
    }

    public boolean hasRoom() {
        return added - completed < depth;
    }

    /** Returns the id for the request that the caller begins next. */
    public long next() {
        if (batch.size() > 0 && !signalWanted) {
            batch.unsignalled();
        }
        signalWanted = false;
        return ++added;
    }

    /** Asks for a completion for the latest work request, even if more are added to its batch. */
    public void signalLast() {
        signalWanted = true;
    }

    public void post() {
        if (batch.size() > 0 && !batch.post()) {
            throw new IllegalStateException("The send queue is full with " + (added - completed) + " requests");
        }
    }

    public long completed() {
        return completed;
    }

    public void completeUpTo(long id) {
        completed = id;
    }

    public boolean isIdle() {
        return added == completed;
    }
}
