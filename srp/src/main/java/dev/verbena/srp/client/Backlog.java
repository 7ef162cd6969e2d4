package dev.verbena.srp.client;

import dev.verbena.verbs.Failure;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The requests that wait to be sent, and what becomes of one that has come back. Guarded by the session. */
final class Backlog {
    private static final String MAY_HAVE_RUN = "It may have run, and was not sent again.";

    private final InitiatorOptions options;
    private final Tally tally;
    private final ArrayDeque<Request> waiting = new ArrayDeque<>();
    private final ArrayDeque<Request> probes = new ArrayDeque<>();
    private final List<Request> resting = new ArrayList<>();
    private final Set<Lane> lanes = new HashSet<>();
    private boolean anyFinished;

    Backlog(InitiatorOptions options, Tally tally) {
        this.options = options;
        this.tally = tally;
    }

    void open(Lane lane) {
        lanes.add(lane);
    }

    void add(Request request) {
        request.lane.unfinished++;
        lineOf(request).add(request);
    }

    private ArrayDeque<Request> lineOf(Request request) {
        return request.lane.probes ? probes : waiting;
    }

    boolean isEmpty() {
        return waiting.isEmpty() && probes.isEmpty();
    }

    @Nullable
    Request next(boolean probesOnly) {
        return probesOnly ? probes.poll() : waiting.poll();
    }

    /** The target has answered the request, or has been made to drop it. */
    void released(Request request) {
        if (request.succeeded() || request.lane.closed) {
            finish(request);
        } else if (request.isBusy() && System.nanoTime() - request.firstSent < options.commandNanos()) {
            resting.add(request);
        } else if (request.takeRetry()) {
            sendAgain(request);
        } else {
            finish(request);
        }
    }

    /** Gives the requests that found the target busy another try. */
    void wakeResting() {
        while (!resting.isEmpty()) {
            sendAgain(resting.removeLast());
        }
    }

    private void sendAgain(Request request) {
        tally.retries++;
        lineOf(request).addFirst(request);
    }

    /** The connection was lost with these unanswered. They keep their order, ahead of those never sent. */
    void lost(List<Request> requests, Failure reason) {
        // Bounded, or a command that kills the target would do so for ever.
        long patience = options.commandNanos() + 2 * options.abortNanos() + options.reconnectNanos();
        for (Request request : requests.reversed()) {
            if (request.hasFailure()) {
                finish(request);
            } else if (request.retry == Request.Retry.ALWAYS
                    && !request.lane.closed
                    && System.nanoTime() - request.firstSent < patience) {
                sendAgain(request);
            } else {
                request.fail(reason, MAY_HAVE_RUN);
                finish(request);
            }
        }
        wakeResting();
        failProbes(reason);
    }

    void failProbes(Failure reason) {
        failAll(probes, reason);
    }

    void failWaiting(Failure reason) {
        wakeResting();
        failAll(waiting, reason);
        failProbes(reason);
    }

    private void failAll(ArrayDeque<Request> line, Failure reason) {
        for (Request request = line.poll(); request != null; request = line.poll()) {
            request.fail(reason, request.wasSent ? MAY_HAVE_RUN : "It was never sent.");
            finish(request);
        }
    }

    /** Whether any request has finished since the last call. */
    boolean takeAnyFinished() {
        boolean any = anyFinished;
        anyFinished = false;
        return any;
    }

    void finish(Request request) {
        anyFinished = true;
        request.lane.unfinished--;
        request.lane.ended.add(request);
        freeIfDone(request.lane);
    }

    /** Drops the lane's requests that are not at the target. */
    @SuppressWarnings("ReferenceEquality")
    void close(Lane lane) {
        lane.closed = true;
        for (Collection<Request> line : List.of(waiting, probes, resting)) {
            int before = line.size();
            line.removeIf(request -> request.lane == lane);
            lane.unfinished -= before - line.size();
        }
        freeIfDone(lane);
    }

    private void freeIfDone(Lane lane) {
        if (lane.closed && lane.unfinished == 0 && lanes.remove(lane)) {
            lane.free();
        }
    }

    void closeAll() {
        List.copyOf(lanes).forEach(this::close);
    }
}
