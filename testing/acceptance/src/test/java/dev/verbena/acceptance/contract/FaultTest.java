package dev.verbena.acceptance.contract;

import static dev.verbena.acceptance.contract.KernelFault.RXE_MISNAMES_RECEIVE_FAULTS;
import static dev.verbena.acceptance.contract.KernelFault.SIW_HIDES_TERMINATES;
import static dev.verbena.acceptance.contract.KernelFault.SIW_MISNAMES_BAD_RECEIVES;
import static dev.verbena.acceptance.contract.KernelFault.SIW_OMITS_EVENTS;
import static dev.verbena.verbs.Access.LOCAL_WRITE;
import static dev.verbena.verbs.Access.READ_SINK;
import static dev.verbena.verbs.Access.REMOTE_READ;
import static dev.verbena.verbs.Access.REMOTE_WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.Cause;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.RemoteRegion;
import dev.verbena.verbs.SendBatch;
import dev.verbena.verbs.Status;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Faults of receives and of local buffers, and the flush that follows any fault. */
class FaultTest extends DataContract {
    private Pair bystander;
    private End client;
    private End server;

    @BeforeEach
    void connect() throws Exception {
        bystander = fabric.pair();
        Pair pair = fabric.pair(Fabric.IMPATIENT);
        client = pair.client();
        server = pair.server();
    }

