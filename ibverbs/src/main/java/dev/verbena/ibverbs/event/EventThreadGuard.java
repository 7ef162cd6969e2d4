package dev.verbena.ibverbs.event;

import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.RdmaException;
import java.util.function.Consumer;

/**
 * Decides what a {@link Throwable} on the event thread costs. If a handler throws, that handler's object fails and the
 * thread carries on. Anything else ends the thread, and the whole device fails. Both are logged with the stack trace.
 */
final class EventThreadGuard {
    private static final System.Logger LOG = System.getLogger(EventThreadGuard.class.getName());

    private final String threadName;
    private final EventHandler device;

    /** Made in advance, because the thread may end for lack of memory. */
    private final Failure threadEnded;

    private volatile boolean ended;

    EventThreadGuard(String deviceName, EventHandler device) {
        this.device = device;
        threadName = "The event thread of " + deviceName;
        threadEnded = Failure.of(Cause.DEVICE_FAULT, threadName + " has ended", "The log has the stack trace.")
                .withAdvice("Check the log, then close the device and open it again.");
    }

    void start(Thread thread) throws RdmaException {
        try {
            thread.start();
        } catch (RuntimeException | Error e) {
            log("could not start", e);
            throw Failure.of(Cause.RESOURCE_LIMIT, threadName + " could not start", "The JVM threw " + e + ".")
                    .withAdvice("Check the limits on threads and memory, such as \"ulimit -u\" and pids.max.")
                    .toException();
        }
    }

    /** Runs the body of the thread. */
    void run(Runnable loop) {
        try {
            loop.run();
        } catch (Throwable e) {
            ended = true;
            log("has ended, so the device fails", e);
            fail(device, threadEnded);
        }
    }

    void deliver(EventHandler handler, Consumer<EventHandler> event) {
        try {
            event.accept(handler);
        } catch (Throwable e) {
            log("could not handle an event, so the object that it was for fails", e);
            handler.onFailure(Failure.of(
                    Cause.DEVICE_FAULT,
                    threadName + " could not handle an event",
                    "It caught " + e + ".",
                    "The log has the stack trace."));
        }
    }

    /** Fails one of many objects. An error is only logged, so that the others still fail. */
    void fail(EventHandler handler, Failure failure) {
        try {
            handler.onFailure(failure);
        } catch (Throwable e) {
            log("could not report a failure", e);
        }
    }

    /** Throws if the thread has ended with an error, since a new object would then wait for events for ever. */
    void checkRunning() throws RdmaException {
        if (ended) {
            throw threadEnded.toException();
        }
    }

    private void log(String what, Throwable error) {
        try {
            LOG.log(System.Logger.Level.ERROR, threadName + " " + what, error);
        } catch (Throwable e) {
            // Logging needs memory too, and the failure must reach the application without it.
        }
    }
}
