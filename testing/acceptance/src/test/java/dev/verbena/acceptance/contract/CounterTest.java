package dev.verbena.acceptance.contract;

import static dev.verbena.acceptance.contract.Fabric.MOMENT;
import static dev.verbena.acceptance.contract.Fabric.failureOf;
import static dev.verbena.verbs.Access.READ_SINK;
import static dev.verbena.verbs.Access.REMOTE_READ;
import static dev.verbena.verbs.Access.REMOTE_WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.verbena.verbs.Capability;
import dev.verbena.verbs.MemoryRegion;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CounterTest extends DataContract {
    @BeforeEach
    void needCounters() throws Exception {
        fabric.assume(Capability.TRAFFIC_COUNTERS);
    }

    @Test
    void messagesAndTheirPayloadsAreCountedOnBothEnds() throws Exception {
        Pair pair = fabric.pair();
        End client = pair.client();
        MemoryRegion local = client.random(LARGE, READ_SINK);
        MemoryRegion far = pair.server().zeros(LARGE, REMOTE_READ, REMOTE_WRITE);
        pair.assertWorks();
        client.write(1, local, far.remote());
        client.write(2, local, far.remote().slice(0, 10));
        Done.next(client.sends(), 2);
        for (int i = 0; i < 3; i++) {
            client.read(i, far.remote().slice(0, 1000), local);
            client.sent(i);
        }
        // The responder may count a Read just after its answer has left.
        pair.assertWorks();

        long forth = 100 + LARGE + 10 + 100;
        assertThat(client.queuePair().counters())
                .contains(
                        entry("sends_sent", 2L),
                        entry("writes_sent", 2L),
                        entry("reads_sent", 3L),
                        entry("bytes_sent", forth),
                        entry("bytes_received", 3000L),
                        entry("sends_received", 0L));
        assertThat(pair.server().queuePair().counters())
                .contains(
                        entry("sends_received", 2L),
                        entry("writes_received", 2L),
                        entry("reads_received", 3L),
                        entry("bytes_received", forth),
                        entry("bytes_sent", 3000L),
                        entry("faults", 0L));
        assertThat(client.queuePair().counters().get("frames_sent")).isGreaterThan(7);
    }

    @Test
    void aDeviceSumsItsQueuePairsEvenOnceTheyAreClosed() throws Exception {
        Pair closed = fabric.pair();
        closed.assertWorks();
        closed.client().queuePair().close();
        Pair open = fabric.pair();
        open.assertWorks();

        assertThat(open.client().queuePair().counters()).containsEntry("sends_sent", 1L);
        assertThat(fabric.client().counters())
                .contains(entry("sends_sent", 2L), entry("bytes_sent", 200L), entry("connections_established", 2L));
    }

    @Test
    void faultsAndFlushesAreCounted() throws Exception {
        Pair pair = fabric.pair();
        MemoryRegion local = pair.client().zeros(8, READ_SINK);
        pair.client().receive(1, local);

        pair.client().read(2, pair.server().zeros(8).remote(), local);

        pair.client().awaitEnd();
        pair.server().awaitEnd();
        assertThat(fabric.client().counters()).contains(entry("faults", 1L), entry("requests_flushed", 1L));
        assertThat(fabric.server().counters()).containsEntry("faults", 1L);
        if (fabric.isIwarp()) {
            assertThat(fabric.client().counters()).containsEntry("terminates_received", 1L);
            assertThat(fabric.server().counters()).containsEntry("terminates_sent", 1L);
        }
    }

    @Test
    void failedConnectsAreCounted() throws Exception {
        failureOf(() -> fabric.client()
                .connect(fabric.listener().address(), Fabric.patient().withTimeout(MOMENT)));

        assertThat(fabric.client().counters())
                .contains(entry("connects_failed", 1L), entry("connections_established", 0L));
    }
}
