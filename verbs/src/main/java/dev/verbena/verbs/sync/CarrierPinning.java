package dev.verbena.verbs.sync;

import java.util.Set;

/**
 * Runs code during which a virtual thread keeps its carrier, even if it blocks. A virtual thread that unmounts may wait
 * a long time for a carrier, so it must not unmount while it holds a lock that other threads need.
 *
 * <p>The JDK has no public call for this. A virtual thread is pinned while a native frame is on its stack (JEP 491),
 * and {@link StackWalker#walk} calls its function from one. That costs a few microseconds, so use it only off the fast
 * path.
 *
 * <p>Pin only short calls into the JDK, and waits that are bounded. Pinned threads that wait for a lock whose holder has
 * unmounted can take every carrier, and the holder then never runs again.
 */
public final class CarrierPinning {
    private static final StackWalker WALKER = StackWalker.getInstance(Set.of(StackWalker.Option.DROP_METHOD_INFO), 1);

    /** Code that returns a value. */
    public interface Call<T, E extends Exception> {
        T run() throws E;
    }

    private CarrierPinning() {}

    public static <T, E extends Exception> T call(Call<T, E> call) throws E {
        return Thread.currentThread().isVirtual() ? WALKER.walk(_ -> runUnchecked(call)) : call.run();
    }

    public static void run(Runnable action) {
        if (Thread.currentThread().isVirtual()) {
            WALKER.walk(_ -> {
                action.run();
                return true;
            });
        } else {
            action.run();
        }
    }

    @SuppressWarnings("unchecked") // The exception passes through the walker, and call() declares it.
    private static <T> T runUnchecked(Call<T, ?> call) {
        return ((Call<T, RuntimeException>) call).run();
    }
}
