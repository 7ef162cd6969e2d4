package dev.verbena.verbs.spi;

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
    public @Nullable QueuePair queuePair;

    /** Sets what every completion has, and clears the rest, but for the queue pair. */
    public void set(long id, Opcode opcode, Status status, long length) {
        this.id = id;
        this.opcode = opcode;
        this.status = status;
        this.length = length;
        invalidated = false;
    }

    public void setInvalidated(int key) {
        invalidated = true;
        invalidatedKey = key;
    }

    public void copyFrom(Completion other) {
        set(other.id, other.opcode, other.status, other.length);
        invalidated = other.invalidated;
        invalidatedKey = other.invalidatedKey;
        queuePair = other.queuePair;
    }
}