    @AfterEach
    void otherConnectionsGoOn() throws Exception {
        bystander.assertWorks();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 8, LARGE})
    void aSendWithNoReceiveEndsTheConnection(int length) throws Exception {
        client.send(17, client.random(LARGE), 0, length);

        client.assertRefused(Cause.NO_RECEIVE_POSTED, Status.RNR_RETRY_EXC_ERR, "Send 17");
        // Elsewhere the receiver only asks for a retry, and it is the sender that gives up.
        if (fabric.isIwarp()) {
            server.assertEnds(Cause.NO_RECEIVE_POSTED, SIW_OMITS_EVENTS);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 100, LARGE})
    void aSendOneByteTooLongEndsTheConnectionAndStaysWithinTheReceive(int room) throws Exception {
        MemoryRegion inbox = server.zeros(room + 100, LOCAL_WRITE);
        server.receive(1, inbox, 0, room);
        server.receive(2, inbox, room, 100);
        MemoryRegion message = client.zeros(room + 1);
        message.memory().fill((byte) 1);

        client.send(17, message);

        // First, since a receiver that polls its failure at once may stop before its refusal has left.
        client.awaitEnd();
        boolean misnamed = fabric.suffers(RXE_MISNAMES_RECEIVE_FAULTS);
        Done.next(server.receives())
                .assertIs(1, misnamed ? Status.LOC_QP_OP_ERR : Status.LOC_LEN_ERR)
                .assertMoved(Opcode.RECEIVE, 0);
        Done.next(server.receives()).assertIs(2, Status.WR_FLUSH_ERR);
        server.assertEnds(Cause.MESSAGE_TOO_LONG, RXE_MISNAMES_RECEIVE_FAULTS);
        if (misnamed) {
            client.assertRefused(Cause.PEER_FAILED, Status.REM_OP_ERR, "Send 17");
        } else {
            client.assertRefused(Cause.MESSAGE_TOO_LONG, Status.REM_INV_REQ_ERR, "Send 17");
        }
        assertThat(Bytes.of(inbox, room, 100)).isEqualTo(new byte[100]);
    }

    @ParameterizedTest
    @ValueSource(ints = {8, LARGE})
    void aReceiveWhoseRegionWasClosedFailsAndLeavesTheMemoryAlone(int length) throws Exception {
        MemoryRegion owner = server.zeros(length);
        MemoryRegion inbox = fabric.server().register(owner.memory(), LOCAL_WRITE);
        server.receive(1, inbox);

        inbox.close();
        // An adapter whose library copies small messages itself must fail the queue pair before the memory can go.
        if (!server.queuePair().failure().toString().contains("would write a small message there")) {
            client.send(2, client.random(length));
            client.assertEnds(Cause.PEER_FAILED, SIW_HIDES_TERMINATES);
        }

        Status status = fabric.suffers(SIW_MISNAMES_BAD_RECEIVES) ? Status.GENERAL_ERR : Status.LOC_PROT_ERR;
        Done.next(server.receives())
                .assertIs(1, fabric.suffers(RXE_MISNAMES_RECEIVE_FAULTS) ? Status.LOC_QP_OP_ERR : status);
        server.assertEnds(Cause.BAD_LOCAL_BUFFER, RXE_MISNAMES_RECEIVE_FAULTS, SIW_MISNAMES_BAD_RECEIVES);
        assertThat(Bytes.of(owner)).isEqualTo(new byte[length]);
    }

    @ParameterizedTest
    @EnumSource(names = {"SEND", "WRITE", "READ"})
    void aRequestWhoseRegionWasClosedFails(Opcode opcode) throws Exception {
        MemoryRegion local = client.zeros(LARGE, READ_SINK);
        MemoryRegion far = server.zeros(LARGE, REMOTE_READ, REMOTE_WRITE);
        server.receive(1, far);
        SendBatch batch = client.batch();
        switch (opcode) {
            case READ ->
                batch.read(17, far.remote().address(), far.remote().key()).into(local, 0, LARGE);
            case WRITE ->
                batch.write(17, far.remote().address(), far.remote().key()).from(local, 0, LARGE);
            default -> batch.send(17).from(local, 0, LARGE);
        }

        local.close();
        End.post(batch);

        Done.next(client.sends()).assertIs(17, Status.LOC_PROT_ERR).assertMoved(opcode, 0);
        assertThat(client.assertEnds(Cause.BAD_LOCAL_BUFFER).status()).contains(Status.LOC_PROT_ERR);
        // Only iWARP has a message with which a requester tells of its own fault.
        if (fabric.isIwarp()) {
            server.assertEnds(Cause.PEER_FAILED, SIW_HIDES_TERMINATES);
        }
    }

    @Test
    void everyFlushPointsBackToTheFirstFault() throws Exception {
        fabric.assumeNo(SIW_HIDES_TERMINATES);
        MemoryRegion local = client.random(8, READ_SINK);
        MemoryRegion far = server.zeros(8, REMOTE_READ, REMOTE_WRITE);
        RemoteRegion remote = far.remote();
        client.receive(10, local);
        SendBatch batch = client.batch();
        batch.read(1, remote.address(), remote.key()).into(client.zeros(8, READ_SINK), 0, 8);
        batch.read(2, remote.address() + 1, remote.key())
                .into(local, 0, 8)
                .fenced()
                .unsignalled();
        batch.write(3, remote.address(), remote.key()).from(local, 0, 8).fenced();
        batch.send(4).from(local, 0, 8).unsignalled();

        End.post(batch);

        client.sent(1);
        Done.next(client.sends()).assertIs(2, Status.REM_ACCESS_ERR);
        assertFlushed(client.sends(), 3, Opcode.WRITE);
        assertFlushed(client.sends(), 4, Opcode.SEND);
        assertFlushed(client.receives(), 10, Opcode.RECEIVE);
        assertThat(client.queuePair().state()).isEqualTo(QueuePair.State.ERROR);
        assertThat(client.awaitEnd().toString()).contains("3 later requests were flushed");
        assertThat(Bytes.of(far)).isEqualTo(new byte[8]);
    }

    @Test
    void aFailedQueuePairTakesRequestsAndFlushesThemAndKeepsItsFaultWhenClosed() throws Exception {
        fabric.assumeNo(SIW_HIDES_TERMINATES);
        MemoryRegion local = client.zeros(8, READ_SINK);
        client.read(2, server.zeros(8).remote(), local);
        Done.next(client.sends()).assertIs(2, Status.REM_ACCESS_ERR);

        client.send(3, local);
        client.receive(4, local);

        assertFlushed(client.sends(), 3, Opcode.SEND);
        assertFlushed(client.receives(), 4, Opcode.RECEIVE);
        client.queuePair().disconnect();
        client.queuePair().close();
        assertThat(client.assertEnds(Cause.BAD_REMOTE_BUFFER).flushed()).isEqualTo(2);
    }

    @Test
    void theFailureNamesTheOneWriteOfManyThatWasRefused() throws Exception {
        MemoryRegion source = client.random(8);
        MemoryRegion target = server.zeros(160, REMOTE_WRITE);
        SendBatch batch = client.batch();
        for (int id = 0; id < 20; id++) {
            long offset = id == 13 ? 160 : id * 8L;
            batch.write(id, target.remote().address() + offset, target.remote().key())
                    .from(source, 0, 8);
        }

        End.post(batch);

        client.assertRefused(Cause.BAD_REMOTE_BUFFER, Status.REM_ACCESS_ERR, "write 13 ");
        assertThat(Done.next(client.sends(), 20)).extracting(Done::id).isEqualTo(Done.ids(20));
        server.awaitEnd();
        assertThat(Bytes.of(target, 12 * 8, 8)).as("the Write before it").isEqualTo(Bytes.of(source));
        assertThat(Bytes.of(target, 13 * 8, 7 * 8)).as("the Writes after it").isEqualTo(new byte[7 * 8]);
    }

    private static void assertFlushed(CompletionQueue queue, long id, Opcode opcode) throws Exception {
        Failure failure = Done.next(queue)
                .assertIs(id, Status.WR_FLUSH_ERR)
                .assertMoved(opcode, 0)
                .failure()
                .orElseThrow();
        assertThat(failure.cause()).isEqualTo(Cause.BAD_REMOTE_BUFFER);
        assertThat(failure.summary()).contains("read 2 ");
    }
}
