package dev.verbena.uverbs.fuzz;

import static dev.verbena.uverbs.abi.RdmaCma.RDMA_CM_EVENT_CONNECT_REQUEST;
import static dev.verbena.uverbs.abi.RdmaCma.RDMA_CM_EVENT_CONNECT_RESPONSE;
import static dev.verbena.uverbs.abi.RdmaCma.RDMA_CM_EVENT_DISCONNECTED;
import static dev.verbena.uverbs.abi.RdmaCma.RDMA_CM_EVENT_ESTABLISHED;
import static dev.verbena.uverbs.abi.RdmaCma.RDMA_CM_EVENT_REJECTED;
import static dev.verbena.uverbs.abi.RdmaUserCm.AF_INET;
import static dev.verbena.uverbs.abi.RdmaUserCm.AF_INET6;
import static dev.verbena.uverbs.abi.RdmaUserCm.RDMA_PS_IB;
import static dev.verbena.uverbs.abi.RdmaUserCm.RDMA_PS_TCP;
import static dev.verbena.uverbs.abi.RdmaUserCm.RDMA_PS_UDP;
import static dev.verbena.uverbs.abi.RdmaUserCm.RDMA_USER_CM_CMD_ACCEPT;
import static dev.verbena.uverbs.abi.RdmaUserCm.RDMA_USER_CM_CMD_BIND_IP;
import static dev.verbena.uverbs.abi.RdmaUserCm.RDMA_USER_CM_CMD_CONNECT;
import static dev.verbena.uverbs.abi.RdmaUserCm.RDMA_USER_CM_CMD_CREATE_ID;
import static dev.verbena.uverbs.abi.RdmaUserCm.RDMA_USER_CM_CMD_DESTROY_ID;
import static dev.verbena.uverbs.abi.RdmaUserCm.RDMA_USER_CM_CMD_DISCONNECT;
import static dev.verbena.uverbs.abi.RdmaUserCm.RDMA_USER_CM_CMD_GET_EVENT;
import static dev.verbena.uverbs.abi.RdmaUserCm.RDMA_USER_CM_CMD_INIT_QP_ATTR;
import static dev.verbena.uverbs.abi.RdmaUserCm.RDMA_USER_CM_CMD_LISTEN;
import static dev.verbena.uverbs.abi.RdmaUserCm.RDMA_USER_CM_CMD_MIGRATE_ID;
import static dev.verbena.uverbs.abi.RdmaUserCm.RDMA_USER_CM_CMD_NOTIFY;
import static dev.verbena.uverbs.abi.RdmaUserCm.RDMA_USER_CM_CMD_QUERY_ROUTE;
import static dev.verbena.uverbs.abi.RdmaUserCm.RDMA_USER_CM_CMD_REJECT;
import static dev.verbena.uverbs.abi.RdmaUserCm.RDMA_USER_CM_CMD_RESOLVE_IP;
import static dev.verbena.uverbs.abi.RdmaUserCm.RDMA_USER_CM_CMD_RESOLVE_ROUTE;
import static dev.verbena.uverbs.abi.RdmaUserCm.RDMA_USER_CM_CMD_SET_OPTION;
import static dev.verbena.uverbs.abi.Verbs.IBV_QPT_RC;
import static dev.verbena.uverbs.fuzz.FakeProcess.RESPONSE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.fuzzing.FuzzTarget;
import dev.verbena.fuzzing.Input;
import dev.verbena.soft.ib.IbEvent;
import dev.verbena.uverbs.abi.RdmaUserCm.Accept;
import dev.verbena.uverbs.abi.RdmaUserCm.BindIp;
import dev.verbena.uverbs.abi.RdmaUserCm.CmdHdr;
import dev.verbena.uverbs.abi.RdmaUserCm.ConnParam;
import dev.verbena.uverbs.abi.RdmaUserCm.Connect;
import dev.verbena.uverbs.abi.RdmaUserCm.CreateId;
import dev.verbena.uverbs.abi.RdmaUserCm.CreateIdResp;
import dev.verbena.uverbs.abi.RdmaUserCm.DestroyId;
import dev.verbena.uverbs.abi.RdmaUserCm.Disconnect;
import dev.verbena.uverbs.abi.RdmaUserCm.EventResp;
import dev.verbena.uverbs.abi.RdmaUserCm.GetEvent;
import dev.verbena.uverbs.abi.RdmaUserCm.InitQpAttr;
import dev.verbena.uverbs.abi.RdmaUserCm.Listen;
import dev.verbena.uverbs.abi.RdmaUserCm.MigrateId;
import dev.verbena.uverbs.abi.RdmaUserCm.Notify;
import dev.verbena.uverbs.abi.RdmaUserCm.Query;
import dev.verbena.uverbs.abi.RdmaUserCm.Reject;
import dev.verbena.uverbs.abi.RdmaUserCm.ResolveIp;
import dev.verbena.uverbs.abi.RdmaUserCm.ResolveRoute;
import dev.verbena.uverbs.abi.RdmaUserCm.SetOption;
import dev.verbena.uverbs.abi.RdmaUserCm.SockaddrIn;
import dev.verbena.uverbs.abi.RdmaUserCm.SockaddrIn6;
import dev.verbena.uverbs.abi.Struct;
import dev.verbena.uverbs.linux.ErrnoException;
import dev.verbena.uverbs.linux.Syscall;
import dev.verbena.uverbs.linux.UnixSockets;
import dev.verbena.uverbs.ucma.RdmaCm;
import dev.verbena.uverbs.ucma.route.Host;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** The commands that a program writes to rdma_cm. */
@EnabledOnOs(OS.LINUX)
public class UcmaFuzzTest extends FuzzTarget {
    private static final int PORT = 7471;

