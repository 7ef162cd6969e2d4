package dev.verbena.testkit.inject;

import dev.verbena.soft.engine.SendQueue;
import dev.verbena.soft.engine.SoftQueuePair;
import dev.verbena.soft.loop.Timer;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.spi.WorkList;
import dev.verbena.verbs.spi.WorkRequest;
import java.util.concurrent.TimeUnit;

/**
 * A request that is to fail, and those posted behind it. They are kept from the device until all earlier requests have
 * completed. Every method needs the group's lock.
 */
final class HeldRequests {
    /** Unsignalled requests complete with no notice, so a timer looks for that. */
    private static final long CHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    private final SoftQueuePair queuePair;
    private final FaultSchedule.RequestError error;
    private final Runnable onCompleted;
    private final WorkList requests;
    private final Timer timer;

    HeldRequests(SoftQueuePair queuePair, FaultSchedule.RequestError error, Runnable onCompleted) {
        this.queuePair = queuePair;
        this.error = error;
        this.onCompleted = onCompleted;
        QueuePairOptions options = queuePair.options();
        requests = new WorkList(options.sendDepth(), options.gatherEntries(), options.inlineBytes());
        timer = queuePair.group().newTimer(this::onTimer);
        timer.armIn(0);
    }

    void add(WorkRequest request) {
        requests.add(request.opcode, request.id).copyFrom(request);
    }

    int size() {
        return requests.size();
    }

    private void onTimer() {
        timer.armIn(CHECK_NANOS);
        completeIfDue();
    }

    /** Fails the first request if its turn has come, or flushes all of them if the queue pair has failed meanwhile. */
    void completeIfDue() {
        SendQueue sends = queuePair.sends();
        QueuePair.State state = queuePair.state();
        if (state == QueuePair.State.READY_TO_SEND && sends.completed() < sends.posted()) {
            return;
        }
        timer.cancel();
        if (state == QueuePair.State.READY_TO_SEND) {
            queuePair.postAndFail(requests, error.status(), error.vendorError(), FaultSchedule.INJECTED);
        } else if (state == QueuePair.State.ERROR) {
            queuePair.postSends(requests);
        }
        onCompleted.run();
    }
}
