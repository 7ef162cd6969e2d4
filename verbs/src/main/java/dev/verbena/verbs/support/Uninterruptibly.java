package dev.verbena.verbs.support;

import java.util.function.BooleanSupplier;

/** Short waits that must finish despite an interrupt, such as those while closing. */
public final class Uninterruptibly {
    /** One round of waiting. */
    public interface Wait {
        void run() throws InterruptedException;
    }

    private Uninterruptibly() {}

    /** Waits while something is pending. An interrupt is kept for later. */
    public static void await(BooleanSupplier pending, Wait wait) {
        boolean interrupted = false;
        while (pending.getAsBoolean()) {
            try {
                wait.run();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
