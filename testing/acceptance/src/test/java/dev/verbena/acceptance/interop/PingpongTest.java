package dev.verbena.acceptance.interop;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.Access;
import dev.verbena.verbs.AddressHandle;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.Completions;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.PortAddress;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairAttributes;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.SendBatch;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.HexFormat;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Software RoCE against rdma-core's {@code ibv_rc_pingpong} and {@code ibv_ud_pingpong}, which connect by hand. They
 * send from the buffer that they receive into, so each of their messages is an echo of our last.
 */
@Interop
class PingpongTest {
    private static final Link LINK = Link.ROCE_IPV4;
    private static final int ROUNDS = 200;
    private static final int QUEUE_KEY = 0x1111_1111;

    /** Soon to wrap. */
    private static final int FIRST_PSN = 0xFF_FFC0;

    /** The LID, queue pair, first sequence number and GID in hex, with colons between and a NUL behind. */
    private static final int ADDRESS_BYTES = 52;

    @AutoClose
    private final Device device =
            Device.at(LINK.host(), DeviceOptions.defaults().withProvider("roce"));

    private final CompletionQueue sends = device.createCompletionQueue(1);
    private final CompletionQueue receives = device.createCompletionQueue(1);
    private QueuePair queuePair;
    private int peersQueuePair;
    private AddressHandle peersPort;

    PingpongTest() throws RdmaException {}

    @ParameterizedTest(name = "{0}, {1} bytes, MTU {2}, we call: {3}")
    @CsvSource({"rc, 4096, 1024, true", "rc, 5001, 256, false", "ud, 1024, 0, true", "ud, 101, 0, false"})
    void everyMessageGoesBothWays(String service, int size, int mtu, boolean weCall, Lab lab) throws Exception {
        boolean reliable = service.equals("rc");
        int header = reliable ? 0 : QueuePair.DATAGRAM_HEADER_BYTES;
        QueuePairOptions options = QueuePairOptions.defaults();
        queuePair =
                device.domain().createQueuePair(sends, receives, reliable ? options : options.withDatagrams(QUEUE_KEY));
        MemoryRegion outbox = device.allocate(size);
        MemoryRegion inbox = device.allocate(header + size, Access.LOCAL_WRITE);
        queuePair.postReceive(0, inbox, 0, inbox.length());
        Capture capture = lab.capture(LINK);
        InetSocketAddress address = lab.freshPort(weCall ? LINK.guest() : LINK.host());
        String script = "ibv_%s_pingpong -d rxe0 -g 1 -n %d -s %d -p %d %s"
                .formatted(service, ROUNDS, size, address.getPort(), reliable ? "-m " + mtu : "");
        Command linux = weCall ? call(lab, script, address, mtu) : answer(lab, script, address, mtu);

        for (int round = 0; round < ROUNDS; round++) {
            if (weCall) {
                send(outbox, round);
            }
            assertThat(next(receives).length()).isEqualTo(inbox.length());
            if (weCall || round > 0) {
                assertThat(inbox.memory().asSlice(header).mismatch(outbox.memory()))
                        .isEqualTo(-1);
            }
            queuePair.postReceive(0, inbox, 0, inbox.length());
            if (!weCall) {
                send(outbox, round);
            }
        }

        assertThat(linux.awaitSuccess()).contains(ROUNDS + " iters in");
        assertThat(RoceTraffic.assertWellFormed(capture)).contains(reliable ? 0x02 : 0x64);
    }

    private Command call(Lab lab, String script, InetSocketAddress address, int mtu) throws Exception {
        Command linux = lab.guest(script);
        lab.guest("until ss -Hltn sport = :%d | grep -q .; do sleep 0.1; done".formatted(address.getPort()))
                .awaitSuccess();
        try (Socket socket = new Socket(address.getAddress(), address.getPort())) {
            introduce(socket);
            meet(socket, mtu);
            socket.getOutputStream().write("done\0".getBytes(US_ASCII));
        }
        return linux;
    }

    private Command answer(Lab lab, String script, InetSocketAddress address, int mtu) throws Exception {
        try (ServerSocket server = new ServerSocket(address.getPort(), 1, address.getAddress())) {
            Command linux = lab.guest(script + " " + address.getAddress().getHostAddress());
            server.setSoTimeout((int) Lab.DEADLINE.toMillis());
            try (Socket socket = server.accept()) {
                meet(socket, mtu);
                introduce(socket);
                assertThat(socket.getInputStream().readNBytes(5))
                        .asString(US_ASCII)
                        .isEqualTo("done\0");
            }
            return linux;
        }
    }

    private void introduce(Socket socket) throws IOException {
        String gid = HexFormat.of().formatHex(device.portAddress().gid());
        socket.getOutputStream()
                .write("0000:%06x:%06x:%s\0"
                        .formatted(queuePair.number(), FIRST_PSN, gid)
                        .getBytes(US_ASCII));
    }

    private void meet(Socket socket, int mtu) throws IOException {
        socket.setSoTimeout((int) Lab.DEADLINE.toMillis());
        String[] fields = new String(socket.getInputStream().readNBytes(ADDRESS_BYTES), US_ASCII).split("[:\0]", -1);
        PortAddress port = new PortAddress(HexFormat.of().parseHex(fields[3]), 0);
        peersQueuePair = Integer.parseInt(fields[1], 16);
        if (queuePair.options().queueKey().isPresent()) {
            peersPort = device.domain().createAddressHandle(port);
            return;
        }
        QueuePairAttributes attributes = QueuePairAttributes.none()
                .withRemotePort(port)
                .withRemoteQueuePair(peersQueuePair)
                .withPathMtu(mtu)
                .withReceiveSequence(Integer.parseInt(fields[2], 16))
                .withSendSequence(FIRST_PSN);
        queuePair.modify(QueuePair.State.READY_TO_RECEIVE, attributes);
        queuePair.modify(QueuePair.State.READY_TO_SEND, attributes);
    }

    private void send(MemoryRegion outbox, int round) throws Exception {
        outbox.memory().fill((byte) round);
        SendBatch batch = queuePair.sendBatch(1).send(round).from(outbox, 0, outbox.length());
        assertThat((peersPort == null ? batch : batch.to(peersPort, peersQueuePair, QUEUE_KEY)).post())
                .isTrue();
        assertThat(next(sends).id()).isEqualTo(round);
    }

    private static Completions next(CompletionQueue queue) throws Exception {
        Completions cursor = new Completions(1);
        queue.await(cursor, Lab.DEADLINE);
        assertThat(cursor.next()).as("a completion comes in time").isTrue();
        cursor.throwIfFailed();
        return cursor;
    }
}
