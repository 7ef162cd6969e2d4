package dev.verbena.acceptance.contract;

import static dev.verbena.acceptance.contract.Fabric.MOMENT;
import static dev.verbena.acceptance.contract.Fabric.NO_DATA;
import static dev.verbena.acceptance.contract.Fabric.PATIENCE;
import static dev.verbena.acceptance.contract.KernelFault.RXE_RAISES_NO_EVENT;
import static dev.verbena.acceptance.contract.KernelFault.SIW_HIDES_TERMINATES;
import static dev.verbena.verbs.Access.LOCAL_WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.AsyncEvent;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.Status;
import java.util.List;
import org.junit.jupiter.api.Test;

class EventTest extends Contract {
    @Test
    void aQuietDeviceHasNoEvents() throws Exception {
        assertThat(fabric.client().pollEvent()).isEmpty();
        assertThat(fabric.client().pollEvent(MOMENT)).isEmpty();
    }

    @Test
    void anOrderlyConnectionIsEstablishedAndDisconnectedOnBothEnds() throws Exception {
        Pair pair = fabric.pair();
        pair.assertWorks();

        pair.client().queuePair().disconnect();

        for (End end : List.of(pair.client(), pair.server())) {
            List<AsyncEvent> events = end.eventsUntil(AsyncEvent.Kind.DISCONNECTED);
            assertThat(events)
                    .extracting(AsyncEvent::kind)
                    .containsExactly(AsyncEvent.Kind.ESTABLISHED, AsyncEvent.Kind.DISCONNECTED);
            assertThat(events.getFirst().failure()).isEmpty();
            assertThat(events.getLast().failure().map(Failure::cause)).contains(Cause.DISCONNECTED);
            assertThat(end.device().pollEvent()).isEmpty();
        }
    }

    @Test
    void aFaultIsRaisedBeforeTheDisconnect() throws Exception {
        fabric.assumeNo(RXE_RAISES_NO_EVENT);
        Pair pair = fabric.pair();

        pair.client().write(1, pair.client().random(8), pair.server().zeros(8).remote());

        assertThat(pair.server().eventsUntil(AsyncEvent.Kind.DISCONNECTED))
                .extracting(AsyncEvent::kind)
                .containsExactly(
                        AsyncEvent.Kind.ESTABLISHED, AsyncEvent.Kind.QP_ACCESS_ERR, AsyncEvent.Kind.DISCONNECTED);
        AsyncEvent last =
                pair.client().eventsUntil(AsyncEvent.Kind.DISCONNECTED).getLast();
        fabric.assertCause(last.failure().orElseThrow(), Cause.BAD_REMOTE_BUFFER, SIW_HIDES_TERMINATES);
    }

    @Test
    void anInvalidRequestIsRaisedAsOne() throws Exception {
        fabric.assumeNo(RXE_RAISES_NO_EVENT);
        Pair pair = fabric.pair();
        pair.server().receive(1, pair.server().zeros(8, LOCAL_WRITE));

        pair.client().send(2, pair.client().random(9));
        if (fabric.server().info().provider().equals("ibverbs") && !fabric.isIwarp()) {
            // An InfiniBand device reports this fault only in the receive's completion.
            Done.next(pair.server().receives()).assertIs(1, Status.LOC_LEN_ERR);
        }

        assertThat(pair.server().eventsUntil(AsyncEvent.Kind.DISCONNECTED))
                .extracting(AsyncEvent::kind)
                .containsExactly(AsyncEvent.Kind.ESTABLISHED, AsyncEvent.Kind.QP_REQ_ERR, AsyncEvent.Kind.DISCONNECTED);
    }

    @Test
    void aFailedConnectIsRaisedWithItsCause() throws Exception {
        End caller = End.on(fabric.client());

        caller.queuePair().beginConnect(fabric.listener().address(), NO_DATA, PATIENCE);
        fabric.listener().take(PATIENCE).close();

        assertThat(caller.eventsUntil(AsyncEvent.Kind.CONNECT_ERROR))
                .singleElement()
                .satisfies(
                        event -> assertThat(event.failure().map(Failure::cause)).contains(Cause.CONNECTION_REJECTED));
    }

    @Test
    void closingAQueuePairDropsItsEvents() throws Exception {
        fabric.pair().client().queuePair().close();

        assertThat(fabric.client().pollEvent(MOMENT)).isEmpty();
    }

    @Test
    void aQueuePairKeepsItsOwnEventsAndTheDeviceStillHasThem() throws Exception {
        Pair first = fabric.pair();
        Pair second = fabric.pair();
        QueuePair queuePair = first.client().queuePair();
        queuePair.disconnect();

        assertThat(first.client().eventsUntil(AsyncEvent.Kind.DISCONNECTED))
                .containsExactly(
                        queuePair.pollEvent().orElseThrow(),
                        queuePair.pollEvent().orElseThrow());
        assertThat(queuePair.pollEvent()).isEmpty();
        Task.until(
                "the other is established",
                () -> second.client().queuePair().pollEvent().isPresent());
        assertThat(second.client().queuePair().pollEvent()).isEmpty();
    }
}
