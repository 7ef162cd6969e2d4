package dev.verbena.uverbs.ucma;

import static dev.verbena.uverbs.abi.RdmaCma.RDMA_CM_EVENT_ADDR_ERROR;
import static dev.verbena.uverbs.abi.RdmaCma.RDMA_CM_EVENT_ADDR_RESOLVED;
import static dev.verbena.uverbs.abi.RdmaCma.RDMA_CM_EVENT_CONNECT_REQUEST;
import static dev.verbena.uverbs.abi.RdmaCma.RDMA_CM_EVENT_CONNECT_RESPONSE;
import static dev.verbena.uverbs.abi.RdmaCma.RDMA_CM_EVENT_DISCONNECTED;
import static dev.verbena.uverbs.abi.RdmaCma.RDMA_CM_EVENT_ESTABLISHED;
import static dev.verbena.uverbs.abi.RdmaCma.RDMA_CM_EVENT_REJECTED;
import static dev.verbena.uverbs.abi.RdmaCma.RDMA_CM_EVENT_UNREACHABLE;
import static dev.verbena.uverbs.abi.RdmaUserCm.RDMA_OPTION_ID_AFONLY;
import static dev.verbena.uverbs.abi.RdmaUserCm.RDMA_OPTION_ID_REUSEADDR;
import static dev.verbena.uverbs.abi.RdmaUserCm.RDMA_PS_UDP;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.verbena.soft.ib.IbDevice;
import dev.verbena.uverbs.abi.RdmaUserCm;
import dev.verbena.uverbs.abi.RdmaUserCm.ConnParam;
import dev.verbena.uverbs.abi.RdmaUserCm.CreateId;
import dev.verbena.uverbs.abi.RdmaUserCm.EventResp;
import dev.verbena.uverbs.abi.RdmaUserCm.GetEvent;
import dev.verbena.uverbs.abi.RdmaUserCm.Listen;
import dev.verbena.uverbs.abi.RdmaUserCm.QueryRouteResp;
import dev.verbena.uverbs.abi.RdmaUserCm.Reject;
import dev.verbena.uverbs.abi.RdmaUserCm.UdParam;
import dev.verbena.uverbs.linux.Errno;
import dev.verbena.uverbs.linux.ErrnoException;
import dev.verbena.uverbs.ucma.route.Host;
import dev.verbena.verbs.DeviceOptions;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The commands of rdma_cm, on a real device that calls itself. */
@EnabledOnOs(OS.LINUX)
class UcmaFileTest {
    private static final int PORT = 7471;
    private static final int NOTHING_LISTENS = 8;
    private static final int CONSUMER_REJECTED = 28;

    private final IbDevice device = IbDevice.open(freeLoopback(), DeviceOptions.defaults());
    private final List<String> notes = new ArrayList<>();
    private final List<Channel> channels = new ArrayList<>();
    private final RdmaCm cm = new RdmaCm(device, Host.EMPTY, (_, note) -> notes.add(note));
    private final Channel server = new Channel(cm, channels);
    private final Channel client = new Channel(cm, channels);

    UcmaFileTest() throws IOException {}

    private static InetAddress freeLoopback() {
        ThreadLocalRandom random = ThreadLocalRandom.current();
        return InetAddress.ofLiteral(
                "127." + random.nextInt(1, 255) + "." + random.nextInt(256) + "." + random.nextInt(1, 255));
    }

    @AfterEach
    void close() {
        channels.forEach(Channel::close);
        device.close();
    }

    private static int errnoOf(ThrowingCallable call) {
        ErrnoException thrown = catchThrowableOfType(ErrnoException.class, call);
        return thrown == null ? 0 : thrown.errno();
    }

    private int listen() throws ErrnoException {
        return server.listen(server.bind(server.create(), "0.0.0.0", PORT), 0);
    }

    private int call() throws ErrnoException {
        return client.connect(client.create(), "127.0.0.1", PORT, 0);
    }

    private int takeRequest() throws ErrnoException {
        return EventResp.ID.getInt(server.await(RDMA_CM_EVENT_CONNECT_REQUEST));
    }

    private int rejectReason() throws ErrnoException {
        return EventResp.STATUS.getInt(client.await(RDMA_CM_EVENT_REJECTED));
    }

