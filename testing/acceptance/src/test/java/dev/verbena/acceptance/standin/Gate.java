package dev.verbena.acceptance.standin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.acceptance.contract.Fabric;
import dev.verbena.verbs.support.Uninterruptibly;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Holds calls until the test opens it, as a driver does that waits for a peer or for its firmware. */
public final class Gate {
    private final CountDownLatch reached = new CountDownLatch(1);
    private final CountDownLatch opened = new CountDownLatch(1);

    void pass() {
        reached.countDown();
        Uninterruptibly.await(() -> opened.getCount() > 0, opened::await);
    }

    public void awaitCall() throws InterruptedException {
        assertThat(reached.await(Fabric.PATIENCE.toNanos(), TimeUnit.NANOSECONDS))
                .as("that the function is called")
                .isTrue();
    }

    public void open() {
        opened.countDown();
    }
}
