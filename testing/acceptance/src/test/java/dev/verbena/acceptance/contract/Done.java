package dev.verbena.acceptance.contract;

import static dev.verbena.acceptance.contract.Fabric.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.Completions;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.Status;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.LongStream;

/** A copy of one completion, which outlives its cursor. */
public record Done(
        long id,
        Status status,
        Opcode opcode,
        long length,
        QueuePair queuePair,
        OptionalInt invalidatedKey,
        OptionalInt immediate,
        int sourceQueuePair,
        Optional<Failure> failure) {

    static Done of(Completions cursor) {
        return new Done(
                cursor.id(),
                cursor.status(),
                cursor.opcode(),
                cursor.length(),
                cursor.queuePair(),
                cursor.invalidated() ? OptionalInt.of(cursor.invalidatedKey()) : OptionalInt.empty(),
                cursor.hasImmediate() ? OptionalInt.of(cursor.immediate()) : OptionalInt.empty(),
                cursor.sourceQueuePair(),
                cursor.failure());
    }

    /** Waits for one completion, and leaves the others in the queue. */
    public static Done next(CompletionQueue queue) throws RdmaException, InterruptedException {
        Completions cursor = new Completions(1);
        assertThat(queue.await(cursor, PATIENCE))
                .as("completions before the deadline")
                .isOne();
        assertThat(cursor.next()).isTrue();
        return of(cursor);
    }

    public static List<Done> next(CompletionQueue queue, int count) throws RdmaException, InterruptedException {
        List<Done> taken = new ArrayList<>();
        while (taken.size() < count) {
            taken.add(next(queue));
        }
        return taken;
    }

    public static void assertNone(CompletionQueue queue) throws RdmaException {
        Completions cursor = new Completions(1);
        queue.poll(cursor);
        assertThat(cursor.next() ? of(cursor) : null).as("a stray completion").isNull();
    }

    /** The ids from 0 up to the count. */
    public static List<Long> ids(int count) {
        return LongStream.range(0, count).boxed().toList();
    }

    public Done assertIs(long expectedId, Status expectedStatus) {
        assertThat(status).as("the status of %s", this).isEqualTo(expectedStatus);
        assertThat(id).as("the id of %s", this).isEqualTo(expectedId);
        return this;
    }

    Done assertMoved(Opcode expectedOpcode, long expectedLength) {
        assertThat(opcode).isEqualTo(expectedOpcode);
        assertThat(length).isEqualTo(expectedLength);
        return this;
    }
}
