package dev.verbena.srp.client;

import static java.util.Objects.requireNonNull;

import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.support.Timeouts;
import dev.verbena.verbs.sync.ProgressLock;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** Runs one command at a time for each caller, through a pool of small lanes. */
final class Blocking {
    /** Adds a command that uses the start of the lane's memory. */
    interface Command {
        void addTo(Requests requests);
    }

    private static final int SMALLEST_BYTES = 16 << 10;
    private static final long MAX_IDLE_BYTES = 16 << 20;

    private final Session session;
    private final @Nullable Duration probeTimeout;
    private final Semaphore callers = new Semaphore(Link.COMMANDS);
    private final ProgressLock idleLock = new ProgressLock();
    private final List<Requests> idle = new ArrayList<>();
    private long idleBytes;

    Blocking(Session session) {
        this.session = session;
        probeTimeout = null;
    }

    /** For the supervisor, which cannot keep the deadlines while it waits. */
    Blocking(Session session, Duration probeTimeout) {
        this.session = session;
        this.probeTimeout = probeTimeout;
    }

    /** Runs a command of our own that only asks. */
    void ask(int lun, byte[] cdb, MemorySegment answer) throws IOException {
        run(MemorySegment.NULL, answer, requests -> {
            Request request = requireNonNull(requests.add());
            request.begin(0, lun, Direction.IN, 0, (int) answer.byteSize(), Request.Retry.ALWAYS);
            request.useCdb(cdb);
        });
    }

    /** Copies {@code out} into a lane, runs the command, copies what it moved to {@code in}, and returns that count. */
    int run(MemorySegment out, MemorySegment in, Command command) throws IOException {
        try {
            callers.acquire();
            try {
                return runOn(borrow((int) Math.max(out.byteSize(), in.byteSize())), out, in, command);
            } finally {
                callers.release();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("Interrupted while waiting for a disk. The command may still run.");
        } catch (IllegalStateException e) {
            if (session.isClosed()) {
                throw session.closedFailure().toException();
            }
            throw e;
        }
    }

    private int runOn(Requests requests, MemorySegment out, MemorySegment in, Command command)
            throws IOException, InterruptedException {
        try {
            // A target may send less than it reports, and the lane still holds an earlier command's data.
            requests.memory().asSlice(0, in.byteSize()).fill((byte) 0);
            requests.memory().copyFrom(out);
            command.addTo(requests);
            requests.await(probeTimeout == null ? Timeouts.FOREVER : probeTimeout.toNanos());
            if (!requests.next()) {
                throw (session.isClosed()
                                ? session.closedFailure()
                                : Failure.of(Cause.TIMED_OUT, "The target took a login, but did not answer INQUIRY"))
                        .toException();
            }
            requests.current().throwIfFailed();
            int moved = requests.current().bytesMoved();
            MemorySegment.copy(requests.memory(), 0, in, 0, Math.min(moved, in.byteSize()));
            return moved;
        } finally {
            if (requests.outstanding() > 0) {
                requests.close();
            } else {
                keep(requests);
            }
        }
    }

    private Requests borrow(int bytes) throws RdmaException {
        int size = Integer.highestOneBit(Math.max(bytes, SMALLEST_BYTES) * 2 - 1);
        try (var _ = idleLock.hold()) {
            for (int index = idle.size() - 1; index >= 0; index--) {
                if (idle.get(index).memory().byteSize() == size) {
                    idleBytes -= size;
                    return idle.remove(index);
                }
            }
        }
        return new Requests(session, 1, size, probeTimeout != null);
    }

    /** The oldest make room, or sizes that are no longer used would keep out those that are. */
    private void keep(Requests requests) {
        try (var _ = idleLock.hold()) {
            idle.add(requests);
            idleBytes += requests.memory().byteSize();
            while (idleBytes > MAX_IDLE_BYTES) {
                Requests oldest = idle.removeFirst();
                idleBytes -= oldest.memory().byteSize();
                oldest.close();
            }
        }
    }
}
