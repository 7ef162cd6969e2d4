package dev.verbena.acceptance.standin.roce;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.acceptance.contract.End;
import dev.verbena.acceptance.contract.Fabric;
import dev.verbena.acceptance.contract.Pair;
import dev.verbena.acceptance.standin.StandIn;
import dev.verbena.acceptance.standin.StandInCases;
import dev.verbena.ibverbs.ffi.Libc;
import dev.verbena.ibverbs.ffi.RdmaCma;
import dev.verbena.ibverbs.ffi.Verbs;
import dev.verbena.ibverbs.ffi.Verbs.AhAttr;
import dev.verbena.ibverbs.ffi.Verbs.DeviceStruct;
import dev.verbena.ibverbs.ffi.Verbs.GidEntry;
import dev.verbena.ibverbs.ffi.Verbs.PortAttr;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.PortAddress;
import java.lang.foreign.Arena;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Bonds that fail over, and addresses that come and go. */
class FailoverCases extends StandInCases {
    private final Arena arena = Arena.ofAuto();

    @Test
    void aListenerBindsAgainAfterAFailoverWithinItsAdapter() throws Exception {
        InetSocketAddress address = fabric.listener().address();
        CountDownLatch listensAgain = new CountDownLatch(1);
        library.after("rdma_listen", 0, _ -> listensAgain.countDown());
        End client = End.on(fabric.client());
        // At first the new port's GID table lacks the address.
        AtomicInteger binds = new AtomicInteger();
        library.on("rdma_bind_addr", call -> binds.incrementAndGet() <= 2 ? Libc.ENODEV : call.proceed());
        CmEvents.turnNextRequestInto(library, RdmaCma.RDMA_CM_EVENT_ADDR_CHANGE);

        client.queuePair().beginConnect(address, new byte[0], Fabric.PATIENCE);

        assertThat(listensAgain.await(Fabric.PATIENCE.toSeconds(), TimeUnit.SECONDS))
                .isTrue();
        assertThat(fabric.listener().address()).isEqualTo(address);
        fabric.pair().assertWorks();
    }

    @Test
    void aListenerFailsAfterAFailoverToAnotherAdapter() throws Exception {
        Listener listener = fabric.listener();
        End client = End.on(fabric.client());
        CmEvents.turnNextRequestInto(library, RdmaCma.RDMA_CM_EVENT_ADDR_CHANGE);
        library.after("rdma_listen", 0, this::moveToAnotherAdapter);

        client.queuePair().beginConnect(listener.address(), new byte[0], Fabric.PATIENCE);

        Failure failure = Fabric.failureOf(() -> listener.take(Fabric.PATIENCE));
        assertThat(failure.cause()).isEqualTo(Cause.LINK_DOWN);
        assertThat(failure.toString()).contains("moved from rxe0 to mlx5_1", "open it again");
    }

    @Test
    void aConnectIsRefusedIfItsAddressResolvesToAnotherAdapter() throws Exception {
        InetSocketAddress address = fabric.listener().address();
        End client = End.on(fabric.client());
        library.onCmEvent(
                RdmaCma.RDMA_CM_EVENT_ADDR_RESOLVED, event -> moveToAnotherAdapter(RdmaCma.Event.ID.get(event)));

        Failure failure =
                Fabric.failureOf(() -> client.queuePair().connect(address, new byte[0], Duration.ofSeconds(5)));

        assertThat(failure.cause()).isEqualTo(Cause.LINK_DOWN);
        assertThat(failure.toString()).contains("moved from rxe0 to mlx5_1");
    }

    private void moveToAnotherAdapter(long id) {
        long device = DeviceStruct.STRUCT.allocate(arena);
        DeviceStruct.NAME.setBytes(
                device, Arrays.copyOf("mlx5_1".getBytes(StandardCharsets.US_ASCII), DeviceStruct.NAME.size()));
        long context = Verbs.Context.STRUCT.allocate(arena);
        Verbs.Context.DEVICE.set(context, device);
        RdmaCma.Id.VERBS.set(id, context);
    }

    @Test
    void aConnectionEndsWhenItsBondFailsOver() throws Exception {
        library.onCmEvent(
                RdmaCma.RDMA_CM_EVENT_DISCONNECTED,
                event -> RdmaCma.Event.EVENT.set(event, RdmaCma.RDMA_CM_EVENT_ADDR_CHANGE));
        Pair pair = fabric.pair();

        pair.client().queuePair().disconnect();

        assertThat(pair.server().assertEnds(Cause.LINK_DOWN).toString()).contains("failed over");
    }

    @Test
    void anAddressThatComesBackInAnotherSlotIsFoundThere() throws Exception {
        GidTable table = new GidTable(library);
        PortAddress own = fabric.client().portAddress();

        table.holdOnly(Map.of(5, 2));
        fabric.client().domain().createAddressHandle(own).close();

        assertThat(table.usedIndexes).containsExactly(5);
    }

    @Test
    void anAddressThatHasLeftTheTableIsAnErrorAndNotIndexZero() throws Exception {
        GidTable table = new GidTable(library);
        PortAddress own = fabric.client().portAddress();

        table.holdOnly(Map.of());
        Failure failure = Fabric.failureOf(() -> fabric.client().domain().createAddressHandle(own));

        assertThat(failure.cause()).isEqualTo(Cause.BAD_ADDRESS_CONFIG);
        assertThat(failure.toString()).contains("Port 1 of rxe0 does not have the device's address");
    }

    @Test
    void aGidThatIsOnSeveralVlansStaysOnItsOwn() throws Exception {
        GidTable table = new GidTable(library);
        table.holdOnly(Map.of(1, 10, 3, 20));
        Device device = fabric.own(Device.named("rxe0", 1, 3));

        table.holdOnly(Map.of(1, 10, 3, 10, 6, 20));
        device.domain().createAddressHandle(device.portAddress()).close();

        assertThat(table.usedIndexes).containsExactly(6);
    }

    /** Shows the device's one GID in other slots, and notes the indexes that address handles are made with. */
    private static final class GidTable {
        final List<Integer> usedIndexes = new CopyOnWriteArrayList<>();
        private volatile Map<Integer, Integer> interfaces = Map.of(0, 2);

        GidTable(StandIn library) {
            library.editPort(port -> PortAttr.GID_TBL_LEN.set(port, 8));
            library.on("_ibv_query_gid_ex", call -> {
                Integer networkInterface = interfaces.get((int) call.argument(2));
                if (networkInterface == null) {
                    return Libc.EINVAL;
                }
                call.setArgument(2, 0);
                long result = call.proceed();
                GidEntry.NDEV_IFINDEX.set(call.argument(3), networkInterface);
                return result;
            });
            library.before("ibv_create_ah", call -> {
                usedIndexes.add(AhAttr.SGID_INDEX.getInt(call.argument(1)));
                AhAttr.SGID_INDEX.set(call.argument(1), 0);
            });
        }

        /** Takes each slot's interface, by the slot's index. */
        void holdOnly(Map<Integer, Integer> slots) {
            interfaces = slots;
        }
    }
}
