package dev.verbena.acceptance.standin.roce;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbena.acceptance.contract.End;
import dev.verbena.acceptance.standin.Model;
import dev.verbena.acceptance.standin.StandInCases;
import dev.verbena.ibverbs.ffi.Verbs;
import dev.verbena.ibverbs.ffi.Verbs.DeviceAttr;
import dev.verbena.ibverbs.ffi.Verbs.PortAttr;
import dev.verbena.ibverbs.ffi.Verbs.QpAttr;
import dev.verbena.verbs.Access;
import dev.verbena.verbs.Capability;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.Grant;
import dev.verbena.verbs.Limit;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.ProtectionDomain;
import dev.verbena.verbs.QueuePairOptions;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The capabilities and limits that each adapter is given. */
class LimitCases extends StandInCases {
    /** When the kernel refuses, {@code bnxt_re_resize_cq} frees the buffer that {@code ibv_destroy_cq} frees again. */
    @Test
    void onBroadcomNoCompletionQueueIsEverResized() throws Exception {
        library.pretend(Model.BROADCOM);
        library.on("ibv_resize_cq", _ -> {
            throw new AssertionError("A completion queue was resized");
        });

        assertThat(Device.providers().getFirst().devices()).hasSize(1);
        CompletionQueue queue = fabric.client().createCompletionQueue(1);

        assertThatThrownBy(() -> queue.resize(2)).isInstanceOf(UnsupportedOperationException.class);
    }

    @ParameterizedTest
    @CsvSource({"E810, true", "X722, false", "MANA, false"})
    void onlyIntelHasWindowsWithoutTheFlagsForType2(Model model, boolean windows) throws Exception {
        library.pretend(model);
        library.editDevice(device -> DeviceAttr.DEVICE_CAP_FLAGS.set(device, Verbs.IBV_DEVICE_MEM_WINDOW));

        assertThat(fabric.client().info().has(Capability.MEMORY_WINDOWS)).isEqualTo(windows);
    }

    @ParameterizedTest
    @CsvSource({"QLOGIC, DATAGRAMS", "MANA, DATAGRAMS", "QLOGIC, SHARED_RECEIVE_QUEUE"})
    void whatAProviderLacksIsNotOffered(Model model, Capability capability) throws Exception {
        library.pretend(model);

        assertThat(fabric.client().info().has(capability)).isFalse();
    }

    @ParameterizedTest
    @CsvSource({
        "CONNECTX_5, SEND_DEPTH, 8192",
        "CONNECTX_5, QUEUE_DEPTH, 32768",
        "CONNECTX_5, GATHER_ENTRIES, 20",
        "CONNECTX_5, LIST_ENTRIES, 30",
        "CONNECTX_3, SEND_DEPTH, 32768",
        "X722, INLINE_BYTES, 48",
        "E810, INLINE_BYTES, 64",
        "OMNI_PATH, INLINE_BYTES, 0",
        "MANA, INLINE_BYTES, 0",
        "MANA, LIST_ENTRIES, 1",
        "MANA, READ_LIST_ENTRIES, 1"
    })
    void aLimitIsWhatTheDriverHonours(Model model, Limit limit, long value) throws Exception {
        library.pretend(model);
        library.editDevice(device -> {
            DeviceAttr.MAX_QP_WR.set(device, 32_768);
            DeviceAttr.MAX_SGE.set(device, 30);
        });

        assertThat(fabric.client().info().limit(limit)).isEqualTo(value);
    }

    @Test
    void aSharedReceiveQueueHasLimitsOfItsOwn() throws Exception {
        library.editDevice(device -> {
            DeviceAttr.MAX_SRQ_WR.set(device, 100);
            DeviceAttr.MAX_SRQ_SGE.set(device, 2);
        });
        ProtectionDomain domain = fabric.client().domain();

        domain.createSharedReceiveQueue(100, 2).close();

        assertThatIllegalArgumentException()
                .isThrownBy(() -> domain.createSharedReceiveQueue(101, 1))
                .withMessageContaining("100");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> domain.createSharedReceiveQueue(1, 3))
                .withMessageContaining("scatterEntries");
    }

    @Test
    void onConnectXAGrantOverTwoGibIsRefusedAtTheCall() throws Exception {
        library.pretend(Model.CONNECTX_5);
        End client = fabric.pair().client();
        // Only the first page is registered, since nothing is moved.
        library.before("ibv_reg_mr", call -> call.setArgument(2, Math.min(call.argument(2), 4096)));
        MemoryRegion region = client.zeros((2L << 30) + 1, Access.GRANT);
        Grant grant = client.queuePair().createGrant();

        assertThatIllegalArgumentException()
                .isThrownBy(() -> client.batch().grant(1, grant, region, 0, region.length(), Access.REMOTE_READ))
                .withMessageContaining("covers at most");
    }

    @Test
    void aPortThatStatesNoLongestMessageCarriesMessages() throws Exception {
        library.editDevice(device -> {
            DeviceAttr.VENDOR_ID.set(device, 0);
            DeviceAttr.MAX_SRQ.set(device, 0);
        });
        library.editPort(port -> PortAttr.MAX_MSG_SZ.set(port, 0));

        fabric.pair().assertWorks();

        assertThat(fabric.client().info().limit(Limit.LIST_ENTRIES))
                .as("a limit of mana's")
                .isOne();
    }

    @Test
    void aRocePortHasNoLidWhateverItsDriverSays() throws Exception {
        library.editPort(port -> PortAttr.LID.set(port, 1));

        assertThat(fabric.client().portAddress().lid()).isZero();
    }

    @Test
    void onConnectXNoEndSendsMoreReadsThanTheOtherHolds() throws Exception {
        library.pretend(Model.CONNECTX_5);
        List<Integer> sent = new CopyOnWriteArrayList<>();
        List<Integer> held = new CopyOnWriteArrayList<>();
        library.before("ibv_modify_qp", call -> {
            if ((call.argument(2) & Verbs.IBV_QP_MAX_QP_RD_ATOMIC) != 0) {
                sent.add(QpAttr.MAX_RD_ATOMIC.getInt(call.argument(1)));
            }
            if ((call.argument(2) & Verbs.IBV_QP_MAX_DEST_RD_ATOMIC) != 0) {
                held.add(QpAttr.MAX_DEST_RD_ATOMIC.getInt(call.argument(1)));
            }
        });

        fabric.pair(QueuePairOptions.defaults().withReadDepths(12, 12)).assertWorks();

        assertThat(sent).containsExactly(8, 8);
        assertThat(held).containsExactly(16, 16);
    }
}
