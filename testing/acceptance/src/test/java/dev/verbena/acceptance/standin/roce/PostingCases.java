package dev.verbena.acceptance.standin.roce;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.acceptance.contract.Done;
import dev.verbena.acceptance.contract.End;
import dev.verbena.acceptance.contract.Fabric;
import dev.verbena.acceptance.contract.Pair;
import dev.verbena.acceptance.contract.Task;
import dev.verbena.acceptance.standin.Model;
import dev.verbena.acceptance.standin.StandIn;
import dev.verbena.acceptance.standin.StandInCases;
import dev.verbena.ibverbs.ffi.Libc;
import dev.verbena.ibverbs.ffi.Verbs;
import dev.verbena.ibverbs.ffi.Verbs.SendWr;
import dev.verbena.ibverbs.ffi.Verbs.Sge;
import dev.verbena.srp.block.BlockDevice;
import dev.verbena.srp.client.InitiatorOptions;
import dev.verbena.srp.client.SrpInitiator;
import dev.verbena.srp.server.SrpTarget;
import dev.verbena.verbs.Access;
import dev.verbena.verbs.Completions;
import dev.verbena.verbs.Grant;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.ReceiveBatch;
import dev.verbena.verbs.RemoteRegion;
import dev.verbena.verbs.SendBatch;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** Posts and waits that some drivers take differently. */
class PostingCases extends StandInCases {
    @Test
    void noCallPostsMoreReceivesThanManaCanCount() throws Exception {
        Pair pair =
                fabric.pair(QueuePairOptions.defaults().withReceiveDepth(512).withSendDepth(512));
        List<Integer> chains = new CopyOnWriteArrayList<>();
        library.before(
                "ops.post_recv", call -> chains.add(StandIn.requestsOf(call).size()));
        MemoryRegion inbox = pair.server().zeros(8, Access.LOCAL_WRITE);
        ReceiveBatch receives = pair.server().queuePair().receiveBatch(512);
        SendBatch sends = pair.client().batch();
        for (int id = 0; id < 512; id++) {
            receives.receive(id).into(inbox, 0, 8);
            sends.send(id);
        }

        assertThat(receives.post()).isTrue();
        End.post(sends);

        assertThat(chains).containsExactly(255, 255, 2);
        assertThat(Done.next(pair.server().receives(), 512))
                .extracting(Done::id)
                .isEqualTo(Done.ids(512));
    }

    @Test
    void aWaitForASolicitedMessageWakesThoughTheDriverRefusesToArmForThose() throws Exception {
        Pair pair = fabric.pair();
        CountDownLatch refused = new CountDownLatch(1);
        library.on("ops.req_notify_cq", call -> {
            if ((int) call.argument(1) == 0) {
                return call.proceed();
            }
            refused.countDown();
            return -Libc.EOPNOTSUPP;
        });
        pair.server().receive(1, pair.server().zeros(8, Access.LOCAL_WRITE));
        Task<Integer> waiting = fabric.start(
                () -> pair.server().receives().awaitSolicited(new Completions(1), Fabric.PATIENCE.multipliedBy(2)));
        assertThat(refused.await(Fabric.PATIENCE.toSeconds(), TimeUnit.SECONDS)).isTrue();
        waiting.blocked();

        End.post(pair.client().batch().send(2).solicited());

        assertThat(waiting.result()).isOne();
    }

    @Test
    void onManaTheSendQueueIsFullAt128Reads() throws Exception {
        library.pretend(Model.MANA);
        Pair pair = fabric.pair(QueuePairOptions.defaults().withSendDepth(256));
        RemoteRegion far = pair.server().zeros(8, Access.REMOTE_READ).remote();
        MemoryRegion sink = pair.client().zeros(8, Access.READ_SINK);
        for (int id = 0; id < 128; id++) {
            pair.client().read(id, far, sink);
        }

        assertThat(pair.client().queuePair().postRead(128, sink, 0, 8, far.address(), far.key()))
                .isFalse();

        pair.client().sent(0);
        pair.client().read(128, far, sink);
    }

    @Test
    void onManaTheSrpInitiatorWritesWithoutImmediateData() throws Exception {
        library.pretend(Model.MANA);
        byte[] written = new byte[512];
        Arrays.fill(written, (byte) 7);
        byte[] read = new byte[512];
        try (BlockDevice memory = BlockDevice.memory(4096);
                SrpTarget target = new SrpTarget(List.of(memory));
                SrpInitiator initiator = SrpInitiator.connect(
                        List.of(target.listen(fabric.server(), 0)),
                        InitiatorOptions.defaults().withDevice(fabric.client()))) {
            initiator.disk(0).write(0, MemorySegment.ofArray(written));
            initiator.disk(0).read(0, MemorySegment.ofArray(read));
        }

        assertThat(read).isEqualTo(written);
    }

    @Test
    void anEmptyReadHasALocalKeyThatIsNotZero() throws Exception {
        End client = fabric.pair().client();
        List<Integer> keys = new CopyOnWriteArrayList<>();
        library.before("ops.post_send", call -> keys.add(Sge.LKEY.getInt(SendWr.SG_LIST.get(call.argument(1)))));

        client.awaitDelivery();

        assertThat(keys).singleElement().isNotEqualTo(0);
    }

    /** The keep-alive probes of SRP and SDP are such Writes. */
    @Test
    void anEmptyWriteNeverHasTheRemoteKeyZero() throws Exception {
        End client = fabric.pair().client();
        List<Integer> keys = new CopyOnWriteArrayList<>();
        library.before("ops.post_send", call -> keys.add(SendWr.RDMA_RKEY.getInt(call.argument(1))));

        End.post(client.batch().write(1, 0, 0));

        client.sent(1);
        assertThat(keys).singleElement().isNotEqualTo(0);
    }

    @Test
    void onOmniPathAnEmptyReadGoesAsAnEmptyWrite() throws Exception {
        library.pretend(Model.OMNI_PATH);
        End client = fabric.pair().client();
        List<Integer> opcodes = new CopyOnWriteArrayList<>();
        library.before("ops.post_send", call -> opcodes.add(SendWr.OPCODE.getInt(call.argument(1))));

        End.post(client.batch().read(1, 0, 1));

        assertThat(client.sent(1).opcode()).isEqualTo(Opcode.READ);
        assertThat(opcodes).containsExactly(Verbs.IBV_WR_RDMA_WRITE);
    }

    @Test
    void aRegistrationIsGoneBeforeTheSendBehindItsRevokeIsPosted() throws Exception {
        editDeviceToLackWindows();
        Pair pair = fabric.pair();
        Grant grant = pair.client().grant(pair.client().zeros(8, Access.GRANT), 0, 8, Access.REMOTE_READ);
        pair.server().receive(1, pair.server().zeros(8, Access.LOCAL_WRITE));
        List<String> calls = new CopyOnWriteArrayList<>();
        library.before("ibv_dereg_mr", _ -> calls.add("deregister"));
        library.before("ops.post_send", _ -> calls.add("post"));

        End.post(pair.client().batch().revoke(2, grant).send(3));

        assertThat(calls).containsExactly("deregister", "post");
    }
}
