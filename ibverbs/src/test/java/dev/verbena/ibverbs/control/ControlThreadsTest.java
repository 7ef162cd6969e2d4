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
