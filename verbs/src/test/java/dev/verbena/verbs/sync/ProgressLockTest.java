package dev.verbena.verbs.sync;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

class ProgressLockTest {
    private static final int ACTORS = 8;
    private static final long FOREVER = Long.MAX_VALUE;

    private final ProgressLock lock = new ProgressLock();
    private long count;

    @Test
    void itExcludesAndWakesEveryWaiterEvenIfItsHolderParks() throws Exception {
        int rounds = 1000;

        Contention.run(ACTORS, (_, random) -> {
            for (int round = 0; round < rounds; round++) {
                if (random.nextBoolean() || !lock.tryLockIfUncontended()) {
                    lock.lock();
                }
                try (var _ = lock.hold()) {
                    long before = count;
                    Contention.jitter(random);
                    count = before + 1;
                }
                lock.unlock();
                Contention.jitter(random);
            }
        });

        assertThat(count).isEqualTo(ACTORS * (long) rounds);
        assertThat(lock.tryLockIfUncontended()).isTrue();
    }

    @Test
    void aConditionLosesNoSignalAsThreadsTakeTurns() throws Exception {
        LockCondition turned = new LockCondition(lock);
        int rounds = 500;

        Contention.run(ACTORS, (number, random) -> {
            for (int round = 0; round < rounds; round++) {
                try (var _ = lock.hold()) {
                    while (count % ACTORS != number) {
                        turned.await(FOREVER);
                    }
                    count++;
                    turned.signalAll();
                }
                Contention.jitter(random);
            }
        });

        assertThat(count).isEqualTo(ACTORS * (long) rounds);
    }

    @Test
    void aThreadThatPollsInALoopStarvesNoOther() throws Exception {
        int rounds = 2000;
        AtomicBoolean finished = new AtomicBoolean();

        Contention.run(2, (number, _) -> {
            while (number == 0 && !finished.get()) {
                if (lock.tryLockIfUncontended()) {
                    lock.unlock();
                }
            }
            for (int round = 0; number == 1 && round < rounds; round++) {
                try (var _ = lock.hold()) {
                    finished.set(++count == rounds);
                }
            }
        });

        assertThat(count).isEqualTo(rounds);
    }

    @Test
    void anInterruptDoesNotEndTheWaitForTheLockAndIsKept() throws Exception {
        FutureTask<Boolean> waiter = new FutureTask<>(() -> {
            Thread.currentThread().interrupt();
            try (var _ = lock.hold()) {
                return Thread.interrupted();
            }
        });
        try (var _ = lock.hold()) {
            Thread thread = Thread.ofPlatform().start(waiter);
            assertThat(thread.join(Duration.ofMillis(50))).isFalse();
        }

        assertThat(waiter.get()).isTrue();
    }

    /** The JDK does not promise this, so a new JDK must be seen to keep it. */
    @Test
    void aVirtualThreadThatParksWhilePinnedKeepsItsCarrier() throws Exception {
        FutureTask<String> pinned = new FutureTask<>(() -> CarrierPinning.call(() -> {
            LockSupport.park();
            return "unparked";
        }));
        Thread thread = Thread.ofVirtual().start(pinned);
        while (thread.getState() != Thread.State.WAITING) {
            assertThat(thread.join(Duration.ofMillis(1))).isFalse();
        }

        // A virtual thread that is mounted names its carrier.
        assertThat(thread.toString()).contains("@ForkJoinPool");
        LockSupport.unpark(thread);
        assertThat(pinned.get()).isEqualTo("unparked");
    }

    @Test
    void aCheckedExceptionPassesThroughPinning() {
        FutureTask<Object> task = new FutureTask<>(() -> CarrierPinning.call(() -> {
            throw new IOException("passed");
        }));
        Thread.ofVirtual().start(task);

        assertThatThrownBy(task::get).cause().isInstanceOf(IOException.class);
    }
}