    private static final List<InetAddress> ADDRESSES = Stream.of(
                    "127.0.0.1", "0.0.0.0", "127.9.9.9", "::1", "::", "192.0.2.1")
            .map(InetAddress::ofLiteral)
            .toList();

    @Override
    protected List<String> goals() {
        return IntStream.of(
                        RDMA_CM_EVENT_CONNECT_REQUEST,
                        RDMA_CM_EVENT_CONNECT_RESPONSE,
                        RDMA_CM_EVENT_ESTABLISHED,
                        RDMA_CM_EVENT_REJECTED,
                        RDMA_CM_EVENT_DISCONNECTED)
                .mapToObj(event -> "event " + event)
                .toList();
    }

    @Override
    protected void run(Input input) throws IOException {
        try (IsolatedDevice device = new IsolatedDevice()) {
            RdmaCm cm = new RdmaCm(device.device, Host.EMPTY, device.log::addNote);
            try (Program program = new Program(device, cm)) {
                program.input = input;
                while (input.nextMove()) {
                    program.move(input);
                }
            }
            device.runFor(Duration.ofMinutes(5));
            try (Program next = new Program(device, cm)) {
                assertThat(next.connectTwoIds(RDMA_PS_TCP))
                        .as("that the next process can connect")
                        .isTrue();
            }
        }
    }

    /** A process with two event channels. While it has an input, that may spoil any command. */
    private final class Program implements AutoCloseable {
        private final IsolatedDevice device;
        private final FakeProcess process = new FakeProcess();
        private final List<Integer> deviceSockets = new ArrayList<>();
        private @Nullable Input input;
        private int channel;

        /** The ID that was made, or that had an event, last. */
        private int id;

        Program(IsolatedDevice device, RdmaCm cm) throws ErrnoException {
            this.device = device;
            for (int count = 0; count < 2; count++) {
                UnixSockets.Pair sockets = UnixSockets.pair();
                deviceSockets.add(sockets.ours());
                process.addFile(sockets.theirs(), cm.open(sockets.ours()));
            }
        }

