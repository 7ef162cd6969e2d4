package dev.verbena.acceptance.contract;

import static dev.verbena.acceptance.contract.KernelFault.RXE_ACKNOWLEDGES_BAD_INVALIDATIONS;
import static dev.verbena.acceptance.contract.KernelFault.RXE_INVALIDATES_ANY_WINDOW;
import static dev.verbena.verbs.Access.GRANT;
import static dev.verbena.verbs.Access.LOCAL_WRITE;
import static dev.verbena.verbs.Access.READ_SINK;
import static dev.verbena.verbs.Access.REMOTE_READ;
import static dev.verbena.verbs.Access.REMOTE_WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;

import dev.verbena.verbs.Capability;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Grant;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.RemoteRegion;
import dev.verbena.verbs.SendBatch;
import dev.verbena.verbs.Status;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GrantTest extends Contract {
    private Pair pair;
    private End client;
    private End server;
    private MemoryRegion region;

    @BeforeEach
    void connect() throws Exception {
        pair = fabric.pair();
        // On iWARP, the accepting end's requests may wait for the caller's first message.
        pair.assertWorks();
        client = pair.client();
        server = pair.server();
        region = server.zeros(1000, GRANT, LOCAL_WRITE);
    }

    @Test
    void aGrantWithBothRightsLetsThePeerWriteAndReadItsPart() throws Exception {
        Grant grant = server.queuePair().createGrant();
        MemoryRegion source = client.random(200);
        MemoryRegion sink = client.zeros(200, READ_SINK);

        End.post(server.batch().grant(1, grant, region, 100, 200, REMOTE_READ, REMOTE_WRITE));
        assertThat(server.sent(1).opcode()).isEqualTo(Opcode.GRANT);
        client.write(2, source, grant.remote());
        client.read(3, grant.remote(), sink);

        client.sent(2);
        client.sent(3);
        assertThat(grant.remote()).isEqualTo(new RemoteRegion(grant.address(), grant.key(), 200));
        assertThat(Bytes.of(region)).isEqualTo(Bytes.amidZeros(1000, 100, Bytes.of(source)));
        assertThat(Bytes.of(sink)).isEqualTo(Bytes.of(source));
    }

    @Test
    void oneGrantServesManyCommandsEachAnnouncedInItsOwnBatch() throws Exception {
        Grant grant = server.queuePair().createGrant();
        MemoryRegion command = server.zeros(RemoteRegion.BYTES);
        MemoryRegion inbox = client.zeros(RemoteRegion.BYTES, LOCAL_WRITE);
        MemoryRegion source = client.zeros(100);
        SendBatch batch = server.batch();

        // More rounds than an adapter's 8-bit part of the key has values.
        for (int round = 0; round < 300; round++) {
            int lastKey = grant.key();
            client.receive(1, inbox);
            batch.grant(2, grant, region, round, 100, REMOTE_WRITE).unsignalled();
            Bytes.put(command, 0, grant.remote().encode());
            End.post(batch.send(3).from(command, 0, RemoteRegion.BYTES));
            client.received(1);
            client.write(4, Bytes.fill(source, round), RemoteRegion.decode(Bytes.of(inbox)));
            client.sent(4);
            client.awaitDelivery();
            End.post(batch.revoke(5, grant));

            server.sent(3);
            assertThat(server.sent(5).opcode()).isEqualTo(Opcode.REVOKE);
            assertThat(grant.key()).isNotEqualTo(lastKey);
            assertThat(Bytes.of(region, round, 100)).isEqualTo(Bytes.of(source));
        }
    }

    @Test
    void revokingOneOfTwoOverlappingGrantsLeavesTheOther() throws Exception {
        Grant revoked = server.grant(Bytes.fill(region, 1), 0, 600, REMOTE_READ);
        Grant kept = server.grant(region, 400, 600, REMOTE_READ);
        MemoryRegion sink = client.zeros(600, READ_SINK);

        End.post(server.batch().revoke(1, revoked).revoke(2, revoked));
        server.sent(1);
        server.sent(2);
        client.read(3, kept.remote(), sink);

        client.sent(3);
        assertThat(Bytes.of(sink)).isEqualTo(Bytes.of(region, 400, 600));
    }

    @Test
    void revokingAGrantThatWasNeverOpenedDoesNothing() throws Exception {
        End.post(server.batch().revoke(1, server.queuePair().createGrant()));

        server.sent(1);
        pair.assertWorks();
    }

    @Test
    void grantingAnOpenGrantFailsTheQueuePair() throws Exception {
        Grant grant = server.grant(region, 0, 100, REMOTE_READ);

        End.post(server.batch().grant(1, grant, region, 100, 100, REMOTE_READ).revoke(2, grant));

        Done.next(server.sends()).assertIs(1, Status.MW_BIND_ERR);
        Done.next(server.sends()).assertIs(2, Status.WR_FLUSH_ERR);
        assertThat(server.awaitEnd().status()).contains(Status.MW_BIND_ERR);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 8, 200_000})
    void aSendWithInvalidateShutsTheGrantSoThatItCanOpenAgain(int length) throws Exception {
        fabric.assume(Capability.REMOTE_INVALIDATION);
        Grant grant = server.grant(region, 0, 100, REMOTE_WRITE);
        MemoryRegion source = client.random(200_000);
        MemoryRegion inbox = server.zeros(200_000, LOCAL_WRITE);
        server.receive(1, inbox);

        client.write(2, source, grant.remote());
        End.post(client.batch()
                .sendInvalidating(3, grant.key())
                .from(source, 0, length)
                .solicited());

        assertThat(server.received(1).assertMoved(Opcode.RECEIVE, length).invalidatedKey())
                .hasValue(grant.key());
        assertThat(Bytes.of(region, 0, 100)).isEqualTo(Bytes.of(source, 0, 100));
        assertThat(Bytes.of(inbox, 0, length)).isEqualTo(Bytes.of(source, 0, length));
        End.post(server.batch().grant(4, grant, region, 0, 100, REMOTE_READ));
        server.sent(4);
    }

    @Test
    void aPeerCannotInvalidateARegion() throws Exception {
        fabric.assume(Capability.REMOTE_INVALIDATION);
        RemoteRegion table = server.random(100, REMOTE_READ).remote();

        assertInvalidationIsRefused(table.key());

        End other = fabric.pair().client();
        other.read(1, table, other.zeros(100, READ_SINK));
        other.sent(1);
    }

    @Test
    void aPeerCannotInvalidateAnotherConnectionsGrant() throws Exception {
        fabric.assume(Capability.REMOTE_INVALIDATION);
        fabric.assumeNo(RXE_INVALIDATES_ANY_WINDOW);
        Pair other = fabric.pair();
        other.assertWorks();
        Grant grant = other.server().grant(region, 0, 100, REMOTE_READ);

        assertInvalidationIsRefused(grant.key());

        other.client().read(1, grant.remote(), other.client().zeros(100, READ_SINK));
        other.client().sent(1);
    }

    private void assertInvalidationIsRefused(int key) throws Exception {
        server.receive(1, region);
        End.post(client.batch().sendInvalidating(2, key));

        assertThat(Done.next(server.receives()).status()).isNotEqualTo(Status.SUCCESS);
        server.assertEnds(Cause.BAD_REMOTE_BUFFER, RXE_ACKNOWLEDGES_BAD_INVALIDATIONS);
        client.assertEnds(Cause.BAD_REMOTE_BUFFER, RXE_ACKNOWLEDGES_BAD_INVALIDATIONS);
    }

    @Test
    void misuseIsRefusedAtTheCall() throws Exception {
        Grant grant = server.queuePair().createGrant();
        Grant foreign = End.on(fabric.server()).queuePair().createGrant();
        MemoryRegion plain = server.zeros(100, REMOTE_READ);
        MemoryRegion readOnly = server.zeros(100, GRANT);
        SendBatch batch = server.batch();

        assertThatIllegalArgumentException()
                .isThrownBy(() -> batch.grant(1, grant, plain, 0, 1, REMOTE_READ))
                .withMessageContaining("Access.GRANT");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> batch.grant(1, grant, readOnly, 0, 1, REMOTE_WRITE))
                .withMessageContaining("Access.LOCAL_WRITE");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> batch.grant(1, grant, region, 0, 1, LOCAL_WRITE))
                .withMessageContaining("access");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> batch.grant(1, grant, region, 0, 0, REMOTE_READ))
                .withMessageContaining("length");
        assertThatIndexOutOfBoundsException().isThrownBy(() -> batch.grant(1, grant, region, 1, 1000, REMOTE_READ));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> batch.grant(1, foreign, region, 0, 1, REMOTE_READ))
                .withMessageContaining("another queue pair");
        assertThatIllegalArgumentException().isThrownBy(() -> batch.revoke(1, foreign));
        grant.close();
        assertThatIllegalStateException()
                .isThrownBy(() -> batch.grant(1, grant, region, 0, 1, REMOTE_READ))
                .withMessageContaining("grant is closed");

        assertThat(batch.size()).isZero();
        pair.assertWorks();
    }
}
