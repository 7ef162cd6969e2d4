package dev.verbena.acceptance.standin.roce;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.acceptance.contract.End;
import dev.verbena.acceptance.contract.Fabric;
import dev.verbena.acceptance.standin.StandInCases;
import dev.verbena.ibverbs.ffi.NativeMemory;
import dev.verbena.ibverbs.ffi.RdmaCma;
import dev.verbena.ibverbs.ffi.Verbs;
import dev.verbena.ibverbs.ffi.Verbs.AhAttr;
import dev.verbena.ibverbs.ffi.Verbs.PortAttr;
import dev.verbena.ibverbs.ffi.Verbs.QpAttr;
import dev.verbena.ibverbs.ffi.Verbs.Wc;
import dev.verbena.verbs.Access;
import dev.verbena.verbs.AddressHandle;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Completions;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.PortAddress;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RdmaException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the provider puts in a path: the GRH, the partition, the traffic class and the service level. */
class PathCases extends StandInCases {
    private static final int INFINIBAND = 1;
    private static final int LID = 7;
    private static final int QUEUE_KEY = 0x1234;

    private record Path(boolean grh, int trafficClass, int serviceLevel) {}

    private final List<Path> paths = new CopyOnWriteArrayList<>();
    private final List<Integer> pkeyIndexes = new CopyOnWriteArrayList<>();
    private final AtomicInteger lid = new AtomicInteger(LID);
    private final AtomicInteger portFlags = new AtomicInteger();
    private byte[] gid;

    /** Notes each path, and then makes it one that the RoCE device underneath takes. */
    @BeforeEach
    void watchPaths() throws Exception {
        try (Device device = Device.named("rxe0", 1, 0)) {
            gid = device.portAddress().gid();
        }
        library.before("ibv_create_ah", call -> note(call.argument(1)));
        library.before("ibv_modify_qp", call -> {
            long attributes = call.argument(1);
            if ((call.argument(2) & Verbs.IBV_QP_AV) != 0) {
                note(QpAttr.AH_ATTR.addressIn(attributes));
            }
            if ((call.argument(2) & Verbs.IBV_QP_PKEY_INDEX) != 0) {
                pkeyIndexes.add(QpAttr.PKEY_INDEX.getInt(attributes));
                QpAttr.PKEY_INDEX.set(attributes, 0);
            }
        });
    }

    private void note(long path) {
        paths.add(new Path(AhAttr.IS_GLOBAL.get(path) != 0, AhAttr.TRAFFIC_CLASS.getInt(path), AhAttr.SL.getInt(path)));
        AhAttr.IS_GLOBAL.set(path, 1);
        AhAttr.HOP_LIMIT.set(path, 64);
        AhAttr.DGID.setBytes(path, gid);
    }

    private void pretendInfiniband(int... pkeys) {
        library.editPort(port -> {
            PortAttr.LINK_LAYER.set(port, INFINIBAND);
            PortAttr.LID.set(port, lid.get());
            PortAttr.FLAGS.set(port, portFlags.get());
            PortAttr.PKEY_TBL_LEN.set(port, pkeys.length);
        });
        library.on("ibv_query_pkey", call -> {
            NativeMemory.ALL.asSlice(call.argument(3), 2).asByteBuffer().putChar((char) pkeys[(int) call.argument(2)]);
            return 0;
        });
    }

