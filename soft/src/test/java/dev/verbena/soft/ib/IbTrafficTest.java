package dev.verbena.soft.ib;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.soft.sim.Seeds;
import dev.verbena.soft.sim.Simulation;
import dev.verbena.verbs.Status;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class IbTrafficTest {
    private static final int LONG = 200_001;

    @ParameterizedTest
    @EnumSource
    void everyOperationArrivesIntactAndOnceThoughPacketsAreLostAndDelayed(IbRig.Path path) {
        Seeds.forEach(5, seed -> {
            try (IbRig rig = new IbRig(IbQpType.RC, path, seed).connect()) {
                Random random = new Random(seed);
                rig.client.program.device.setPacketFilter(
                        _ -> random.nextInt(25) == 0 ? IbPacketFilter.DROP : random.nextInt(3) * 20_000L);
                Program client = rig.client.program;
                Program server = rig.server.program;
                byte[] sent = client.fill(0, LONG, seed);
                byte[] served = server.fill(600_000, LONG, seed + 1);
                rig.server.receive(1, LONG + 10);

                rig.client.send(0, LONG);
                rig.client.rdma(IbSendWr.RDMA_WRITE, 0, LONG, Program.BASE + 300_000, server.mr.rkey());
                rig.client.rdma(IbSendWr.RDMA_READ, 300_000, LONG, Program.BASE + 600_000, server.mr.rkey());
                for (int count = 0; count < 6; count++) {
                    rig.client.post(IbSendWr.ATOMIC_FETCH_AND_ADD, request -> {
                        request.addSge(Program.BASE + 900_000, 8, client.mr.lkey());
                        request.remoteAddr = Program.BASE + 900_000;
                        request.rkey = server.mr.rkey();
                        request.compareAdd = 1;
                    });
                    rig.client.post(IbSendWr.ATOMIC_WRITE, request -> {
                        System.arraycopy(sent, 0, request.inlineData, 0, 8);
                        request.remoteAddr = Program.BASE + 900_008;
                        request.rkey = server.mr.rkey();
                    });
                }
                rig.run();

                assertThat(rig.client.statuses()).hasSize(15).containsOnly(Status.SUCCESS);
                assertThat(rig.client.completions.getLast().opcode()).isEqualTo(IbWc.ATOMIC_WRITE);
                assertThat(rig.server.completions)
                        .singleElement()
                        .extracting(Endpoint.Done::byteLen)
                        .isEqualTo(LONG);
                assertThat(server.bytes(1, LONG)).isEqualTo(sent);
                assertThat(server.bytes(300_000, LONG)).isEqualTo(sent);
                assertThat(client.bytes(300_000, LONG)).isEqualTo(served);
                assertThat(MemorySegment.ofArray(server.memory).get(JAVA_LONG_UNALIGNED, 900_000))
                        .isEqualTo(6);
                assertThat(server.bytes(900_008, 8)).isEqualTo(Arrays.copyOf(sent, 8));
                assertThat(rig.counter("retransmissions")).isPositive();
            }
        });
    }

    @Test
    void aLongMessageIsCopiedInFewCallsAndNeverReachesTheSocket() throws Exception {
        try (IbRig rig = new IbRig(IbQpType.RC).connect()) {
            rig.simulation.datagrams().setFilter(_ -> false);
            byte[] sent = rig.client.program.fill(0, Program.BYTES, 1);
            rig.client.rdma(IbSendWr.RDMA_WRITE, 0, Program.BYTES, Program.BASE, rig.server.program.mr.rkey());
            rig.run();

            assertThat(rig.server.program.memory).isEqualTo(sent);
            assertThat(rig.client.program.copies).isLessThanOrEqualTo(16);
            assertThat(rig.server.program.copies).isLessThanOrEqualTo(16);
        }
    }

    @Test
    void aReadSeesWhatWasStoredAfterTheReadBeforeIt() throws Exception {
        try (IbRig rig = new IbRig(IbQpType.RC).connect()) {
            for (int round = 0; round < 3; round++) {
                byte[] served = rig.server.program.fill(round * 5000, 5000, round);
                rig.client.rdma(
                        IbSendWr.RDMA_READ, 0, 5000, Program.BASE + round * 5000L, rig.server.program.mr.rkey());
                rig.run();
                assertThat(rig.client.program.bytes(0, 5000)).isEqualTo(served);
            }
        }
    }

    @Test
    void aSendWaitsForAReceiveThatIsPostedWithNoDoorbell() throws Exception {
        try (IbRig rig = new IbRig(IbQpType.RC).connect()) {
            rig.client.post(IbSendWr.SEND_WITH_IMM, request -> {
                request.sendFlags = IbSendWr.INLINE;
                request.inlineData[0] = 42;
                request.inlineLength = 1;
                request.immData = 7;
            });
            rig.simulation.runFor(Duration.ofMillis(10));
            assertThat(rig.counter("rnr_naks_sent")).isPositive();

            rig.server.receive(0, 8);
            rig.run();
            assertThat(rig.server.completions)
                    .containsExactly(new Endpoint.Done(1, Status.SUCCESS, IbWc.RECV, 1, 7, 0, 0, IbWc.WITH_IMM));
            assertThat(rig.server.program.memory[0]).isEqualTo((byte) 42);
            assertThat(rig.client.completions)
                    .as("an unsignalled request has no completion")
                    .isEmpty();
            assertThat(rig.client.retired).isOne();
        }
    }

    @Test
    void anInlineReadFailsRatherThanSucceedWithNoBytes() throws Exception {
        try (IbRig rig = new IbRig(IbQpType.RC).connect()) {
            rig.client.post(IbSendWr.RDMA_READ, request -> {
                request.sendFlags |= IbSendWr.INLINE;
                request.inlineLength = 8;
                request.remoteAddr = Program.BASE;
                request.rkey = rig.server.program.mr.rkey();
            });
            rig.run();
            assertThat(rig.client.statuses()).containsExactly(Status.LOC_QP_OP_ERR);
        }
    }

    @Test
    void theRnrRetryCountArrivesWithTheStepToRts() throws Exception {
        try (IbRig rig = new IbRig(IbQpType.RC)) {
            rig.client.attr.rnrRetry = 2;
            rig.connect().client.send(0, 8);
            rig.run();
            assertThat(rig.client.statuses()).containsExactly(Status.RNR_RETRY_EXC_ERR);
            assertThat(rig.counter("rnr_naks_sent")).isEqualTo(3);
        }
    }

    @Test
    void aPortThatIsDownLosesEveryPacket() throws Exception {
        try (IbRig rig = new IbRig(IbQpType.RC).connect()) {
            List<IbEvent> events = new ArrayList<>();
            rig.client.program.device.addEventHandler(events::add);
            rig.client.program.device.setPortActive(false);
            rig.server.receive(0, 8);
            rig.client.send(0, 8);
            rig.run();
            assertThat(rig.client.statuses()).containsExactly(Status.RETRY_EXC_ERR);
            assertThat(events).containsExactly(IbEvent.PORT_ERR);
        }
    }

    @Test
    void anInjectedFaultComesAfterTheEarlierRequestsHaveSucceeded() throws Exception {
        try (IbRig rig = new IbRig(IbQpType.RC).connect()) {
            rig.client.program.device.setMonitor(new IbMonitor() {
                @Override
                public @Nullable Status onSend(IbQp qp, IbSendWr request) {
                    return request.wrId == 2 ? Status.REM_OP_ERR : null;
                }
            });
            for (int count = 0; count < 3; count++) {
                rig.server.receive(0, 8);
                rig.client.send(0, 8);
            }
            rig.run();
            assertThat(rig.client.statuses()).containsExactly(Status.SUCCESS, Status.REM_OP_ERR, Status.WR_FLUSH_ERR);
            assertThat(rig.server.completions).hasSize(1);
        }
    }

    @ParameterizedTest
    @EnumSource
    void ucDropsAMessageThatLostAPacketAndKeepsItsReceive(IbRig.Path path) throws Exception {
        try (IbRig rig = new IbRig(IbQpType.UC, path, 0).connect()) {
            int[] packets = {0};
            rig.client.program.device.setPacketFilter(
                    _ -> ++packets[0] == 2 ? IbPacketFilter.DROP : IbPacketFilter.PASS);
            byte[] second = rig.client.program.fill(4000, 3000, 2);
            rig.server.receive(0, 4000);
            rig.client.send(0, 4000);
            rig.client.send(4000, 3000);
            rig.client.rdma(IbSendWr.RDMA_WRITE, 4000, 3000, Program.BASE + 20_000, 0x12345);
            rig.client.rdma(IbSendWr.RDMA_WRITE, 4000, 3000, Program.BASE + 10_000, rig.server.program.mr.rkey());
            rig.client.rdma(IbSendWr.RDMA_READ, 0, 8, Program.BASE, rig.server.program.mr.rkey());
            rig.run();

            assertThat(rig.client.statuses())
                    .containsExactly(
                            Status.SUCCESS, Status.SUCCESS, Status.SUCCESS, Status.SUCCESS, Status.LOC_QP_OP_ERR);
            assertThat(rig.server.completions)
                    .containsExactly(new Endpoint.Done(1, Status.SUCCESS, IbWc.RECV, 3000, 0, 0, 0, 0));
            assertThat(rig.server.program.bytes(0, 3000)).isEqualTo(second);
            assertThat(rig.server.program.bytes(10_000, 3000)).isEqualTo(second);
            assertThat(rig.server.program.bytes(20_000, 3000)).containsOnly(0);
        }
    }

    @Test
    void aDatagramNeedsTheRightQkeyAndComesBehindItsIpHeader() throws Exception {
        try (IbRig rig = new IbRig(IbQpType.UD, IbRig.Path.NETWORK, 0).connect()) {
            IbAh ah = rig.client.program.pd.createAh(IbAhAttr.to(Simulation.host(2)));
            byte[] sent = rig.client.program.fill(0, 100, 3);
            rig.server.attr.qkey = 0x2222;
            rig.server.modify(IbQpState.RTS, IbQpAttr.QKEY);
            rig.server.receive(0, 140);
            rig.server.receive(200, 140);
            for (int qkey : new int[] {Endpoint.QKEY, 0x2222}) {
                rig.client.post(IbSendWr.SEND, request -> {
                    request.addSge(Program.BASE, 100, rig.client.program.mr.lkey());
                    request.ah = ah;
                    request.remoteQpn = rig.server.qp.qpNum();
                    request.remoteQkey = qkey;
                });
            }
            rig.client.send(0, 1);
            rig.run();

            assertThat(rig.client.statuses()).containsExactly(Status.SUCCESS, Status.SUCCESS, Status.LOC_QP_OP_ERR);
            assertThat(rig.server.completions)
                    .containsExactly(new Endpoint.Done(
                            1, Status.SUCCESS, IbWc.RECV, 140, 0, 0, rig.client.qp.qpNum(), IbWc.GRH));
            assertThat(rig.server.program.bytes(32, 8)).containsExactly(192, 0, 2, 1, 192, 0, 2, 2);
            assertThat(rig.server.program.bytes(40, 100)).isEqualTo(sent);
        }
    }
}