        void move(Input choices) {
            int space = choices.oneOf(List.of(RDMA_PS_TCP, RDMA_PS_TCP, RDMA_PS_UDP, RDMA_PS_IB));
            switch (choices.below(20)) {
                case 0 -> connectTwoIds(space);
                case 1 -> create(space);
                case 2 -> id = choices.below(4);
                case 3 -> channel = 1 - channel;
                case 4 -> bind(choices.oneOf(ADDRESSES), choices.flip() ? PORT : 0);
                case 5 -> listen(choices.below(3));
                case 6 -> resolve(choices.oneOf(ADDRESSES));
                case 7 -> connect();
                case 8 -> accept(choices.flip());
                case 9 ->
                    run(
                            RDMA_USER_CM_CMD_REJECT,
                            Reject.STRUCT,
                            body -> body.set(Reject.ID, id)
                                    .set(Reject.REASON, 0)
                                    .set(Reject.PRIVATE_DATA_LEN, choices.below(256)));
                case 10 -> run(RDMA_USER_CM_CMD_DISCONNECT, Disconnect.STRUCT, body -> body.set(Disconnect.ID, id));
                case 11 ->
                    run(
                            RDMA_USER_CM_CMD_DESTROY_ID,
                            DestroyId.STRUCT,
                            body -> body.set(DestroyId.ID, id).set(DestroyId.RESPONSE, RESPONSE));
                case 12 ->
                    run(
                            RDMA_USER_CM_CMD_QUERY_ROUTE,
                            Query.STRUCT,
                            body -> body.set(Query.ID, id).set(Query.RESPONSE, RESPONSE));
                case 13 ->
                    run(
                            RDMA_USER_CM_CMD_INIT_QP_ATTR,
                            InitQpAttr.STRUCT,
                            body -> body.set(InitQpAttr.ID, id)
                                    .set(InitQpAttr.RESPONSE, RESPONSE)
                                    .set(InitQpAttr.QP_STATE, choices.below(7)));
                case 14 ->
                    run(
                            RDMA_USER_CM_CMD_NOTIFY,
                            Notify.STRUCT,
                            body -> body.set(Notify.ID, id).set(Notify.EVENT, IbEvent.COMM_EST.code()));
                case 15 ->
                    run(
                            RDMA_USER_CM_CMD_MIGRATE_ID,
                            MigrateId.STRUCT,
                            body -> body.set(MigrateId.ID, id)
                                    .set(MigrateId.RESPONSE, RESPONSE)
                                    .set(MigrateId.FD, choices.below(2)));
                case 16 -> setOption(choices);
                case 17 -> {
                    byte[] bytes = choices.bytes(choices.below(80));
                    run(
                            choices.below(32),
                            new Struct("any", bytes.length),
                            body -> body.memory().copyFrom(MemorySegment.ofArray(bytes)));
                }
                case 18 -> device.runFor(Duration.ofSeconds(choices.below(256)));
                default -> takeEvent();
            }
        }

        /** Returns whether the connection was established. */
        boolean connectTwoIds(int space) {
            create(space);
            bind(ADDRESSES.get(1), PORT);
            listen(0);
            create(space);
            resolve(ADDRESSES.getFirst());
            connect();
            takeEvent();
            accept(true);
            takeEvent();
            accept(false);
            return takeEvent() == RDMA_CM_EVENT_ESTABLISHED;
        }

        private void create(int space) {
            if (run(
                    RDMA_USER_CM_CMD_CREATE_ID,
                    CreateId.STRUCT,
                    body -> body.set(CreateId.UID, 1)
                            .set(CreateId.RESPONSE, RESPONSE)
                            .set(CreateId.PS, space)
                            .set(CreateId.QP_TYPE, IBV_QPT_RC))) {
                id = CreateIdResp.ID.getInt(process.response());
            }
        }

        private void bind(InetAddress address, int port) {
            run(
                    RDMA_USER_CM_CMD_BIND_IP,
                    BindIp.STRUCT,
                    body -> fillAddress(body.set(BindIp.ID, id).from(BindIp.ADDR), address, port));
        }

