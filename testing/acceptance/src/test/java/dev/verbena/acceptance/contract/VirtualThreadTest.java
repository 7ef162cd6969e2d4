package dev.verbena.acceptance.contract;

import static dev.verbena.acceptance.contract.Fabric.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.Completions;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

class VirtualThreadTest extends Contract {
    private static final int CARRIERS = Integer.getInteger(
            "jdk.virtualThreadScheduler.parallelism", Runtime.getRuntime().availableProcessors());

    private volatile boolean carriersBusy;

    /** The carriers come back only when the platform thread has finished, so it must not depend on a virtual thread. */
    @Test
    void aPlatformThreadConnectsAndSendsWhileVirtualThreadsOfItsGroupHaveNoCarrier() throws Exception {
        Semaphore polled = new Semaphore(0);
        for (int index = 0; index < 4; index++) {
            End end = End.on(fabric.client());
            fabric.start(Task.Kind.VIRTUAL, () -> {
                Completions completions = new Completions(1);
                while (!Thread.interrupted()) {
                    end.sends().poll(completions);
                    end.queuePair().counters();
                    polled.release();
                    // A thread that never has to wait would keep its carrier from the others.
                    LockSupport.parkNanos(1000);
                }
                return true;
            });
        }
        // A platform thread that wants the same lock makes the virtual threads wait for it.
        End rival = End.on(fabric.client());
        fabric.start(() -> {
            while (!Thread.interrupted()) {
                rival.queuePair().counters();
            }
            return true;
        });

        for (int round = 0; round < 10; round++) {
            polled.drainPermits();
            assertThat(polled.tryAcquire(20, PATIENCE.toSeconds(), TimeUnit.SECONDS))
                    .isTrue();
            connectAndSendWithBusyCarriers();
        }
    }

    private void connectAndSendWithBusyCarriers() throws Exception {
        CountDownLatch taken = new CountDownLatch(CARRIERS);
        List<Task<Boolean>> computing = new ArrayList<>();
        carriersBusy = true;
        try {
            for (int carrier = 0; carrier < CARRIERS; carrier++) {
                computing.add(fabric.start(Task.Kind.VIRTUAL, () -> {
                    taken.countDown();
                    while (carriersBusy) {
                        Thread.onSpinWait();
                    }
                    return true;
                }));
            }
            assertThat(taken.await(PATIENCE.toSeconds(), TimeUnit.SECONDS)).isTrue();
            fabric.start(() -> {
                        fabric.pair().assertWorks();
                        return true;
                    })
                    .result();
        } finally {
            carriersBusy = false;
        }
        for (Task<Boolean> task : computing) {
            task.result();
        }
    }
}
