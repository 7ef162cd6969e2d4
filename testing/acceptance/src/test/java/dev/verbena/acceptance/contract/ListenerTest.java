package dev.verbena.acceptance.contract;

import static dev.verbena.acceptance.contract.Fabric.MOMENT;
import static dev.verbena.acceptance.contract.Fabric.NO_DATA;
import static dev.verbena.acceptance.contract.Fabric.PATIENCE;
import static dev.verbena.acceptance.contract.Fabric.failureOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.Cause;
import dev.verbena.verbs.ConnectionRequest;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.RdmaException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ListenerTest extends Contract {
    @Test
    void aWaitForACallerEndsAtItsDeadline() throws Exception {
        Listener listener = fabric.listener();

        assertThat(listener.poll(Duration.ZERO)).isEmpty();
        assertThat(listener.poll(MOMENT)).isEmpty();
        assertThat(failureOf(() -> listener.take(MOMENT)).cause()).isEqualTo(Cause.TIMED_OUT);
    }

    @Test
    void aPortHasOneListenerAtATime() throws Exception {
        int port = fabric.listener().address().getPort();

        Failure failure = failureOf(() -> fabric.server().listen(port));

        assertThat(failure.cause()).isEqualTo(Cause.ADDRESS_IN_USE);
        assertThat(failure.summary()).contains(":" + port);
        fabric.listener().close();
        assertThat(fabric.server().listen(port).address())
                .isEqualTo(new InetSocketAddress(fabric.server().address(), port));
    }

    @Test
    void callersThatWaitTogetherCanBeAnsweredInAnyOrder() throws Exception {
        List<End> callers = new ArrayList<>();
        List<ConnectionRequest> requests = new ArrayList<>();
        for (int i = 0; i < 20; i++) {
            callers.add(call(fabric.listener(), (byte) i));
        }
        while (requests.size() < callers.size()) {
            requests.add(fabric.listener().take(PATIENCE));
        }

        for (ConnectionRequest request : requests.reversed()) {
            End caller = callers.get(request.privateData()[0]);
            End callee = End.on(fabric.server());
            request.accept(callee.queuePair(), NO_DATA);
            caller.queuePair().finishConnect();
            new Pair(caller, callee).assertWorks();
        }
    }

    @Test
    void closingLeavesConnectionsAndTakenRequestsButTurnsAwayTheRest() throws Exception {
        Pair connected = fabric.pair();
        End taken = call(fabric.listener(), (byte) 1);
        ConnectionRequest request = fabric.listener().take(PATIENCE);
        End waiting = call(fabric.listener(), (byte) 2);
        Task<Failure> refusal = fabric.start(() -> failureOf(waiting.queuePair()::finishConnect))
                .blocked();

        fabric.listener().close();

        assertThat(refusal.result().cause()).isEqualTo(Cause.CONNECTION_REJECTED);
        End callee = End.on(fabric.server());
        request.accept(callee.queuePair(), NO_DATA);
        taken.queuePair().finishConnect();
        new Pair(taken, callee).assertWorks();
        connected.assertWorks();
    }

    @Test
    void theBacklogCapsTheCallersThatAreHeldAndAnAnswerMakesRoom() throws Exception {
        Listener listener = fabric.server().listen(0, 1);
        call(listener, (byte) 1);
        ConnectionRequest first = listener.take(PATIENCE);
        End surplus = call(listener, (byte) 2);

        assertThat(listener.poll(MOMENT)).isEmpty();

        // A provider may turn the surplus caller away or make it wait, so it is shown out before the next one calls.
        first.close();
        Task.until("the surplus caller has an answer", () -> {
            listener.poll(Duration.ZERO).ifPresent(ConnectionRequest::close);
            return surplus.queuePair().state() == QueuePair.State.ERROR;
        });
        call(listener, (byte) 3);
        assertThat(listener.take(PATIENCE).privateData()).startsWith(3);
    }

    private End call(Listener listener, byte name) throws RdmaException {
        End caller = End.on(fabric.client());
        caller.queuePair().beginConnect(listener.address(), new byte[] {name}, PATIENCE);
        return caller;
    }
}
