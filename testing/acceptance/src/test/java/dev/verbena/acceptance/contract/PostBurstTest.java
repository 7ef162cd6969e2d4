package dev.verbena.acceptance.contract;

import static dev.verbena.verbs.Access.REMOTE_WRITE;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.RemoteRegion;
import dev.verbena.verbs.Status;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Single posts in quick succession, which a provider may hold back, are carried out whatever the program does next. */
class PostBurstTest extends Contract {
    private static final int BURST = 32;
    private static final int LENGTH = 16;

    private End client;
    private MemoryRegion source;
    private MemoryRegion target;
    private RemoteRegion remote;

    /** A provider learns from these bursts that the program polls, and the JIT makes the posts quick enough. */
    @BeforeEach
    void postAndPollForAWhile() throws Exception {
        Pair pair = fabric.pair();
        client = pair.client();
        source = client.zeros(BURST * LENGTH);
        target = pair.server().zeros(BURST * LENGTH, REMOTE_WRITE);
        remote = target.remote();
        for (int round = 0; round < Fabric.scaled(100); round++) {
            postBurst();
            Done.next(client.sends(), BURST);
        }
        client.awaitDelivery();
        source.memory().fill((byte) 1);
    }

    @Test
    void aBurstArrivesAlthoughNobodyPolls() throws Exception {
        postBurst();

        Task.until("the last Write has arrived", this::lastWriteHasArrived);
        assertThat(Done.next(client.sends(), BURST)).extracting(Done::id).isEqualTo(Done.ids(BURST));
    }

    @Test
    void aBurstCompletesForAnotherThreadThatSleeps() throws Exception {
        try (var waiter = new Task<>(Task.Kind.PLATFORM, () -> Done.next(client.sends(), BURST)).blocked()) {
            postBurst();

            assertThat(waiter.result()).extracting(Done::status).containsOnly(Status.SUCCESS);
        }
    }

    @Test
    void aBurstBeforeADisconnectCompletesOnceAndInOrder() throws Exception {
        postBurst();
        client.queuePair().disconnect();

        List<Done> done = Done.next(client.sends(), BURST);
        assertThat(done).extracting(Done::id).isEqualTo(Done.ids(BURST));
        assertThat(done).extracting(Done::status).isSubsetOf(Status.SUCCESS, Status.WR_FLUSH_ERR);
        Done.assertNone(client.sends());
    }

    private void postBurst() {
        boolean posted = true;
        for (long id = 0; id < BURST; id++) {
            long offset = id * LENGTH;
            posted &= client.queuePair().postWrite(id, source, offset, LENGTH, remote.address() + offset, remote.key());
        }
        assertThat(posted).as("room in the send queue").isTrue();
    }

    private boolean lastWriteHasArrived() {
        return (byte) JAVA_BYTE.varHandle().getAcquire(target.memory(), target.length() - 1) == 1;
    }
}
