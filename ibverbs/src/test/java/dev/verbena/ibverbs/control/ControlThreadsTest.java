package dev.verbena.ibverbs.control;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.RdmaException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ControlThreadsTest {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final ControlThreads threads = new ControlThreads("test");
    private final CompletableFuture<Boolean> peerAnswers = new CompletableFuture<>();

    @BeforeEach
    void start() throws RdmaException {
        threads.start();
    }

    @AfterEach
    void stop() {
        peerAnswers.complete(true);
        threads.stop();
    }

    @Test
    void aTaskDoesNotWaitBehindThoseThatAreBlocked() {
        CompletableFuture<Boolean> ran = new CompletableFuture<>();
        for (int blocked = 0; blocked < 20; blocked++) {
            threads.execute(peerAnswers::join);
        }

        threads.execute(() -> ran.complete(true));

        assertThat(ran).succeedsWithin(PATIENCE);
    }

    /** A new thread joins the thread group of the thread that made it. */
    @Test
    void theCallerStartsNoThreadSinceItHoldsTheLockThatEveryPollNeeds() {
        ThreadGroup callers = new ThreadGroup("callers");
        CompletableFuture<Boolean> ran = new CompletableFuture<>();

        Thread caller = Thread.ofPlatform().group(callers).start(() -> {
            for (int blocked = 0; blocked < 20; blocked++) {
                threads.execute(peerAnswers::join);
            }
            threads.execute(() -> ran.complete(true));
        });

        assertThat(ran).succeedsWithin(PATIENCE);
        Thread[] members = new Thread[30];
        callers.enumerate(members);
        assertThat(members).isSubsetOf(caller, null);
    }

    @Test
    void aConnectionsTasksRunInOrder() {
        SerialTasks tasks = new SerialTasks(threads);
        List<Integer> order = new ArrayList<>();
        CompletableFuture<List<Integer>> done = new CompletableFuture<>();

        IntStream.range(0, 10_000).forEach(number -> tasks.execute(() -> order.add(number)));
        tasks.execute(() -> done.complete(order));

        assertThat(done)
                .succeedsWithin(PATIENCE)
                .isEqualTo(IntStream.range(0, 10_000).boxed().toList());
    }
}
