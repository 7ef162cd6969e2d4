package dev.verbena.soft.iwarp.ddp;

import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.soft.loop.Timer;
import java.util.ArrayDeque;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Buffers that a group's connections borrow. Spare ones beyond a few are freed after a while. */
final class FreeList<T> {
    private static final int KEPT = 2;
    private static final long TRIM_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final ArrayDeque<T> spare = new ArrayDeque<>();
    private final Supplier<T> maker;
    private final Timer trim;

    FreeList(ProgressGroup group, Supplier<T> maker, Consumer<T> free) {
        this.maker = maker;
        trim = group.newTimer(() -> {
            while (spare.size() > KEPT) {
                free.accept(spare.removeFirst());
            }
        });
    }

    T borrow() {
        T last = spare.pollLast();
        return last != null ? last : maker.get();
    }

    void giveBack(T buffer) {
        spare.addLast(buffer);
        if (spare.size() > KEPT && !trim.isArmed()) {
            trim.armIn(TRIM_NANOS);
        }
    }

    /** Forgets the spare buffers, which the caller frees. */
    void clear() {
        trim.cancel();
        spare.clear();
    }
}