    @Test
    void aRequestShowsTheCallersParametersFromTheListenersSide() throws Exception {
        listen();
        int caller = client.connect(client.create(), "127.0.0.1", PORT, 2);
        MemorySegment event = server.await(RDMA_CM_EVENT_CONNECT_REQUEST);
        MemorySegment parameters = EventResp.PARAM.slice(event);

        assertThat(ConnParam.QP_NUM.getInt(parameters)).isEqualTo(100 + caller);
        assertThat(ConnParam.RESPONDER_RESOURCES.getInt(parameters)).isEqualTo(5);
        assertThat(ConnParam.INITIATOR_DEPTH.getInt(parameters)).isEqualTo(3);
        assertThat(ConnParam.PRIVATE_DATA_LEN.getInt(parameters)).isEqualTo(56);
        assertThat(ConnParam.PRIVATE_DATA.getBytes(parameters)).startsWith(7, 7, 0);
        assertThat(server.address(EventResp.ID.getInt(event), QueryRouteResp.DST_ADDR))
                .isEqualTo(client.address(caller, QueryRouteResp.SRC_ADDR));
    }

    @ParameterizedTest(name = "bound to {0} and called at {1}")
    @CsvSource({
        "0.0.0.0, 127.0.0.1, 127.0.0.1",
        "0.0.0.0, 0.0.0.0, 127.0.0.1",
        "0.0.0.0, ::1, 127.0.0.1",
        "::, ::1, ::1",
        "::, 127.0.1.1, 127.0.1.1",
        "127.0.1.1, 127.0.0.1, 127.0.0.1"
    })
    void aNewIdHasTheAddressThatWasCalled(String bound, String called, String seen) throws Exception {
        int listener = server.listen(server.bind(server.create(), bound, 0), 0);
        int port = server.address(listener, QueryRouteResp.SRC_ADDR).getPort();
        client.connect(client.create(), called, port, 0);

        assertThat(port).isBetween(32_768, 60_999);
        assertThat(server.address(takeRequest(), QueryRouteResp.SRC_ADDR)).isEqualTo(Channel.at(seen, port));
    }

    @Test
    void aListenerForIpv6OnlySharesItsPortWithIpv4AndTakesNoneOfItsCalls() throws Exception {
        server.listen(server.bind(server.setFlag(server.create(), RDMA_OPTION_ID_AFONLY), "::", PORT), 0);
        call();

        assertThat(rejectReason()).isEqualTo(NOTHING_LISTENS);
        assertThat(errnoOf(this::listen)).isZero();
    }

    @Test
    void aPortHasOneOwnerInEachPortSpace() throws Exception {
        int first = server.bind(server.create(), "127.0.0.1", PORT);

        assertThat(errnoOf(() -> client.bind(client.create(), "127.0.0.1", PORT)))
                .isEqualTo(Errno.EADDRINUSE);
        assertThat(errnoOf(() -> client.bind(client.create(), "::", PORT))).isEqualTo(Errno.EADDRNOTAVAIL);
        assertThat(errnoOf(() -> client.bind(client.create(RDMA_PS_UDP), "127.0.0.1", PORT)))
                .isZero();
        server.destroy(first);
        assertThat(errnoOf(() -> client.bind(client.create(), "::", PORT))).isZero();
    }

    @Test
    void idsThatReuseAnAddressShareItButCannotListenOnIt() throws Exception {
        int first = server.bind(server.setFlag(server.create(), RDMA_OPTION_ID_REUSEADDR), "127.0.0.1", PORT);
        server.bind(server.setFlag(server.create(), RDMA_OPTION_ID_REUSEADDR), "127.0.0.1", PORT);

        assertThat(errnoOf(() -> server.listen(first, 0))).isEqualTo(Errno.EADDRINUSE);
    }

    @Test
    void anotherHostsAddressCannotBeBound() {
        assertThat(errnoOf(() -> server.bind(server.create(), "203.0.113.7", PORT)))
                .isEqualTo(Errno.EADDRNOTAVAIL);
    }

    @Test
    void aCallToAPortThatIsOnlyBoundWaitsForTheListen() throws Exception {
        int bound = server.bind(server.create(), "0.0.0.0", PORT);
        call();
        // The answer to a later REQ shows that the first has arrived.
        client.connect(client.create(), "127.0.0.1", PORT + 1, 0);
        assertThat(rejectReason()).isEqualTo(NOTHING_LISTENS);
        server.listen(bound, 0);

        assertThat(server.isReadable()).isTrue();
    }