        private void listen(int backlog) {
            run(
                    RDMA_USER_CM_CMD_LISTEN,
                    Listen.STRUCT,
                    body -> body.set(Listen.ID, id).set(Listen.BACKLOG, backlog));
        }

        private void resolve(InetAddress address) {
            run(
                    RDMA_USER_CM_CMD_RESOLVE_IP,
                    ResolveIp.STRUCT,
                    body -> fillAddress(body.set(ResolveIp.ID, id).from(ResolveIp.DST_ADDR), address, PORT));
            takeEvent();
            run(RDMA_USER_CM_CMD_RESOLVE_ROUTE, ResolveRoute.STRUCT, body -> body.set(ResolveRoute.ID, id));
            takeEvent();
        }

        private static void fillAddress(Fields sockaddr, InetAddress address, int port) {
            boolean six = address instanceof Inet6Address;
            sockaddr.set(SockaddrIn.SIN_FAMILY, six ? AF_INET6 : AF_INET)
                    .set(SockaddrIn.SIN_PORT, Character.reverseBytes((char) port))
                    .set(six ? SockaddrIn6.SIN6_ADDR : SockaddrIn.SIN_ADDR, address.getAddress());
        }

        private void connect() {
            run(
                    RDMA_USER_CM_CMD_CONNECT,
                    Connect.STRUCT,
                    body -> fillParameters(body.set(Connect.ID, id).from(Connect.CONN_PARAM)));
        }

        /** With no parameters, it confirms the peer's reply. */
        private void accept(boolean withParameters) {
            run(RDMA_USER_CM_CMD_ACCEPT, Accept.STRUCT, body -> {
                body.set(Accept.ID, id).set(Accept.UID, 1);
                if (withParameters) {
                    fillParameters(body.from(Accept.CONN_PARAM));
                }
            });
        }

        private void fillParameters(Fields parameters) {
            parameters
                    .set(ConnParam.VALID, 1)
                    .set(ConnParam.QP_NUM, 100 + id)
                    .set(ConnParam.PRIVATE_DATA_LEN, 56)
                    .set(ConnParam.RESPONDER_RESOURCES, 1)
                    .set(ConnParam.INITIATOR_DEPTH, 1)
                    .set(ConnParam.RETRY_COUNT, 7);
        }

        private void setOption(Input choices) {
            process.response().set(JAVA_INT, 0, choices.below(256));
            run(
                    RDMA_USER_CM_CMD_SET_OPTION,
                    SetOption.STRUCT,
                    body -> body.set(SetOption.ID, id)
                            .set(SetOption.OPTVAL, RESPONSE)
                            .set(SetOption.LEVEL, 0)
                            .set(SetOption.OPTNAME, choices.below(4))
                            .set(SetOption.OPTLEN, choices.flip() ? Byte.BYTES : Integer.BYTES));
        }

        /** Returns its type, or -1 if none waits. */
        private int takeEvent() {
            device.runFor(Duration.ofMillis(10));
            if (!run(RDMA_USER_CM_CMD_GET_EVENT, GetEvent.STRUCT, body -> body.set(GetEvent.RESPONSE, RESPONSE))) {
                return -1;
            }
            id = EventResp.ID.getInt(process.response());
            int type = EventResp.EVENT.getInt(process.response());
            if (input != null) {
                reach("event " + type);
            }
            return type;
        }

        private boolean run(int code, Struct struct, Consumer<Fields> filler) {
            byte[] bytes = new byte[CmdHdr.STRUCT.size() + struct.size()];
            MemorySegment command = MemorySegment.ofArray(bytes);
            CmdHdr.CMD.set(command, code);
            CmdHdr.IN.set(command, struct.size());
            filler.accept(new Fields(command, input)
                    .set(CmdHdr.OUT, FakeProcess.RESPONSE_BYTES)
                    .from(CmdHdr.STRUCT.size()));
            return process.write(channel, input == null ? bytes : input.spoil(bytes));
        }

        @Override
        public void close() {
            process.close();
            deviceSockets.forEach(Syscall::close);
        }
    }
}
