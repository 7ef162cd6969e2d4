package dev.verbena.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.Access;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.Completions;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.ProtectionDomain;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.RemoteRegion;
import dev.verbena.verbs.Retries;
import java.time.Duration;

/** Two connected queue pairs on a fabric, with a buffer each. */
final class Pair implements AutoCloseable {
    static final Duration DEADLINE = Duration.ofSeconds(30);
    static final int DEPTH = 8;

    /** One end. */
    static final class End implements AutoCloseable {
        final ProtectionDomain domain;
        final CompletionQueue queue;
        final QueuePair queuePair;
        final MemoryRegion buffer;
        private final Completions completions = new Completions(1);

        End(Host host) throws RdmaException {
            domain = host.device().createDomain();
            queue = host.device().createCompletionQueue(4 * DEPTH);
            queuePair = domain.createQueuePair(
                    queue,
                    QueuePairOptions.defaults()
                            .withSendDepth(DEPTH)
                            .withRetries(Retries.defaults().withTimeouts(7, Duration.ofMillis(100))));
            buffer = domain.allocate(1 << 16, Access.REMOTE_WRITE, Access.REMOTE_READ);
        }

        Completions next() throws Exception {
            assertThat(queue.await(completions, DEADLINE)).isEqualTo(1);
            completions.next();
            return completions;
        }

        @Override
        public void close() {
            domain.close();
            queue.close();
        }
    }

    final End client;
    final End server;

    Pair(Fabric fabric) throws Exception {
        client = new End(fabric.client());
        server = new End(fabric.server());
        fabric.connect(client.queuePair, server.queuePair);
    }

    void write(long id, int bytes) {
        RemoteRegion sink = server.buffer.remote();
        assertThat(client.queuePair.postWrite(id, client.buffer, 0, bytes, sink.address(), sink.key()))
                .isTrue();
    }

    void read(long id) {
        RemoteRegion source = server.buffer.remote();
        assertThat(client.queuePair.postRead(id, client.buffer, 0, 1, source.address(), source.key()))
                .isTrue();
    }

    @Override
    public void close() {
        client.close();
        server.close();
    }
}
