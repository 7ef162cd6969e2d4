package dev.verbena.acceptance.contract;

import static dev.verbena.verbs.Access.LOCAL_WRITE;
import static dev.verbena.verbs.Access.REMOTE_WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.verbena.verbs.Capability;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.SendBatch;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ImmediateDataTest extends Contract {
    // Its bytes differ and its top bit is set, so a slip of byte order or sign shows.
    private static final int DATA = 0x81_02_03_04;

    private End client;
    private End server;

    @BeforeEach
    void connect() throws Exception {
        fabric.assume(Capability.IMMEDIATE_DATA);
        Pair pair = fabric.pair();
        client = pair.client();
        server = pair.server();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 8, 10_001})
    void aSendCarriesItBesideThePayload(int length) throws Exception {
        MemoryRegion source = client.random(20_000);
        MemoryRegion inbox = server.zeros(20_000, LOCAL_WRITE);
        server.receive(1, inbox);

        End.post(client.batch().send(2).from(source, 0, length).immediate(DATA));

        client.sent(2).assertMoved(Opcode.SEND, length);
        assertThat(server.received(1).assertMoved(Opcode.RECEIVE, length).immediate())
                .hasValue(DATA);
        assertThat(Bytes.of(inbox)).isEqualTo(Bytes.amidZeros(20_000, 0, Bytes.of(source, 0, length)));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 8, 10_001})
    void aWriteWithItTakesAReceiveAndLeavesItsBufferAlone(int length) throws Exception {
        MemoryRegion source = client.random(20_000);
        MemoryRegion target = server.zeros(20_000, REMOTE_WRITE);
        MemoryRegion inbox = server.zeros(4, LOCAL_WRITE);
        server.receive(1, inbox);

        SendBatch batch = client.batch()
                .write(2, target.remote().address(), target.remote().key());
        End.post(batch.from(source, 0, length).immediate(DATA).solicited());

        client.sent(2).assertMoved(Opcode.WRITE, length);
        assertThat(server.received(1).assertMoved(Opcode.RECEIVE_WRITE, length).immediate())
                .hasValue(DATA);
        assertThat(Bytes.of(target)).isEqualTo(Bytes.amidZeros(20_000, 0, Bytes.of(source, 0, length)));
        assertThat(Bytes.of(inbox)).isEqualTo(new byte[4]);
    }

    @Test
    void zeroIsDataAndTheNextRequestHasNone() throws Exception {
        assertThat(server.queuePair().receiveBatch(2).receive(1).receive(2).post())
                .isTrue();
        SendBatch batch = client.batch();

        End.post(batch.send(3).immediate(0));
        End.post(batch.send(4));

        assertThat(server.received(1).immediate()).hasValue(0);
        assertThat(server.received(2).immediate()).isEmpty();
    }

    @Test
    void aReadCannotCarryIt() {
        SendBatch batch = client.batch();

        assertThatIllegalStateException()
                .isThrownBy(() -> batch.read(1, 0, 1).immediate(DATA))
                .withMessageContaining("immediate()");
        assertThat(batch.size()).isZero();
    }
}
