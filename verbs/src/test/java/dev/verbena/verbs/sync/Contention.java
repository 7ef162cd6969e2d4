package dev.verbena.verbs.sync;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Runs actors against each other. A lost wake-up shows as an actor that never ends. */
public final class Contention {
    private static final Duration DEADLINE = Duration.ofSeconds(60);

    /** One thread's work, with a generator that is seeded by its number. */
    public interface Actor {
        void act(int number, SplittableRandom random) throws Exception;
    }

    private Contention() {}

    /** Actors with even numbers are platform threads, and the others are virtual. */
    public static void run(int actors, Actor actor) throws Exception {
        List<FutureTask<Integer>> tasks = new ArrayList<>();
        for (int index = 0; index < actors; index++) {
            int number = index;
            FutureTask<Integer> task = new FutureTask<>(() -> {
                actor.act(number, new SplittableRandom(number));
                return number;
            });
            (number % 2 == 0 ? Thread.ofPlatform().daemon() : Thread.ofVirtual()).start(task);
            tasks.add(task);
        }
        long deadline = System.nanoTime() + DEADLINE.toNanos();
        for (FutureTask<Integer> task : tasks) {
            task.get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
        }
    }

    /** Mostly returns at once, and sometimes spins or parks, to vary how the actors interleave. */
    public static void jitter(SplittableRandom random) {
        int draw = random.nextInt(64);
        if (draw == 0) {
            LockSupport.parkNanos(random.nextInt(1, 100_000));
        }
        for (int spins = draw < 16 ? random.nextInt(200) : 0; spins > 0; spins--) {
            Thread.onSpinWait();
        }
    }
}
