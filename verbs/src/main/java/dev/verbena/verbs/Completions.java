package dev.verbena.verbs;

import static java.util.Objects.requireNonNull;

import dev.verbena.verbs.spi.Completion;
import dev.verbena.verbs.spi.CompletionList;
import dev.verbena.verbs.support.Checks;
import java.lang.foreign.MemorySegment;
import java.util.Optional;

/**
 * A reusable cursor over the completions that one poll took, for one thread at a time. C name: {@code ibv_next_poll}.
 *
 * {@snippet :
 * queue.poll(completions);
 * while (completions.next()) {
 *     completions.throwIfFailed();
 *     handle(completions.id());
 * }
 * }
 */
public final class Completions {
    private final CompletionList list;
    private int next;
    private boolean positioned;

    /** A cursor for up to {@code capacity} completions a poll. */
    public Completions(int capacity) {
        list = new CompletionList(Checks.atLeast("capacity", capacity, 1));
    }

    /** Empties the cursor for a poll, and drops the completions that were not read. */
    CompletionList rewind() {
        list.clear();
        next = 0;
        positioned = false;
        return list;
    }

    /** Moves to the next completion, and tells whether there is one. */
    public boolean next() {
        positioned = next < list.size();
        if (positioned) {
            next++;
        }
        return positioned;
    }

    /** The id that the request was posted with. */
    public long id() {
        return current().id;
    }

    public Status status() {
        return current().status;
    }

    public boolean succeeded() {
        return current().status == Status.SUCCESS;
    }

    /** The kind of request. Unlike in C, it is valid for failed requests too. */
    public Opcode opcode() {
        return current().opcode;
    }

    /** The bytes that a receive got, or that a Send, Write or Read moved. 0 if the request failed. */
    public long length() {
        return current().length;
    }

    /** The queue pair that the request belonged to. It may have been closed since. */
    public QueuePair queuePair() {
        return requireNonNull(current().queuePair);
    }

    /**
     * Whether the received message was a Send with Invalidate, and so revoked a local grant.
     * C name: {@code IBV_WC_WITH_INV}.
     */
    public boolean invalidated() {
        return current().invalidated;
    }

    /** The rkey that the message revoked, if it {@link #invalidated} one. */
    public int invalidatedKey() {
        return current().invalidatedKey;
    }

    /** Whether the received message or Write carried immediate data. */
    public boolean hasImmediate() {
        return current().hasImmediate;
    }

    /** The immediate data, if it {@linkplain #hasImmediate has any}. */
    public int immediate() {
        return current().immediate;
    }

    /** The number of the queue pair that a datagram came from. C name: {@code src_qp}. */
    public int sourceQueuePair() {
        return current().sourceQueuePair;
    }

    /**
     * The port that a datagram came from, for an {@link AddressHandle} to answer it. If it came over InfiniBand with no
     * GRH, the address has only a LID. C name: {@code ibv_init_ah_from_wc}.
     *
     * @param receiveBuffer the memory of the receive, which starts with the datagram's header
     */
    public PortAddress sourcePortAddress(MemorySegment receiveBuffer) {
        Completion datagram = current();
        if (datagram.opcode != Opcode.RECEIVE
                || !succeeded()
                || queuePair().options().queueKey().isEmpty()) {
            throw new IllegalStateException("The completion is not that of a received datagram");
        }
        Checks.between(
                "the length of receiveBuffer",
                receiveBuffer.byteSize(),
                QueuePair.DATAGRAM_HEADER_BYTES,
                Long.MAX_VALUE);
        return new PortAddress(
                datagram.lacksGrh ? new byte[16] : GlobalRouteHeader.sourceGid(receiveBuffer), datagram.sourceLid);
    }

    /** For a failed or flushed request, the first fault of its queue pair. {@link Failure#wasFlushed} tells the two apart. */
    public Optional<Failure> failure() {
        return succeeded()
                ? Optional.empty()
                : Optional.ofNullable(current().failure)
                        .or(queuePair()::failure)
                        .map(failure -> status() == Status.WR_FLUSH_ERR ? failure.asFlushed() : failure);
    }

    /** Throws the {@link #failure}, if there is one. */
    public void throwIfFailed() throws RdmaException {
        if (!succeeded()) {
            throw failure().orElseThrow().toException();
        }
    }

    private Completion current() {
        if (!positioned) {
            throw new IllegalStateException("The cursor is on no completion: call next() first");
        }
        return list.get(next - 1);
    }
}
