package dev.verbena.acceptance.contract;

import static dev.verbena.verbs.Access.GRANT;
import static dev.verbena.verbs.Access.LOCAL_WRITE;
import static dev.verbena.verbs.Access.REMOTE_READ;
import static dev.verbena.verbs.Access.REMOTE_WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.Grant;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.ReceiveBatch;
import dev.verbena.verbs.SendBatch;
import dev.verbena.verbs.Status;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A batch names something that is closed before the post. Over native verbs, that is a pointer to freed memory. */
class StaleBatchTest extends Contract {
    private Pair pair;
    private End client;
    private MemoryRegion region;
    private Grant grant;

    @BeforeEach
    void connect() throws Exception {
        pair = fabric.pair();
        client = pair.client();
        region = client.zeros(100, GRANT, LOCAL_WRITE);
        grant = client.queuePair().createGrant();
    }

    @AfterEach
    void theDeviceGoesOn() throws Exception {
        fabric.pair().assertWorks();
    }

    @ParameterizedTest
    @ValueSource(strings = {"grant", "region"})
    void aGrantFailsIfAPartOfItWasClosed(String part) throws Exception {
        SendBatch batch =
                client.batch().grant(1, grant, region, 0, 100, REMOTE_WRITE).send(2);
        (part.equals("grant") ? grant : region).close();

        End.post(batch);

        Done.next(client.sends()).assertIs(1, Status.MW_BIND_ERR).assertMoved(Opcode.GRANT, 0);
        Done.next(client.sends()).assertIs(2, Status.WR_FLUSH_ERR);
        assertThat(client.awaitEnd().toString()).contains("closed");
    }

    @Test
    void revokingAGrantThatWasClosedDoesNothing() throws Exception {
        Grant open = client.grant(region, 0, 100, REMOTE_WRITE);
        SendBatch batch = client.batch().revoke(1, open);
        open.close();

        End.post(batch);

        client.sent(1);
        pair.assertWorks();
    }

    @Test
    void aReceiveWhoseRegionWasClosedFailsAndTouchesNoMemory() throws Exception {
        End server = pair.server();
        MemoryRegion owner = server.zeros(100);
        MemoryRegion inbox = fabric.server().register(owner.memory(), LOCAL_WRITE);
        ReceiveBatch batch = server.queuePair().receiveBatch(1).receive(1).into(inbox, 0, 100);
        inbox.close();

        assertThat(batch.post()).isTrue();
        client.send(2, client.random(100));

        assertThat(Done.next(server.receives()).status()).isNotEqualTo(Status.SUCCESS);
        assertThat(Bytes.of(owner)).isEqualTo(new byte[100]);
    }

    @Test
    void aGrantIsFlushedIfTheConnectionEndedFirst() throws Exception {
        SendBatch batch = client.batch().grant(1, grant, region, 0, 100, REMOTE_READ);
        client.queuePair().disconnect();

        End.post(batch.revoke(2, grant).grant(3, grant, region, 0, 100, REMOTE_READ));

        for (int id = 1; id <= 3; id++) {
            Done.next(client.sends()).assertIs(id, Status.WR_FLUSH_ERR);
        }
    }
}
