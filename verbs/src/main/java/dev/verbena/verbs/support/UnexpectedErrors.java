package dev.verbena.verbs.support;

import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.QueuePair;

/** Turns an unchecked exception or error into a failure, so that it ends only one connection and is always reported. */
public final class UnexpectedErrors {
    private static final System.Logger LOG = System.getLogger("dev.verbena");

    private UnexpectedErrors() {}

    /**
     * A closed resource gives {@link Cause#CLOSED}, and a lack of memory or threads gives {@link Cause#RESOURCE_LIMIT}.
     * Anything else is a bug of ours, and is logged with its stack trace.
     */
    public static Failure toFailure(String summary, Throwable error) {
        if (error instanceof ClosedResourceException) {
            return Failure.of(Cause.CLOSED, summary, error.getMessage() + ".");
        }
        if (error instanceof OutOfMemoryError) {
            return Failure.of(
                            Cause.RESOURCE_LIMIT,
                            summary,
                            "The JVM ran out of memory or threads: " + error.getMessage() + ".")
                    .withAdvice("Check -Xmx, and the limits on memory and threads: 'ulimit -a', and the cgroup's"
                            + " memory.max and pids.max.");
        }
        log(summary, error);
        StackTraceElement[] stack = error.getStackTrace();
        return Failure.of(
                Cause.DRIVER_BUG,
                summary,
                "Verbena met " + error + (stack.length == 0 ? "" : " at " + stack[0]) + ".",
                "The stack trace is in the log.");
    }

    /**
     * As {@link #toFailure(String, Throwable)}, for code that touches the queue pair's registered memory. Closing a
     * device frees that memory after it has closed the queue pair, and the JDK then throws a plain
     * {@link IllegalStateException}.
     */
    public static Failure toFailure(String summary, Throwable error, QueuePair queuePair) {
        return error instanceof IllegalStateException && queuePair.state() == QueuePair.State.CLOSED
                ? Failure.of(Cause.CLOSED, summary, "The queue pair is closed.")
                : toFailure(summary, error);
    }

    /** Logs an error with its stack trace. Never throws, so that a thread that must carry on can call it. */
    @SuppressWarnings("CatchAndPrintStackTrace")
    public static void log(String summary, Throwable error) {
        try {
            LOG.log(System.Logger.Level.ERROR, summary, error);
        } catch (RuntimeException | Error loggerFailed) {
            // A logger needs memory and, the first time, descriptors. The error may be that there are none left.
            error.printStackTrace();
        }
    }
}
