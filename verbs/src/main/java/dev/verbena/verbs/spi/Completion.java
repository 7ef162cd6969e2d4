package dev.verbena.verbs.spi;

import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.Status;
import org.jspecify.annotations.Nullable;

/** One reusable slot for a completion, in a queue or in a cursor. */
public final class Completion {
    public long id;
    public Opcode opcode = Opcode.SEND;
    public Status status = Status.SUCCESS;
    public long length;
    public boolean invalidated;
    public int invalidatedKey;
    public boolean hasImmediate;
    public int immediate;
    public int sourceQueuePair;
    public int sourceLid;

    /** Within an InfiniBand subnet, a datagram may come with no GRH. */
    public boolean lacksGrh;

    public @Nullable QueuePair queuePair;

    /** Why the request failed, for an error that does not fail the queue pair. */
    public @Nullable Failure failure;

    /** Sets the fields that every completion has, and clears the others except the queue pair. */
    public void set(long id, Opcode opcode, Status status, long length) {
        this.id = id;
        this.opcode = opcode;
        this.status = status;
        this.length = length;
        invalidated = false;
        hasImmediate = false;
        sourceQueuePair = 0;
        sourceLid = 0;
        lacksGrh = false;
        failure = null;
    }

    public void setInvalidated(int key) {
        invalidated = true;
        invalidatedKey = key;
    }

    public void copyFrom(Completion other) {
        set(other.id, other.opcode, other.status, other.length);
        invalidated = other.invalidated;
        invalidatedKey = other.invalidatedKey;
        hasImmediate = other.hasImmediate;
        immediate = other.immediate;
        sourceQueuePair = other.sourceQueuePair;
        sourceLid = other.sourceLid;
        lacksGrh = other.lacksGrh;
        failure = other.failure;
        queuePair = other.queuePair;
    }
}
