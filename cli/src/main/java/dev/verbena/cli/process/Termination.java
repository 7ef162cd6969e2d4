package dev.verbena.cli.process;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;

/**
 * Decides when the process ends, and with which status. A signal, or an uncaught exception in any thread, interrupts
 * the command so that it can flush and close. The process is halted if the command then takes too long.
 */
public final class Termination {
    private static final int FAILED = 1;
    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(5);

    private final Thread command = Thread.currentThread();
    private final CountDownLatch stopRequested = new CountDownLatch(1);
    private final CountDownLatch finished = new CountDownLatch(1);
    private volatile int status = FAILED;
    private boolean threadFailed;

    private Termination() {}

    /** Runs a command on this thread, and exits with its status. */
    public static void runAndExit(IntSupplier command) {
        Termination termination = new Termination();
        try {
            termination.install();
            termination.status = command.getAsInt();
        } catch (RuntimeException | Error e) {
            termination.report(Thread.currentThread(), e);
        } finally {
            termination.finished.countDown();
            // Returning would leave the process running for as long as any other thread that is no daemon.
            System.exit(termination.exitStatus());
        }
    }

    private void install() {
        Thread.setDefaultUncaughtExceptionHandler(this::onUncaught);
        // The watchdog starts now, since the failure that needs it may be that no more threads can start.
        Thread.ofPlatform().name("verbena-watchdog").daemon().start(this::haltIfStopHangs);
        Runtime.getRuntime().addShutdownHook(new Thread(this::onShutdown, "verbena-stop"));
    }

    /** Nothing does the dead thread's work any more, so a server that went on might never answer again. */
    private void onUncaught(Thread thread, Throwable failure) {
        stopRequested.countDown();
        try {
            report(thread, failure);
        } finally {
            command.interrupt();
        }
    }

    /** It shares a lock with {@link #exitStatus}, so that the process does not exit in the middle of a stack trace. */
    private synchronized void report(Thread thread, Throwable failure) {
        threadFailed = true;
        System.err.print("verbena: Stopping, since the thread \"" + thread.getName() + "\" failed: ");
        failure.printStackTrace(System.err);
    }

    private synchronized int exitStatus() {
        return threadFailed ? FAILED : status;
    }

    /** On SIGINT or SIGTERM, lets the command finish, and exits with its status in place of the signal's. */
    private void onShutdown() {
        if (finished.getCount() == 0) {
            return;
        }
        stopRequested.countDown();
        command.interrupt();
        try {
            if (!finished.await(STOP_TIMEOUT.toSeconds(), TimeUnit.SECONDS)) {
                System.err.println("verbena: The command did not stop within " + STOP_TIMEOUT.toSeconds() + " s");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        Runtime.getRuntime().halt(exitStatus());
    }

    /** It prints nothing, since a full pipe on standard error may be what blocks the other threads. */
    private void haltIfStopHangs() {
        try {
            stopRequested.await();
            Thread.sleep(STOP_TIMEOUT.plusSeconds(1));
            Runtime.getRuntime().halt(FAILED);
        } catch (InterruptedException e) {
            throw new IllegalStateException("The watchdog was interrupted", e);
        }
    }
}
