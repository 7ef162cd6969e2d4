package dev.verbena.testkit;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.AsyncEvent;
import dev.verbena.verbs.CompletionChannel;
import dev.verbena.verbs.Completions;
import dev.verbena.verbs.ConnectionRequest;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.Status;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;

class CompletionChannelTest {
    private static final byte[] NO_DATA = {};

    private final Map<Long, Status> completed = new HashMap<>();

    @RdmaTest
    void oneThreadConnectsSendsAndDisconnectsBothEnds(Fabric fabric) throws Exception {
        Pair.End client = new Pair.End(fabric.client());
        Pair.End server = new Pair.End(fabric.server());
        List<AsyncEvent.Kind> events = new ArrayList<>();
        try (client;
                server;
                Listener listener = fabric.server().device().listen(0);
                CompletionChannel channel = CompletionChannel.open()) {
            channel.register(listener, () -> {
                Optional<ConnectionRequest> request = listener.poll(Duration.ZERO);
                if (request.isPresent()) {
                    request.get().accept(server.queuePair, NO_DATA);
                }
            });
            channel.register(
                    client.queuePair, () -> client.queuePair.pollEvent().ifPresent(event -> events.add(event.kind())));
            recordCompletions(channel, client);
            recordCompletions(channel, server);
            server.queuePair.postReceive(1, server.buffer, 0, 8);

            client.queuePair.beginConnect(listener.address(), NO_DATA, Pair.DEADLINE);
            runUntil(channel, () -> events.contains(AsyncEvent.Kind.ESTABLISHED));

            client.buffer.memory().fill((byte) 7);
            client.queuePair.postSend(2, client.buffer, 0, 8);
            runUntil(channel, () -> completed.size() == 2);
            assertThat(completed).isEqualTo(Map.of(1L, Status.SUCCESS, 2L, Status.SUCCESS));
            assertThat(server.buffer.memory().get(JAVA_BYTE, 7)).isEqualTo((byte) 7);

            server.queuePair.disconnect();
            runUntil(channel, () -> events.contains(AsyncEvent.Kind.DISCONNECTED));
        }
    }

    @RdmaTest
    void anInjectedFaultWakesTheChannel(Fabric fabric) throws Exception {
        try (Pair pair = new Pair(fabric);
                CompletionChannel channel = CompletionChannel.open()) {
            recordCompletions(channel, pair.client);
            fabric.client().failRequest(2, Status.REM_OP_ERR);

            pair.read(1);
            pair.read(2);
            pair.read(3);

            runUntil(channel, () -> completed.size() == 3);
            assertThat(completed).isEqualTo(Map.of(1L, Status.SUCCESS, 2L, Status.REM_OP_ERR, 3L, Status.WR_FLUSH_ERR));
        }
    }

    private void recordCompletions(CompletionChannel channel, Pair.End end) {
        Completions completions = new Completions(Pair.DEPTH);
        channel.register(end.queue, () -> {
            end.queue.poll(completions);
            while (completions.next()) {
                completed.put(completions.id(), completions.status());
            }
        });
    }

    private static void runUntil(CompletionChannel channel, BooleanSupplier done) throws Exception {
        while (!done.getAsBoolean()) {
            assertThat(channel.await(Pair.DEADLINE))
                    .as("actions run before the deadline")
                    .isPositive();
        }
    }
}
