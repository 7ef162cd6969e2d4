package dev.verbena.verbs.progress;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.CompletionChannel;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.Completions;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.support.Timeouts;
import dev.verbena.verbs.sync.Contention;
import dev.verbena.verbs.sync.ProgressLock;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The poller under contention. No waiter here has a timeout that could hide a lost wake-up. */
class PollerTest implements Poller.Handler {
    private final ProgressLock lock = new ProgressLock();
    private final Poller poller = new Poller(lock, 2, this);
    private final FakeQueue fake = new FakeQueue();
    private final List<Long> handled = new ArrayList<>();
    private CompletionQueue queue;
    private long posted;

    @BeforeEach
    void open() throws RdmaException {
        queue = fake.open();
        poller.setQueue(queue);
    }

    @AfterEach
    void close() {
        queue.device().close();
    }

    @Override
    public void onCompletions(Completions completions) {
        assertThat(lock.isHeldByCurrentThread()).isTrue();
        while (completions.next()) {
            handled.add(completions.id());
        }
    }

    @Override
    public void onQueueFailed(Failure failure) {
        throw new AssertionError(failure);
    }

    /** Actor 0 is the device. Some actors only come to wait for a moment, and leave whether or not they are the leader. */
    @ParameterizedTest(name = "{0} threads that wait, and {1} that give up")
    @CsvSource({"1, 0", "6, 0", "1, 2", "4, 3"})
    void everyWaiterSeesItsCompletionAndAllAreHandledInOrder(int waiters, int quitters) throws Exception {
        int rounds = 1500 / waiters;
        Semaphore doorbell = new Semaphore(0);

        Contention.run(1 + waiters + quitters, (number, random) -> {
            if (number == 0) {
                completeEach(waiters * rounds, doorbell, random);
            }
            for (int round = 0; number > 0 && round < rounds; round++) {
                if (number <= waiters) {
                    postAndAwait(doorbell);
                } else {
                    waitAndGiveUp(random);
                }
                Contention.jitter(random);
            }
        });

        assertThat(handled).isEqualTo(LongStream.range(0, posted).boxed().toList());
    }

    private void completeEach(int count, Semaphore doorbell, SplittableRandom random) throws InterruptedException {
        for (long id = 0; id < count; id++) {
            doorbell.acquire();
            Contention.jitter(random);
            if (random.nextInt(4) == 0) {
                fake.wake();
                LockSupport.parkNanos(random.nextInt(1, 200_000));
            }
            fake.complete(id);
        }
    }

    private void postAndAwait(Semaphore doorbell) throws InterruptedException {
        try (var _ = lock.hold()) {
            long id = posted++;
            doorbell.release();
            while (handled.size() <= id) {
                poller.await(Timeouts.FOREVER);
            }
        }
    }

    private void waitAndGiveUp(SplittableRandom random) {
        if (random.nextInt(8) == 0) {
            Thread.currentThread().interrupt();
        }
        try (var _ = lock.hold()) {
            poller.await(random.nextInt(100_000));
        } catch (InterruptedException e) {
            // That is one way to give up.
        }
        Thread.interrupted();
    }

    @Test
    void aFollowerTakesOverFromALeaderThatGivesUp() throws Exception {
        for (int round = 0; round < 200; round++) {
            Semaphore doorbell = new Semaphore(0);
            long id = round;
            Contention.run(3, (number, _) -> {
                if (number == 2) {
                    postAndAwait(doorbell);
                } else if (number == 0) {
                    // It polls and leaves until the waiter has come, which then often finds it in the lead.
                    try (var _ = lock.hold()) {
                        while (!doorbell.tryAcquire()) {
                            poller.await(0);
                        }
                    }
                    fake.complete(id);
                }
            });
        }

        assertThat(handled).hasSize(200);
    }

    @Test
    void aSignalEndsAWaitWithOrWithoutAQueue() throws Exception {
        int rounds = 2000;

        Contention.run(2, (number, random) -> {
            for (int round = 0; round < rounds; round++) {
                try (var _ = lock.hold()) {
                    while (posted % 2 != number) {
                        poller.await(Timeouts.FOREVER);
                    }
                    posted++;
                    if (random.nextInt(16) == 0) {
                        poller.setQueue(random.nextBoolean() ? queue : null);
                    } else {
                        poller.signalAll();
                    }
                }
                Contention.jitter(random);
            }
        });

        assertThat(posted).isEqualTo(2L * rounds);
    }

    @Test
    void aChannelLosesNoCompletionAndNoWakeUp() throws Exception {
        int rounds = 3000;
        Semaphore taken = new Semaphore(0);
        AtomicInteger wakeUps = new AtomicInteger();
        Completions cursor = new Completions(1);
        try (CompletionChannel channel = CompletionChannel.open()) {
            channel.register(queue, () -> posted += queue.poll(cursor));

            Contention.run(2, (number, random) -> {
                for (int round = 0; round < rounds; round++) {
                    if (number == 0) {
                        while (posted + wakeUps.get() <= round) {
                            channel.await(ChronoUnit.FOREVER.getDuration());
                        }
                        taken.release();
                        continue;
                    }
                    Contention.jitter(random);
                    if (random.nextBoolean()) {
                        fake.complete(round);
                    } else {
                        wakeUps.incrementAndGet();
                        channel.wakeUp();
                    }
                    taken.acquire();
                }
            });
        }

        assertThat(posted + wakeUps.get()).isEqualTo(rounds);
    }
}
