package dev.verbena.acceptance.contract;

import static dev.verbena.acceptance.contract.Fabric.NO_DATA;
import static dev.verbena.acceptance.contract.Fabric.PATIENCE;
import static dev.verbena.acceptance.contract.KernelFault.SIW_REJECTS_DATA_BEHIND_MPA_REPLY;
import static dev.verbena.verbs.Access.LOCAL_WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.AsyncEvent;
import dev.verbena.verbs.ConnectionRequest;
import dev.verbena.verbs.QueuePair;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A provider may wait in {@code accept} for the client's device to confirm. These hold whether or not it does. */
class AcceptTest extends Contract {
    private End client;
    private End server;
    private ConnectionRequest request;

    @BeforeEach
    void call() throws Exception {
        client = End.on(fabric.client());
        server = End.on(fabric.server());
        client.receive(1, client.zeros(8, LOCAL_WRITE));
        client.queuePair().beginConnect(fabric.listener().address(), NO_DATA, PATIENCE);
        request = fabric.listener().take(PATIENCE);
    }

    @Test
    void itReturnsAnEstablishedQueuePairWithoutAnyCallByTheClientsProgram() throws Exception {
        QueuePair queuePair = server.queuePair();

        request.accept(queuePair, NO_DATA);

        assertThat(queuePair.state()).isEqualTo(QueuePair.State.READY_TO_SEND);
        assertThat(queuePair.counters()).containsEntry("connections_established", 1L);
        assertThat(queuePair.pollEvent().map(AsyncEvent::kind)).contains(AsyncEvent.Kind.ESTABLISHED);
        assertThat(queuePair.localAddress()).isPresent();
        assertThat(queuePair.remoteAddress()).contains(request.remoteAddress());
    }

    @Test
    void aSendThatIsPostedAsSoonAsItReturnsArrives() throws Exception {
        fabric.assumeNo(SIW_REJECTS_DATA_BEHIND_MPA_REPLY);
        request.accept(server.queuePair(), NO_DATA);
        server.send(2, server.random(8));

        client.queuePair().finishConnect();
        client.received(1);
        server.sent(2);
    }

    @ParameterizedTest
    @EnumSource
    void anInterruptDoesNotStopItAndStaysPending(Task.Kind kind) throws Exception {
        Task<Boolean> accepting = fabric.start(kind, () -> {
            Thread.currentThread().interrupt();
            request.accept(server.queuePair(), NO_DATA);
            return Thread.interrupted();
        });

        assertThat(accepting.result()).as("the interrupt status").isTrue();
        assertThat(server.queuePair().state()).isEqualTo(QueuePair.State.READY_TO_SEND);
        client.queuePair().finishConnect();
        server.send(2, server.random(8));
        client.received(1);
    }
}