    @Test
    void aCallWaitsWhileAServerThatHasAConnectionReplacesItsListener() throws Exception {
        int first = listen();
        call();
        takeRequest();
        server.destroy(first);
        call();
        client.connect(client.create(), "127.0.0.1", PORT + 1, 0);
        assertThat(rejectReason()).isEqualTo(NOTHING_LISTENS);
        listen();

        assertThat(server.isReadable()).isTrue();
    }

    @Test
    @Tag("extended")
    void aCallToAPortThatNeverListensIsRejectedInTheEnd() throws Exception {
        server.bind(server.create(), "0.0.0.0", PORT);
        call();

        assertThat(rejectReason()).isEqualTo(NOTHING_LISTENS);
    }

    @Test
    void aRequestBeyondTheBacklogIsTakenOnceThereIsRoom() throws Exception {
        server.listen(server.bind(server.create(), "0.0.0.0", PORT), 1);
        call();
        call();

        assertThat(takeRequest()).isNotEqualTo(takeRequest());
    }

    @Test
    void aRejectionCarriesItsPrivateData() throws Exception {
        listen();
        call();
        server.call(RdmaUserCm.RDMA_USER_CM_CMD_REJECT, Reject.STRUCT, Reject.ID, takeRequest(), body -> {
            Reject.PRIVATE_DATA.setBytes(body, new byte[] {4, 5});
            Reject.PRIVATE_DATA_LEN.set(body, 1);
        });
        MemorySegment event = client.await(RDMA_CM_EVENT_REJECTED);

        assertThat(EventResp.STATUS.getInt(event)).isEqualTo(CONSUMER_REJECTED);
        assertThat(ConnParam.PRIVATE_DATA.getBytes(EventResp.PARAM.slice(event)))
                .startsWith(4, 0);
    }

    @Test
    void destroyingAListenerRejectsTheRequestsThatWereNotRead() throws Exception {
        int listener = listen();
        call();
        server.awaitReadable();

        assertThat(server.destroy(listener)).isZero();
        assertThat(server.isReadable()).isFalse();
        assertThat(rejectReason()).isEqualTo(CONSUMER_REJECTED);
    }

    @Test
    void closingAFileDisconnectsItsPeers() throws Exception {
        listen();
        int caller = call();
        server.accept(takeRequest());
        client.await(RDMA_CM_EVENT_CONNECT_RESPONSE);
        client.confirm(caller);
        server.await(RDMA_CM_EVENT_ESTABLISHED);
        server.close();

        client.await(RDMA_CM_EVENT_DISCONNECTED);
        assertThat(client.destroy(caller)).isEqualTo(4);
    }

    @Test
    void aDatagramIdLearnsThePeersQueuePairOrThatThereIsNone() throws Exception {
        client.connect(client.create(RDMA_PS_UDP), "127.0.0.1", PORT, 0);
        assertThat(EventResp.STATUS.getInt(client.await(RDMA_CM_EVENT_UNREACHABLE)))
                .isEqualTo(1);

        server.listen(server.bind(server.create(RDMA_PS_UDP), "0.0.0.0", PORT), 0);
        client.connect(client.create(RDMA_PS_UDP), "127.0.0.1", PORT, 180);
        int request = takeRequest();
        server.accept(request);
        MemorySegment parameters = EventResp.PARAM.slice(client.await(RDMA_CM_EVENT_ESTABLISHED));

        assertThat(UdParam.QP_NUM.getInt(parameters)).isEqualTo(100 + request);
        assertThat(UdParam.QKEY.getInt(parameters)).isEqualTo(0x0123_4567);
        assertThat(UdParam.AH_ATTR.getBytes(parameters)).startsWith(device.gid());
    }

    @Test
    void anIdTakesItsUnreadEventsToItsNewFile() throws Exception {
        int id = client.create();
        client.resolve(id, "127.0.0.1", PORT);
        assertThat(errnoOf(() -> server.destroy(id))).isEqualTo(Errno.EINVAL);
        server.migrateFrom(client, id);

        assertThat(client.isReadable()).isFalse();
        server.await(RDMA_CM_EVENT_ADDR_RESOLVED);
        assertThat(errnoOf(() -> client.destroy(id))).isEqualTo(Errno.EINVAL);
        assertThat(server.destroy(id)).isEqualTo(1);
    }

