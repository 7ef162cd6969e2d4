package dev.verbena.acceptance.contract;

import static dev.verbena.acceptance.contract.Fabric.NO_DATA;
import static dev.verbena.acceptance.contract.Fabric.PATIENCE;
import static dev.verbena.verbs.Access.READ_SINK;
import static dev.verbena.verbs.Access.REMOTE_READ;
import static dev.verbena.verbs.Access.REMOTE_WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.verbena.verbs.AsyncEvent;
import dev.verbena.verbs.Capability;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.PortAddress;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairAttributes;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.RemoteRegion;
import dev.verbena.verbs.Transport;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ManualConnectionTest extends Contract {
    // Close enough to the end of 24 bits that the packets of one message wrap.
    private static final int CLIENT_FIRST = 0xFF_FFFD;
    private static final int SERVER_FIRST = 77;

    private End client;
    private End server;

    @BeforeEach
    void open() throws Exception {
        fabric.assume(Capability.MANUAL_CONNECTION);
        client = End.on(fabric.client());
        server = End.on(fabric.server());
    }

    @ParameterizedTest
    @ValueSource(ints = {256, 1024})
    void queuePairsThatWereToldOfEachOtherSendWriteAndRead(int mtu) throws Exception {
        connect(client, toward(server, SERVER_FIRST).withPathMtu(mtu), CLIENT_FIRST);
        connect(server, toward(client, CLIENT_FIRST).withPathMtu(mtu), SERVER_FIRST);
        MemoryRegion source = client.random(10_001);
        MemoryRegion sink = client.zeros(10_001, READ_SINK);
        RemoteRegion far = server.zeros(10_001, REMOTE_READ, REMOTE_WRITE).remote();

        client.write(1, source, far);
        client.read(2, far, sink);

        client.sent(1);
        client.sent(2);
        assertThat(Bytes.of(sink)).isEqualTo(Bytes.of(source));
        new Pair(client, server).assertWorks();
        new Pair(server, client).assertWorks();
    }

    @Test
    void aQueuePairThatIsReadyToReceiveAnswersButDoesNotSendOrConnect() throws Exception {
        server.queuePair().modify(QueuePair.State.READY_TO_RECEIVE, toward(client, CLIENT_FIRST));
        connect(client, toward(server, SERVER_FIRST), CLIENT_FIRST);

        new Pair(client, server).assertWorks();

        assertThat(server.queuePair().state()).isEqualTo(QueuePair.State.READY_TO_RECEIVE);
        assertThatIllegalStateException().isThrownBy(server.batch().send(1)::post);
        assertThatIllegalStateException()
                .isThrownBy(() -> server.queuePair().connect(fabric.listener().address(), NO_DATA, PATIENCE));
    }

    @Test
    void aStepNamesTheAttributesThatItLacksAndCanBeTriedAgain() throws Exception {
        QueuePair queuePair = client.queuePair();
        QueuePairAttributes none = QueuePairAttributes.none();

        assertThatIllegalArgumentException()
                .isThrownBy(() -> queuePair.modify(QueuePair.State.READY_TO_RECEIVE, none))
                .withMessageContainingAll("remotePort", "remoteQueuePair", "receiveSequence");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> queuePair.modify(
                        QueuePair.State.READY_TO_RECEIVE,
                        none.withRemotePort(fabric.server().portAddress()).withReceiveSequence(0)))
                .withMessageEndingWith("needs remoteQueuePair (IBV_QP_DEST_QPN)");
        queuePair.modify(QueuePair.State.READY_TO_RECEIVE, toward(server, SERVER_FIRST));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> queuePair.modify(QueuePair.State.READY_TO_SEND, none))
                .withMessageContaining("sendSequence");
        queuePair.modify(QueuePair.State.READY_TO_SEND, none.withSendSequence(CLIENT_FIRST));

        connect(server, toward(client, CLIENT_FIRST), SERVER_FIRST);
        new Pair(client, server).assertWorks();
    }

    @Test
    void aStepOutOfOrderNamesTheStates() throws Exception {
        QueuePair queuePair = client.queuePair();
        QueuePairAttributes all = toward(server, SERVER_FIRST).withSendSequence(CLIENT_FIRST);

        assertThatIllegalStateException()
                .isThrownBy(() -> queuePair.modify(QueuePair.State.READY_TO_SEND, all))
                .withMessageContainingAll("INIT", "READY_TO_RECEIVE");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> queuePair.modify(QueuePair.State.ERROR, all))
                .withMessageContaining("state");
        queuePair.close();
        assertThatIllegalStateException()
                .isThrownBy(() -> queuePair.modify(QueuePair.State.READY_TO_RECEIVE, all))
                .withMessageContaining("CLOSED");
    }

    @Test
    void theSecondStepRaisesEstablishedAndCountsAConnection() throws Exception {
        QueuePair queuePair = client.queuePair();

        queuePair.modify(QueuePair.State.READY_TO_RECEIVE, toward(server, SERVER_FIRST));
        assertThat(queuePair.pollEvent()).isEmpty();
        assertThat(queuePair.counters()).containsEntry("connections_established", 0L);
        queuePair.modify(
                QueuePair.State.READY_TO_SEND, QueuePairAttributes.none().withSendSequence(CLIENT_FIRST));

        assertThat(queuePair.pollEvent().map(AsyncEvent::kind)).contains(AsyncEvent.Kind.ESTABLISHED);
        assertThat(queuePair.counters()).containsEntry("connections_established", 1L);
        queuePair.disconnect();
        assertThat(client.eventsUntil(AsyncEvent.Kind.DISCONNECTED))
                .extracting(AsyncEvent::kind)
                .containsExactly(AsyncEvent.Kind.ESTABLISHED, AsyncEvent.Kind.DISCONNECTED);
        assertThat(client.device().counters())
                .containsEntry("connections_established", 1L)
                .containsEntry("connects_failed", 0L)
                .containsEntry("faults", 0L);
    }

    @Test
    void theAddressesOnRoceAndTheReadDepthsAreKnownFromTheFirstStep() throws Exception {
        QueuePair queuePair = client.queuePair();

        queuePair.modify(QueuePair.State.READY_TO_RECEIVE, toward(server, SERVER_FIRST));
        assertKnowsTheServer(queuePair);
        queuePair.modify(
                QueuePair.State.READY_TO_SEND, QueuePairAttributes.none().withSendSequence(CLIENT_FIRST));
        assertKnowsTheServer(queuePair);
    }

    private void assertKnowsTheServer(QueuePair queuePair) throws Exception {
        assertThat(queuePair.localAddress()).isEqualTo(udpAddressOf(client));
        assertThat(queuePair.remoteAddress()).isEqualTo(udpAddressOf(server));
        assertThat(queuePair.outboundReadDepth()).isEqualTo(queuePair.options().outboundReadDepth());
        assertThat(queuePair.inboundReadDepth()).isEqualTo(queuePair.options().inboundReadDepth());
    }

    private static Optional<InetSocketAddress> udpAddressOf(End end) throws Exception {
        InetAddress host = InetAddress.getByAddress(end.device().portAddress().gid());
        return end.device().info().transport() == Transport.ROCE
                ? Optional.of(new InetSocketAddress(host, 4791))
                : Optional.empty();
    }

    private static QueuePairAttributes toward(End peer, int peersFirst) {
        return QueuePairAttributes.none()
                .withRemotePort(PortAddress.decode(peer.device().portAddress().encode()))
                .withRemoteQueuePair(peer.queuePair().number())
                .withReceiveSequence(peersFirst);
    }

    private static void connect(End end, QueuePairAttributes peer, int first) throws RdmaException {
        end.queuePair().modify(QueuePair.State.READY_TO_RECEIVE, peer);
        end.queuePair()
                .modify(
                        QueuePair.State.READY_TO_SEND,
                        QueuePairAttributes.none().withSendSequence(first));
    }
}
