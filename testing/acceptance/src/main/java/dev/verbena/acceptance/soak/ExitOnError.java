package dev.verbena.acceptance.soak;

import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Ends a process with status 1 as soon as any thread dies of an exception, or the stack logs an error. */
final class ExitOnError extends Handler {
    private ExitOnError() {}

    static void arm() {
        Thread.setDefaultUncaughtExceptionHandler((thread, thrown) -> ring(thread + " died", thrown));
        Logger root = Logger.getLogger("");
        // Each kill would log a reconnect.
        root.setLevel(Level.WARNING);
        root.addHandler(new ExitOnError());
    }

    private static void ring(String what, @Nullable Throwable thrown) {
        IO.println("FAILED: " + what);
        if (thrown != null) {
            thrown.printStackTrace(System.out);
        }
        Runtime.getRuntime().halt(1);
    }

    @Override
    public void publish(LogRecord entry) {
        if (entry.getLevel().equals(Level.SEVERE)) {
            ring(entry.getMessage(), entry.getThrown());
        }
    }

    @Override
    public void flush() {}

    @Override
    public void close() {}
}
