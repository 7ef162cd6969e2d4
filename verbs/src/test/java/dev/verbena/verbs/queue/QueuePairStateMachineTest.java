package dev.verbena.verbs.queue;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbena.verbs.AsyncEvent;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.QueuePair.State;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.Status;
import dev.verbena.verbs.spi.ConnectionParameters;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class QueuePairStateMachineTest {
    private static final InetSocketAddress ADDRESS = new InetSocketAddress(InetAddress.getLoopbackAddress(), 7);
    private static final ConnectionParameters PEER = new ConnectionParameters(ADDRESS, ADDRESS, new byte[0], 1, 1);

    /** A provider that writes down what the state machine has it do, and what the state machine raises. */
    private static final class Recorder implements QueuePairStateMachine.Driver {
        final List<String> log = new ArrayList<>();
        final QueuePairStateMachine machine;
        Runnable onStop = () -> {};
        int outstanding;

        Recorder(QueuePairOptions options) {
            machine = new QueuePairStateMachine(null, options, (kind, _, _) -> log.add("raise " + kind), this);
        }

        @Override
        public void stop(Failure reason) {
            log.add("stop " + reason.cause().name());
            onStop.run();
        }

        @Override
        public int flush(long failedRequest, long failedReceive, Status status) {
            log.add("flush " + failedRequest + " " + failedReceive + " " + status.name());
            int flushed = outstanding;
            outstanding = 0;
            return flushed;
        }

        @Override
        public void count(QueuePairStateMachine.Counter counter, int amount) {
            log.addAll(Collections.nCopies(amount, "count " + counter));
        }

        @Override
        public void onStateChanged() {
            log.add("enter " + machine.state());
        }
    }

    private final Recorder provider = new Recorder(QueuePairOptions.defaults());
    private final QueuePairStateMachine machine = provider.machine;

    @Test
    void connectingByHandCountsAndRaisesWhatAConnectionManagerDoes() {
        Recorder byHand = new Recorder(QueuePairOptions.defaults());
        byHand.machine.onReadyToReceive(PEER);
        byHand.machine.onEstablished(PEER);
        machine.onConnecting(ADDRESS);
        machine.onEstablished(PEER);

        assertThat(provider.log)
                .containsExactly(
                        "enter CONNECTING",
                        "count CONNECTIONS_ESTABLISHED",
                        "enter READY_TO_SEND",
                        "raise ESTABLISHED");
        assertThat(byHand.log).startsWith("enter READY_TO_RECEIVE");
        assertThat(byHand.log.subList(1, byHand.log.size())).isEqualTo(provider.log.subList(1, 4));
    }

    @Test
    void aFaultStopsFlushesCountsChangesTheStateAndThenRaisesItsEvents() {
        connect();
        provider.outstanding = 1;

        machine.fail(tooLong().blameRequest(5).raise(AsyncEvent.Kind.QP_REQ_ERR));

        assertThat(provider.log)
                .containsExactly(
                        "stop MESSAGE_TOO_LONG",
                        "flush 5 -1 LOC_LEN_ERR",
                        "count REQUESTS_FLUSHED",
                        "count FAULTS",
                        "enter ERROR",
                        "raise QP_REQ_ERR",
                        "raise DISCONNECTED");
    }

    @Test
    void aDisconnectIsNotAFault() {
        connect();

        machine.fail(disconnect());

        assertThat(provider.log)
                .containsExactly("stop DISCONNECTED", "flush -1 -1 WR_FLUSH_ERR", "enter ERROR", "raise DISCONNECTED");
    }

    @Test
    void aRejectIsAFailedConnectThatKeepsItsPrivateData() {
        machine.onConnecting(ADDRESS);

        machine.onRejectData(new byte[] {42});
        machine.fail(Fault.of(Cause.CONNECTION_REJECTED, "Connecting failed"));

        assertThat(provider.log).endsWith("count CONNECTS_FAILED", "enter ERROR", "raise CONNECT_ERROR");
        assertThat(machine.peer().privateData()).containsExactly(42);
        assertThat(machine.peer().address()).isEqualTo(ADDRESS);
    }

    @Test
    void aQueuePairForDatagramsStartsReadyAndHasNoConnectionToReport() {
        Recorder datagrams = new Recorder(QueuePairOptions.defaults().withDatagrams(1));
        assertThat(datagrams.machine.state()).isEqualTo(State.READY_TO_SEND);

        datagrams.machine.fail(tooLong());

        assertThat(datagrams.log).filteredOn(line -> line.startsWith("raise")).containsExactly("raise QP_FATAL");
    }

    @Test
    void anErrorThatTheDeviceHadAlreadyFoundIsTheFirstFault() {
        connect();
        machine.recordFault(tooLong().blameReceive(3));

        machine.fail(disconnect());

        assertThat(provider.log).startsWith("stop MESSAGE_TOO_LONG", "flush -1 3 LOC_LEN_ERR");
        assertThatThrownBy(machine::checkNotFailed)
                .isInstanceOfSatisfying(
                        RdmaException.class,
                        e -> assertThat(e.failure().cause()).isEqualTo(Cause.MESSAGE_TOO_LONG));
    }

    @Test
    void aFaultWhileItStopsIsIgnored() {
        connect();
        provider.onStop = () -> machine.fail(tooLong());

        machine.fail(disconnect());

        assertThat(provider.log)
                .containsExactly("stop DISCONNECTED", "flush -1 -1 WR_FLUSH_ERR", "enter ERROR", "raise DISCONNECTED");
    }

    @Test
    void theNextFaultFinishesAStopThatThrewAndTheFirstIsStillReported() {
        connect();
        provider.onStop = () -> {
            throw new OutOfMemoryError();
        };
        assertThatThrownBy(() -> machine.fail(tooLong())).isInstanceOf(OutOfMemoryError.class);
        provider.onStop = () -> {};

        machine.fail(disconnect());

        assertThat(machine.state()).isEqualTo(State.ERROR);
        assertThat(machine.failure().cause()).isEqualTo(Cause.MESSAGE_TOO_LONG);
    }

    @Test
    void latePostsAreFlushedWithNoneAtFaultAndAddToTheFailuresCount() {
        connect();
        provider.outstanding = 2;
        machine.fail(tooLong().blameReceive(0));
        provider.outstanding = 1;

        machine.flushLatePosts();

        assertThat(provider.log).endsWith("flush -1 -1 WR_FLUSH_ERR", "count REQUESTS_FLUSHED");
        assertThat(machine.readCounters()).containsEntry("requests_flushed", 3L);
        assertThat(machine.failure())
                .hasToString(tooLong().failure().withFlushed(3).toString());
    }

    @Test
    void anyOrderOfCallsTakesOnlyLegalStepsAndReportsOneEnding() {
        for (int seed = 0; seed < 500; seed++) {
            Random random = new Random(seed);
            Recorder run = new Recorder(QueuePairOptions.defaults());
            Cause first = null;
            for (int step = 0; step < 8; step++) {
                QueuePairStateMachine subject = run.machine;
                switch (random.nextInt(9)) {
                    case 0, 1 ->
                        assertStep(
                                run,
                                () -> subject.onConnecting(ADDRESS),
                                State.CONNECTING,
                                State.INIT,
                                State.CONNECTING);
                    case 2, 3 ->
                        assertStep(run, () -> subject.onReadyToReceive(PEER), State.READY_TO_RECEIVE, State.INIT);
                    case 4, 5, 6 ->
                        assertStep(
                                run,
                                () -> subject.onEstablished(PEER),
                                State.READY_TO_SEND,
                                State.CONNECTING,
                                State.READY_TO_RECEIVE);
                    default -> {
                        Fault fault = random.nextBoolean() ? tooLong() : disconnect();
                        first = first == null ? fault.failure().cause() : first;
                        subject.fail(fault);
                    }
                }
            }
            run.machine.fail(disconnect());
            run.machine.onClosed();
            run.machine.fail(tooLong());
            assertOneEnding(run, first == null ? Cause.DISCONNECTED : first, "seed " + seed);
        }
    }

    private static void assertStep(Recorder run, Runnable step, State next, State... legalFrom) {
        State before = run.machine.state();
        if (Set.of(legalFrom).contains(before)) {
            step.run();
            assertThat(run.machine.state()).isEqualTo(next);
        } else {
            List<String> log = List.copyOf(run.log);
            assertThatIllegalStateException().isThrownBy(step::run).withMessageContainingAll("" + before, "" + next);
            assertThat(run.machine.state()).isEqualTo(before);
            assertThat(run.log).isEqualTo(log);
        }
    }

    private static void assertOneEnding(Recorder run, Cause first, String seed) {
        assertThat(run.machine.failure().cause()).as(seed).isEqualTo(first);
        assertThat(run.log)
                .as(seed)
                .containsOnlyOnce("stop " + first.name(), "enter ERROR")
                .endsWith("enter CLOSED");
        assertThat(run.machine.readCounters())
                .as(seed)
                .containsEntry("connections_established", times(run, "raise ESTABLISHED"))
                .containsEntry("connections_established", times(run, "raise DISCONNECTED"))
                .containsEntry("connects_failed", times(run, "raise CONNECT_ERROR"))
                .containsEntry("faults", times(run, "raise QP_FATAL"));
    }

    private static long times(Recorder run, String line) {
        return Collections.frequency(run.log, line);
    }

    private void connect() {
        machine.onConnecting(ADDRESS);
        machine.onEstablished(PEER);
        provider.log.clear();
    }

    private static Fault tooLong() {
        return Fault.of(Failure.of(Cause.MESSAGE_TOO_LONG, "A request failed").withStatus(Status.LOC_LEN_ERR));
    }

    private static Fault disconnect() {
        return Fault.of(Cause.DISCONNECTED, "The connection ended");
    }
}
