package dev.verbena.soft.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.soft.sim.Simulation;
import dev.verbena.verbs.Access;
import dev.verbena.verbs.CompletionChannel;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.Completions;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RemoteRegion;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Which posts are held back, and what sends them. Simulated time stands still between two posts. */
@ParameterizedClass
@ValueSource(strings = {"iwarp", "roce"})
class DoorbellTest {
    private static final int DEPTH = 32;
    private static final int BURST = 10;
    private static final int LEADING = 2;
    private static final Duration MOMENT = Duration.ofMillis(5);

    private final Simulation simulation = new Simulation(1);
    private final Completions completions = new Completions(4 * DEPTH);

    @Parameter
    String provider;

    private Device client;
    private Device server;
    private Listener listener;
    private CompletionQueue queue;
    private QueuePair queuePair;
    private MemoryRegion source;
    private RemoteRegion target;
    private long posted;

    @BeforeEach
    void connect() throws Exception {
        DeviceOptions options = DeviceOptions.defaults().withProvider(provider);
        client = simulation.device(1, options);
        server = simulation.device(2, options);
        listener = server.listen(7471);
        queue = client.createCompletionQueue(4 * DEPTH);
        source = client.domain().allocate(1 << 16);
        target = server.domain().allocate(1 << 16, Access.REMOTE_WRITE).remote();
        queuePair = newQueuePair();
    }

    @AfterEach
    void close() {
        simulation.close();
    }

    @Test
    void aBurstIsHeldOnlyOnceTheProgramHasPolledRightAfterOne() throws Exception {
        assertThat(heldOfPolledBurst()).isZero();
        assertThat(heldOfPolledBurst()).isEqualTo(BURST - LEADING);
    }

    @Test
    void aProgramThatOnlyWatchesMemoryAfterItsBurstsHasNothingHeld() throws Exception {
        for (int round = 0; round < 5; round++) {
            write(BURST);
            assertThat(unsent()).isZero();
            drain();
        }
    }

    @Test
    void aLonePostAndAPairAreSentAtOnce() throws Exception {
        heldOfPolledBurst();
        for (int posts : new int[] {1, 2, 2, 1, 1, 2, 1, 2}) {
            write(posts);
            assertThat(unsent()).isZero();
            simulation.runFor(MOMENT);
        }
        assertThat(held()).isZero();
    }

    @Test
    void aPairAfterALonePostIsSentAtOnce() throws Exception {
        heldOfPolledBurst();
        for (int round = 0; round < 2; round++) {
            write(1);
            simulation.runFor(MOMENT);
            write(2);
            assertThat(unsent()).isZero();
            drain();
        }
    }

    @Test
    void aFlagTakesTheHeldPostsWithIt() throws Exception {
        holdSome();
        write(queuePair, 1);
        assertThat(unsent()).isZero();
    }

    @Test
    void aPollOfAnotherQueueSendsWhatIsHeld() throws Exception {
        CompletionQueue other = client.createCompletionQueue(1);
        holdSome();
        other.poll(completions);
        assertThat(unsent()).isZero();
    }

    @Test
    void aPollOfACompletionChannelSendsWhatIsHeld() throws Exception {
        try (CompletionChannel channel = CompletionChannel.open()) {
            channel.register(queue, () -> {});
            holdSome();
            channel.poll();
            assertThat(unsent()).isZero();
        }
    }

    @Test
    void aLonePostOnAnotherQueuePairDoesNotOvertakeWhatIsHeld() throws Exception {
        QueuePair other = newQueuePair();
        holdSome();
        write(other, 64);
        assertThat(unsent()).isZero();
    }

    @Test
    void queuePairsThatTakeTurnsAllHaveTheirPostsHeld() throws Exception {
        QueuePair other = newQueuePair();
        heldOfPolledBurst();
        for (int turn = 0; turn < BURST; turn++) {
            write(queuePair, 64);
            write(other, 64);
        }
        assertThat(unsent()).isEqualTo(2 * (BURST - LEADING));
        queue.poll(completions);
        simulation.runFor(MOMENT);
        assertThat(unsent()).isZero();
    }

    @Test
    void aDisconnectSendsWhatIsHeld() throws Exception {
        holdSome();
        queuePair.disconnect();
        assertThat(unsent()).isZero();
    }

    @Test
    void closingARegionSendsWhatIsHeld() throws Exception {
        holdSome();
        source.close();
        assertThat(unsent()).isZero();
        assertThat(queuePair.failure()).isEmpty();
    }

    @Test
    void thePostThatFillsTheQueueSendsWhatIsHeld() throws Exception {
        heldOfPolledBurst();
        write(DEPTH);
        assertThat(held()).isEqualTo(DEPTH - LEADING - 1);
        simulation.runFor(MOMENT);
        assertThat(unsent()).isZero();
    }

    @Test
    void aLargePostIsNotHeld() throws Exception {
        holdSome();
        write(queuePair, 1 << 16);
        assertThat(held()).isEqualTo(BURST - LEADING);
        assertThat(unsent()).isLessThanOrEqualTo(1);
    }

    @Test
    void aProgramThatRefillsItsQueueAFewAtATimeNeedsNoLeadingPosts() throws Exception {
        write(2 * BURST);
        queue.poll(new Completions(1));
        write(BURST);
        assertThat(held()).isEqualTo(BURST);
    }

    @Test
    void postsThatAreLeftAreSentAnywayAndHoldingStopsForTwiceAsLongEachTime() throws Exception {
        heldOfPolledBurst();
        List<Integer> penalties = new ArrayList<>();
        for (int round = 0; round < 4; round++) {
            write(BURST);
            assertThat(unsent()).isPositive();
            simulation.stall(MOMENT);
            drain();
            assertThat(unsent()).isZero();
            int bursts = 0;
            while (heldOfPolledBurst() == 0) {
                assertThat(++bursts).isLessThan(100);
            }
            penalties.add(bursts);
        }
        assertThat(penalties).containsExactly(1, 2, 4, 8);
    }

    private QueuePair newQueuePair() throws Exception {
        QueuePair active = client.domain()
                .createQueuePair(queue, QueuePairOptions.defaults().withSendDepth(DEPTH));
        active.beginConnect(listener.address(), new byte[0], Duration.ofSeconds(5));
        listener.take(Duration.ofSeconds(5))
                .accept(server.domain().createQueuePair(server.createCompletionQueue(256)), new byte[0]);
        active.finishConnect();
        simulation.runFor(MOMENT);
        return active;
    }

    private void holdSome() throws Exception {
        heldOfPolledBurst();
        write(BURST);
        assertThat(unsent()).isEqualTo(BURST - LEADING);
    }

    private long heldOfPolledBurst() throws Exception {
        long before = held();
        write(BURST);
        queue.poll(completions);
        assertThat(unsent()).isZero();
        drain();
        return held() - before;
    }

    private void drain() throws Exception {
        simulation.runFor(MOMENT);
        queue.poll(completions);
    }

    private void write(int posts) {
        for (int index = 0; index < posts; index++) {
            write(queuePair, 64);
        }
    }

    private void write(QueuePair on, int length) {
        assertThat(on.postWrite(posted++, source, 0, length, target.address(), target.key()))
                .isTrue();
    }

    private long held() {
        return client.counters().get("posts_held");
    }

    private long unsent() {
        return posted - client.counters().get("writes_sent");
    }
}
