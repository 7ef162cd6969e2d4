package dev.verbena.verbs.support;

import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.RdmaException;

/** Starts the libraries' own threads. */
public final class Threads {
    private Threads() {}

    /** A daemon platform thread that keeps none of its creator's thread-local values alive. */
    public static Thread daemon(String name, Runnable task) {
        return Thread.ofPlatform()
                .name(name)
                .daemon()
                .inheritInheritableThreadLocals(false)
                .unstarted(task);
    }

    /** Starts a thread, or throws with {@link Cause#RESOURCE_LIMIT} if the system allows no more. */
    public static void start(Thread thread) throws RdmaException {
        try {
            thread.start();
        } catch (OutOfMemoryError e) {
            throw Failure.of(
                            Cause.RESOURCE_LIMIT,
                            "Starting the thread " + thread.getName() + " failed",
                            "The JVM said: " + e.getMessage() + ".")
                    .withAdvice(
                            "Check the limits on threads: 'ulimit -u', and the cgroup's pids.max (TasksMax in systemd).")
                    .toException();
        }
    }
}