    private Device open(DeviceOptions options) throws RdmaException {
        return fabric.own(Device.named("rxe0", 1, 0, options));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aConnectionWithinASubnetHasAGrhOnlyIfThePortRequiresOne(boolean required) throws Exception {
        portFlags.set(required ? Verbs.IBV_QPF_GRH_REQUIRED : 0);
        pretendInfiniband(0xFFFF);

        connectManually(End.on(fabric.client()), End.on(fabric.server())).assertWorks();

        assertThat(paths).extracting(Path::grh).containsExactly(required, required);
    }

    @Test
    void aConnectionToAnotherSubnetHasAGrh() throws Exception {
        pretendInfiniband(0xFFFF);
        byte[] far = gid.clone();
        far[0] ^= 1;

        connectManually(End.on(fabric.client()), End.on(fabric.server()), new PortAddress(far, 9));

        assertThat(paths).extracting(Path::grh).containsExactly(true);
    }

    @Test
    void aDatagramHasAGrhUnlessOnlyThePeersLidIsKnown() throws Exception {
        pretendInfiniband(0xFFFF);

        fabric.client().domain().createAddressHandle(new PortAddress(gid, 9)).close();
        fabric.client()
                .domain()
                .createAddressHandle(new PortAddress(new byte[16], 9))
                .close();

        assertThat(paths).extracting(Path::grh).containsExactly(true, false);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aDatagramNamesItsSendersLidAndItsGidIfAGrhCame(boolean grh) throws Exception {
        pretendInfiniband(0xFFFF);
        library.onCompletion(wc -> {
            Wc.SLID.set(wc, 9);
            Wc.WC_FLAGS.set(wc, grh ? Verbs.IBV_WC_GRH : 0);
        });
        End end = End.on(fabric.client(), QueuePairOptions.defaults().withDatagrams(QUEUE_KEY));
        MemoryRegion inbox = end.zeros(QueuePair.DATAGRAM_HEADER_BYTES, Access.LOCAL_WRITE);
        end.receive(1, inbox);
        AddressHandle self =
                fabric.client().domain().createAddressHandle(fabric.client().portAddress());
        End.post(end.batch().send(2).to(self, end.queuePair().number(), QUEUE_KEY));

        Completions received = new Completions(1);
        end.receives().await(received, Fabric.PATIENCE);

        assertThat(received.next()).isTrue();
        assertThat(received.sourcePortAddress(inbox.memory())).isEqualTo(new PortAddress(grh ? gid : new byte[16], 9));
    }

    @Test
    void thePortsAddressFollowsItsLid() throws Exception {
        pretendInfiniband(0xFFFF);
        assertThat(fabric.client().portAddress().lid()).isEqualTo(LID);

        lid.set(LID + 1);

        assertThat(fabric.client().portAddress().lid()).isEqualTo(LID + 1);
    }

    @Test
    void queuePairsAreInThePartitionOfTheAddressesInterface() throws Exception {
        pretendInfiniband(0xFFFF, 0x0001, 0x8001);
        library.after("rdma_bind_addr", 0, id -> RdmaCma.Id.PKEY.setBytes(id, new byte[] {(byte) 0x80, 1}));

        var _ = End.on(fabric.client());

        assertThat(pkeyIndexes).containsExactly(2);
    }

    @Test
    void aPartitionCanBeNamedAndOneThatThePortIsNotInIsAnError() throws Exception {
        pretendInfiniband(0xFFFF, 0x0002);

        var _ = End.on(open(DeviceOptions.defaults().withPartitionKey(0x8002)));
        Failure failure =
                Fabric.failureOf(() -> End.on(open(DeviceOptions.defaults().withPartitionKey(3))));

        assertThat(pkeyIndexes).containsExactly(1);
        assertThat(failure.toString()).contains("Port 1 of rxe0 is not in the partition 0x0003");
    }

    @Test
    void everyKindOfPathHasTheTrafficClassAndTheServiceLevel() throws Exception {
        fabric.configure(options -> options.withTrafficClass(104).withServiceLevel(3));
        List<Integer> typesOfService = new CopyOnWriteArrayList<>();
        library.before("rdma_set_option", call -> {
            if ((int) call.argument(2) == RdmaCma.RDMA_OPTION_ID_TOS) {
                typesOfService.add((int) NativeMemory.bytesAt(call.argument(3), 1)[0]);
            }
        });

        fabric.pair().assertWorks();
        connectManually(End.on(fabric.client()), End.on(fabric.server())).assertWorks();
        fabric.client()
                .domain()
                .createAddressHandle(fabric.server().portAddress())
                .close();

        assertThat(typesOfService)
                .as("the options of the listener and of the caller")
                .containsExactly(104, 104);
        assertThat(paths).hasSize(5).containsOnly(new Path(true, 104, 3));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void regionsHaveRelaxedOrderingOnlyIfItIsAskedFor(boolean relaxed) throws Exception {
        fabric.configure(options -> options.withRelaxedOrdering(relaxed));
        Set<Boolean> asked = ConcurrentHashMap.newKeySet();
        library.before("ibv_reg_mr", call -> asked.add((call.argument(3) & Verbs.IBV_ACCESS_RELAXED_ORDERING) != 0));
        library.before(
                "ibv_reg_mr_iova2", call -> asked.add((call.argument(4) & Verbs.IBV_ACCESS_RELAXED_ORDERING) != 0));

        fabric.pair().assertWorks();

        assertThat(asked).containsExactly(relaxed);
    }

    /** Linux delivers 148 bytes of private data with every REJ, whoever sent it. */
    @ParameterizedTest
    @CsvSource({
        "10, earlier connection",
        "12, request's GID",
        "26, path MTU",
        "28, The listener rejected it",
        "33, The peer refused it"
    })
    void aRejectionIsBlamedOnTheListenerOnlyIfItsReasonSaysSo(int reason, String words) throws Exception {
        library.onCmEvent(RdmaCma.RDMA_CM_EVENT_REJECTED, event -> RdmaCma.Event.STATUS.set(event, reason));
        QueuePair client = End.on(fabric.client()).queuePair();
        client.beginConnect(fabric.listener().address(), new byte[0], Fabric.PATIENCE);

        fabric.listener().take(Fabric.PATIENCE).reject(new byte[0]);

        Failure failure = Fabric.failureOf(client::finishConnect);
        assertThat(failure.cause()).isEqualTo(Cause.CONNECTION_REJECTED);
        assertThat(failure.toString()).contains(words);
    }
}
