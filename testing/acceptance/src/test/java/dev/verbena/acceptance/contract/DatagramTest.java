package dev.verbena.acceptance.contract;

import static dev.verbena.acceptance.contract.Fabric.NO_DATA;
import static dev.verbena.acceptance.contract.Fabric.PATIENCE;
import static dev.verbena.verbs.Access.LOCAL_WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.verbena.verbs.AddressHandle;
import dev.verbena.verbs.Capability;
import dev.verbena.verbs.Completions;
import dev.verbena.verbs.Limit;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.SendBatch;
import dev.verbena.verbs.Status;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class DatagramTest extends Contract {
    private static final int KEY = 0x1122_3344;
    private static final int HEADER = QueuePair.DATAGRAM_HEADER_BYTES;
    private static final QueuePairOptions OPTIONS = QueuePairOptions.defaults().withDatagrams(KEY);

    private End client;
    private End server;
    private AddressHandle port;
    private int most;
    private MemoryRegion source;
    private MemoryRegion inbox;

    @BeforeEach
    void open() throws Exception {
        fabric.assume(Capability.DATAGRAMS);
        client = End.on(fabric.client(), OPTIONS);
        server = End.on(fabric.server(), OPTIONS);
        port = fabric.client().domain().createAddressHandle(fabric.server().portAddress());
        most = fabric.limit(Limit.DATAGRAM_BYTES);
        source = client.random(most + 1);
        inbox = server.zeros(HEADER + most, LOCAL_WRITE);
    }

    @Test
    void aDatagramOfAnyLengthUpToTheLimitLandsBehindItsHeader() throws Exception {
        for (int length : new int[] {0, 1, 101, most}) {
            server.receive(1, inbox);
            End.post(datagram(2, length, KEY));

            client.sent(2).assertMoved(Opcode.SEND, length);
            server.received(1).assertMoved(Opcode.RECEIVE, HEADER + length);
            assertThat(Bytes.of(inbox, HEADER, length)).isEqualTo(Bytes.of(source, 0, length));
        }
    }

    @Test
    void theReceiverAnswersTheQueuePairThatEachDatagramCameFrom() throws Exception {
        AddressHandle back =
                fabric.server().domain().createAddressHandle(fabric.client().portAddress());
        for (End caller : List.of(client, End.on(fabric.client(), OPTIONS))) {
            caller.receive(1, caller.zeros(HEADER, LOCAL_WRITE));
            server.receive(2, inbox);
            End.post(caller.batch().send(3).to(port, server.queuePair().number(), KEY));

            int from = server.received(2).sourceQueuePair();
            End.post(server.batch().send(4).immediate(from).to(back, from, KEY));

            assertThat(from).isEqualTo(caller.queuePair().number());
            Done answer = caller.received(1);
            assertThat(answer.immediate()).hasValue(from);
            assertThat(answer.sourceQueuePair()).isEqualTo(server.queuePair().number());
        }
    }

    @Test
    void aDatagramNamesThePortThatItCameFrom() throws Exception {
        server.receive(1, inbox);
        End.post(datagram(2, 8, KEY));
        Completions received = new Completions(1);

        server.receives().await(received, PATIENCE);

        assertThat(received.next()).isTrue();
        assertThat(received.sourcePortAddress(inbox.memory()))
                .isEqualTo(fabric.client().portAddress());
    }

    @Test
    void aDatagramWithTheWrongKeyIsDroppedAndHarmsNeitherEnd() throws Exception {
        server.receive(1, inbox);

        End.post(datagram(2, 10, KEY + 1));
        End.post(datagram(3, 20, KEY));

        client.sent(2);
        client.sent(3);
        server.received(1).assertMoved(Opcode.RECEIVE, HEADER + 20);
    }

    @Test
    void aDatagramOverTheLimitIsRefusedAtThePost() throws Exception {
        assertThatIllegalStateException()
                .isThrownBy(datagram(1, most + 1, KEY)::post)
                .withMessageContainingAll("message-too-long", Integer.toString(most));

        End.post(datagram(2, most, KEY));
        client.sent(2);
    }

    @Test
    void aDatagramTooLongForItsReceiveStaysWithinIt() throws Exception {
        server.receive(1, inbox, 0, HEADER + 10);

        End.post(datagram(2, 11, KEY));
        End.post(datagram(3, 10, KEY));

        // InfiniBand lets a device drop the datagram and keep the receive, or fail the receive.
        Done done = Done.next(server.receives());
        assertThat(done.status()).isIn(Status.SUCCESS, Status.LOC_LEN_ERR);
        assertThat(done.length()).isEqualTo(done.status() == Status.SUCCESS ? HEADER + 10 : 0);
        assertThat(Bytes.of(inbox, HEADER + 10, 100)).isEqualTo(new byte[100]);
    }

    @Test
    void aDatagramWhoseAddressHandleClosedBeforeThePostFails() throws Exception {
        SendBatch batch = datagram(1, 8, KEY);
        port.close();

        End.post(batch);

        Done.next(client.sends()).assertIs(1, Status.LOC_QP_OP_ERR);
        assertThat(client.awaitEnd().toString()).contains("address handle");
    }

    @Test
    void misuseIsRefusedAtTheCall() throws Exception {
        AddressHandle foreign = fabric.client().createDomain().createAddressHandle(port.address());
        SendBatch batch = client.batch();

        assertThatIllegalStateException()
                .isThrownBy(client.batch().send(1)::post)
                .withMessageContaining("to()");
        assertThatIllegalStateException().isThrownBy(() -> batch.write(1, 0, 1)).withMessageContaining("datagrams");
        assertThatIllegalStateException().isThrownBy(() -> batch.read(1, 0, 1)).withMessageContaining("datagrams");
        assertThatIllegalStateException()
                .isThrownBy(() -> End.on(fabric.client()).batch().send(1).to(port, 1, KEY))
                .withMessageContaining("datagrams");
        assertThatIllegalStateException()
                .isThrownBy(() -> client.queuePair().connect(fabric.listener().address(), NO_DATA, PATIENCE));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> batch.send(1).to(foreign, 1, KEY))
                .withMessageContaining("another protection domain");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> batch.send(1).to(port, 1 << 24, KEY))
                .withMessageContaining("remoteQueuePair");
        foreign.close();
        assertThatIllegalStateException()
                .isThrownBy(() -> batch.send(1).to(foreign, 1, KEY))
                .withMessageContaining("address handle is closed");
        assertThat(batch.size()).isZero();
    }

    private SendBatch datagram(long id, int length, int key) {
        return client.batch()
                .send(id)
                .from(source, 0, length)
                .to(port, server.queuePair().number(), key);
    }
}
