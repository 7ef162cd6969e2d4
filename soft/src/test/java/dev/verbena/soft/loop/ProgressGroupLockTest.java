package dev.verbena.soft.loop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.soft.sim.Simulation;
import dev.verbena.verbs.support.Uninterruptibly;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class ProgressGroupLockTest {
    @Test
    void virtualThreadsThatWaitForTheLockLeaveACarrierForAHolderThatHasUnmounted() throws Exception {
        int waiters = 2 * Runtime.getRuntime().availableProcessors();
        CountDownLatch arrived = new CountDownLatch(waiters);
        CountDownLatch served = new CountDownLatch(waiters);
        try (Simulation simulation = new Simulation(0)) {
            ProgressGroup group = simulation.newNetwork(1).groups().getFirst();
            Thread.ofVirtual().start(() -> {
                group.lock();
                try {
                    for (int waiter = 0; waiter < waiters; waiter++) {
                        Thread.ofVirtual().start(() -> {
                            arrived.countDown();
                            group.run(served::countDown);
                        });
                    }
                    // As a logger of the user's may, under the lock.
                    Uninterruptibly.await(() -> arrived.getCount() > 0, arrived::await);
                } finally {
                    group.unlock();
                }
            });

            assertThat(served.await(30, TimeUnit.SECONDS)).isTrue();
        }
    }
}
