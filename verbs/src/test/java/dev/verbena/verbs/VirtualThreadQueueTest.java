package dev.verbena.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbena.verbs.support.Timeouts;
import dev.verbena.verbs.sync.ProgressLock;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Each test starts with one virtual thread at the head of the queue. */
@Timeout(60)
class VirtualThreadQueueTest {
    private final ProgressLock lock = new ProgressLock();
    private final VirtualThreadQueue queue = new VirtualThreadQueue(lock);
    private final CountDownLatch headMayLeave = new CountDownLatch(1);

    @BeforeEach
    void occupyTheHead() throws InterruptedException {
        CountDownLatch entered = new CountDownLatch(1);
        Thread.startVirtualThread(new FutureTask<>(() -> {
            try (var _ = lock.hold()) {
                queue.enter(Timeouts.FOREVER);
            }
            entered.countDown();
            headMayLeave.await();
            queue.leave();
            return true;
        }));
        entered.await();
    }

    @AfterEach
    void releaseTheHead() {
        headMayLeave.countDown();
    }

    private long passThrough(long timeout) throws InterruptedException {
        try (var _ = lock.hold()) {
            long left = queue.enter(timeout);
            queue.leave();
            return left;
        }
    }

    @Test
    void aPlatformThreadNeverWaitsForAVirtualOne() throws Exception {
        assertThat(passThrough(Timeouts.FOREVER)).isEqualTo(Timeouts.FOREVER);
    }

    @Test
    void aVirtualThreadWaitsWithoutTheLockUntilTheHeadLeaves() throws Exception {
        FutureTask<Long> second = new FutureTask<>(() -> passThrough(Timeouts.FOREVER));
        Thread thread = Thread.startVirtualThread(second);
        while (thread.getState() != Thread.State.TIMED_WAITING) {
            assertThat(thread.join(Duration.ofMillis(1))).isFalse();
        }
        assertThat(lock.isLocked()).isFalse();

        headMayLeave.countDown();

        assertThat(second.get()).isPositive();
    }

    @Test
    void aVirtualThreadGivesUpAtItsTimeoutOrOnAnInterrupt() throws Exception {
        FutureTask<Long> timed = new FutureTask<>(() -> passThrough(1_000_000));
        Thread.startVirtualThread(timed);
        assertThat(timed.get()).isZero();

        FutureTask<Long> interrupted = new FutureTask<>(() -> passThrough(Timeouts.FOREVER));
        Thread.startVirtualThread(interrupted).interrupt();
        assertThatThrownBy(interrupted::get).hasCauseInstanceOf(InterruptedException.class);
    }
}
