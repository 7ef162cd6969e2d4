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
}
