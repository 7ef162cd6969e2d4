package dev.verbena.soft.ib;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbena.verbs.Status;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class IbKeysTest {
    private IbRig rig;
    private Endpoint client;
    private Endpoint server;

    @BeforeEach
    void connect() throws Exception {
        rig = new IbRig(IbQpType.RC).connect();
        client = rig.client;
        server = rig.server;
    }

    @AfterEach
    void close() {
        rig.close();
    }

    @Test
    void aProcessCannotSendFromAnothersRegion() {
        server.receive(0, 8);
        client.post(IbSendWr.SEND, request -> request.addSge(Program.BASE, 8, server.program.mr.lkey()));
        rig.run();
        assertThat(client.statuses()).containsExactly(Status.LOC_PROT_ERR);
        assertThat(rig.firstFault()).contains("another protection domain, of process 200");
        assertThat(server.program.copies).isZero();
    }

    @Test
    void aProcessCannotReceiveIntoAnothersRegion() {
        server.receives.post(0, 8, client.program.mr.lkey());
        client.send(0, 8);
        rig.run();
        assertThat(server.statuses()).containsExactly(Status.LOC_PROT_ERR);
        assertThat(client.statuses()).containsExactly(Status.REM_OP_ERR);
        assertThat(client.program.copies).isOne();
    }

    @Test
    void aBufferPastItsRegionFailsWithTheRegionsBounds() throws Exception {
        IbMr small = client.program.register(0, 100, 0);
        client.post(IbSendWr.SEND, request -> request.addSge(Program.BASE + 50, 51, small.lkey()));
        assertThat(client.statuses()).containsExactly(Status.LOC_PROT_ERR);
        assertThat(rig.firstFault()).contains("is not within the region of 100 bytes");
    }

    @Test
    void aReadNeedsLocalWrite() throws Exception {
        IbMr readOnly = client.program.register(0, 100, 0);
        client.post(IbSendWr.RDMA_READ, request -> request.addSge(Program.BASE, 8, readOnly.lkey()));
        assertThat(client.statuses()).containsExactly(Status.LOC_PROT_ERR);
        assertThat(rig.firstFault()).contains("lacks IBV_ACCESS_LOCAL_WRITE");
    }

    @Test
    void aStaleRemoteKeyIsRefusedAndRaisesAnEvent() throws Exception {
        server.program.mr.dereg();
        assertThat(write(Program.BASE, server.program.mr.rkey())).isEqualTo(Status.REM_ACCESS_ERR);
        assertThat(rig.firstFault()).contains("was deregistered");
        assertThat(server.events).containsExactly(IbEvent.QP_ACCESS_ERR);
        assertThat(client.events).isEmpty();
    }

    @Test
    void theQueuePairsAccessFlagsLimitItsPeer() throws Exception {
        server.attr.qpAccessFlags = IbAccess.REMOTE_READ;
        server.modify(IbQpState.RTS, IbQpAttr.ACCESS_FLAGS);
        assertThat(write(Program.BASE, server.program.mr.rkey())).isEqualTo(Status.REM_INV_REQ_ERR);
        assertThat(server.events).containsExactly(IbEvent.QP_REQ_ERR);
    }

    @Test
    void aRegionIsReachedAtItsIova() throws Exception {
        IbMr moved = server.program.pd.regMr(server.program, Program.BASE + 4096, 100, 0x1000_0000, Program.ALL);
        byte[] sent = client.program.fill(0, 8, 1);
        assertThat(write(0x1000_0010, moved.rkey())).isEqualTo(Status.SUCCESS);
        assertThat(server.program.bytes(4096 + 16, 8)).isEqualTo(sent);
        assertThat(write(Program.BASE + 4096, moved.rkey())).isEqualTo(Status.REM_ACCESS_ERR);
    }

    @ParameterizedTest
    @ValueSource(ints = {10_000, 199_000})
    void aWriteToUnmappedMemoryNeverSucceeds(int mappedBytes) {
        server.program.mappedBytes = mappedBytes;
        client.rdma(IbSendWr.RDMA_WRITE, 0, 200_000, Program.BASE, server.program.mr.rkey());
        rig.run();
        assertThat(client.statuses()).containsExactly(Status.REM_OP_ERR);
        assertThat(rig.firstFault()).contains("unmapped");
    }

    @Test
    void aType1WindowTakesTheCallersKeyByteAndEndsWithABindOfNoBytes() throws Exception {
        IbMw window = server.program.pd.allocMw(1);
        int first = window.rkey();
        assertThat(bind(window, first + 1, 64, 0)).isEqualTo(Status.SUCCESS);
        assertThat(window.rkey()).isEqualTo((first & ~0xFF) | ((first + 1) & 0xFF));
        assertThat(write(Program.BASE + 1056, window.rkey())).isEqualTo(Status.SUCCESS);
        assertThatThrownBy(server.program.mr::dereg).hasFieldOrPropertyWithValue("errno", IbException.EBUSY);

        assertThat(bind(window, first + 1, 0, 0)).isEqualTo(Status.SUCCESS);
        server.program.mr.dereg();
        assertThat(write(Program.BASE + 1056, window.rkey())).isEqualTo(Status.REM_ACCESS_ERR);
    }

    @Test
    void aWindowLimitsTheRangeAndCanBeZeroBased() throws Exception {
        IbMw window = server.program.pd.allocMw(2);
        byte[] sent = client.program.fill(0, 8, 1);
        bind(window, 7, 64, IbAccess.ZERO_BASED);
        assertThat(write(56, window.rkey())).isEqualTo(Status.SUCCESS);
        assertThat(server.program.bytes(1056, 8)).isEqualTo(sent);
        assertThat(write(57, window.rkey())).isEqualTo(Status.REM_ACCESS_ERR);
    }

    @Test
    void aType2WindowIsBoundAgainOnlyAfterAnInvalidation() throws Exception {
        IbMw window = server.program.pd.allocMw(2);
        bind(window, 1, 64, 0);
        server.post(IbSendWr.LOCAL_INV, request -> request.invalidateRkey = window.rkey());
        assertThat(bind(window, 2, 64, 0)).isEqualTo(Status.SUCCESS);

        server.receive(0, 8);
        client.post(IbSendWr.SEND_WITH_INV, request -> request.invalidateRkey = window.rkey());
        rig.run();
        assertThat(server.completions.getLast())
                .isEqualTo(new Endpoint.Done(1, Status.SUCCESS, IbWc.RECV, 0, 0, window.rkey(), 0, IbWc.WITH_INV));
        assertThat(bind(window, 3, 64, 0)).isEqualTo(Status.SUCCESS);
        assertThat(bind(window, 4, 64, 0)).isEqualTo(Status.MW_BIND_ERR);
    }

    @Test
    void aType2WindowServesOnlyTheQueuePairThatBoundIt() throws Exception {
        IbMw window = server.program.pd.allocMw(2);
        bind(window, 1, 64, 0);
        client = new Endpoint(client.program, IbQpType.RC, null);
        Endpoint other = new Endpoint(server.program, IbQpType.RC, null);
        client.toRts(other);
        other.toRts(client);
        assertThat(write(Program.BASE + 1000, window.rkey())).isEqualTo(Status.REM_ACCESS_ERR);

        server.qp.destroy();
        server.program.mr.dereg();
    }

    @Test
    void whatIsInUseCannotBeDestroyed() throws Exception {
        assertThatThrownBy(server.cq::destroy).hasFieldOrPropertyWithValue("errno", IbException.EBUSY);
        server.qp.destroy();
        server.cq.destroy();
        assertThatThrownBy(server.program.pd::dealloc).hasFieldOrPropertyWithValue("errno", IbException.EBUSY);
        server.program.mr.dereg();
        server.program.pd.dealloc();
    }

    private Status write(long address, int rkey) {
        client.rdma(IbSendWr.RDMA_WRITE, 0, 8, address, rkey);
        rig.run();
        return client.statuses().getLast();
    }

    private Status bind(IbMw window, int key, long length, int flags) {
        server.post(IbSendWr.BIND_MW, request -> {
            request.mwRkey = window.rkey();
            request.rkey = key;
            request.mrLkey = server.program.mr.lkey();
            request.mwAddr = Program.BASE + 1000;
            request.mwLength = length;
            request.mwAccess = IbAccess.REMOTE_WRITE | flags;
        });
        rig.run();
        return server.statuses().getLast();
    }
}