    @Test
    void anEventThreadGetsAWhileToReadWhatAnotherThreadWouldDestroy() throws Exception {
        client.resolve(client.create(), "127.0.0.1", PORT);
        client.await(RDMA_CM_EVENT_ADDR_RESOLVED);
        client.thread = 2;
        int id = client.create();
        long before = System.nanoTime();
        client.resolve(id, "127.0.0.1", PORT);
        int errno;
        do {
            errno = errnoOf(() -> client.destroy(id));
        } while (errno == Errno.ERESTART && System.nanoTime() - before < 30_000_000_000L);

        assertThat(errno).isZero();
        assertThat(System.nanoTime() - before).isGreaterThanOrEqualTo(200_000_000);
        assertThat(client.isReadable()).isFalse();
    }

    @Test
    void theDescriptorIsReadableForAsLongAsEventsWait() throws Exception {
        for (int count = 0; count < 200; count++) {
            client.resolve(client.create(), "127.0.0.1", PORT);
        }
        for (int count = 0; count < 200; count++) {
            client.await(RDMA_CM_EVENT_ADDR_RESOLVED);
        }

        assertThat(client.isReadable()).isFalse();
        assertThat(errnoOf(() -> client.call(RdmaUserCm.RDMA_USER_CM_CMD_GET_EVENT, GetEvent.STRUCT, _ -> {})))
                .isEqualTo(Errno.EAGAIN);
    }

    @Test
    void anIdsUnreadEventsAreLimited() throws Exception {
        int id = client.create();
        for (int count = 0; count < RdmaId.MAX_UNREAD_EVENTS; count++) {
            client.resolve(id, "203.0.113.7", PORT);
        }

        assertThat(errnoOf(() -> client.resolve(id, "203.0.113.7", PORT))).isEqualTo(Errno.ENOMEM);
        assertThat(EventResp.STATUS.getInt(client.await(RDMA_CM_EVENT_ADDR_ERROR)))
                .isEqualTo(-Errno.ENETUNREACH);
    }

    @Test
    void theIdsOfARunAreLimitedAndComeBackWhenTheirFileCloses() throws Exception {
        for (int count = 0; count < IdTable.MAX_IDS; count++) {
            client.create();
        }

        assertThat(errnoOf(server::create)).isEqualTo(Errno.ENOMEM);
        assertThat(notes).containsExactly("The run has reached its limit of 32768 RDMA CM IDs.");
        client.close();
        assertThat(server.create()).isZero();
    }

    @Test
    void badCommandsGetLinuxsErrors() throws Exception {
        assertThat(errnoOf(() -> client.write(MemorySegment.ofArray(new byte[7]))))
                .isEqualTo(Errno.EINVAL);
        assertThat(errnoOf(() -> client.call(RdmaUserCm.RDMA_USER_CM_CMD_CONNECT, Listen.STRUCT, _ -> {})))
                .isEqualTo(Errno.EINVAL);
        assertThat(errnoOf(() -> client.call(99, Listen.STRUCT, _ -> {}))).isEqualTo(Errno.EINVAL);
        assertThat(errnoOf(() -> client.destroy(-1))).isEqualTo(Errno.ENOENT);
        assertThat(errnoOf(() -> client.accept(client.create()))).isEqualTo(Errno.EINVAL);
        assertThat(errnoOf(() -> client.connect(client.create(), "127.0.0.1", PORT, 57)))
                .isEqualTo(Errno.EINVAL);
        assertThat(errnoOf(() -> client.call(RdmaUserCm.RDMA_USER_CM_CMD_JOIN_IP_MCAST, Listen.STRUCT, _ -> {})))
                .isEqualTo(Errno.EOPNOTSUPP);
    }

    @Test
    void anIdWhoseHandleCannotBeReturnedIsNotKept() throws Exception {
        assertThat(errnoOf(() -> client.call(RdmaUserCm.RDMA_USER_CM_CMD_CREATE_ID, CreateId.STRUCT, body -> {
                    CreateId.PS.set(body, RdmaUserCm.RDMA_PS_TCP);
                    CreateId.RESPONSE.set(body, -1);
                })))
                .isEqualTo(Errno.EFAULT);
        assertThat(client.create()).isZero();
    }
}
