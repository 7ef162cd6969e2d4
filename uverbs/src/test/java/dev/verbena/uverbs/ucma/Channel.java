package dev.verbena.uverbs.ucma;

import static dev.verbena.uverbs.abi.RdmaCma.RDMA_CM_EVENT_ADDR_RESOLVED;
import static dev.verbena.uverbs.abi.RdmaCma.RDMA_CM_EVENT_ROUTE_RESOLVED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.uverbs.abi.Member;
import dev.verbena.uverbs.abi.RdmaUserCm;
import dev.verbena.uverbs.abi.RdmaUserCm.Accept;
import dev.verbena.uverbs.abi.RdmaUserCm.BindIp;
import dev.verbena.uverbs.abi.RdmaUserCm.CmdHdr;
import dev.verbena.uverbs.abi.RdmaUserCm.ConnParam;
import dev.verbena.uverbs.abi.RdmaUserCm.Connect;
import dev.verbena.uverbs.abi.RdmaUserCm.CreateId;
import dev.verbena.uverbs.abi.RdmaUserCm.CreateIdResp;
import dev.verbena.uverbs.abi.RdmaUserCm.DestroyId;
import dev.verbena.uverbs.abi.RdmaUserCm.DestroyIdResp;
import dev.verbena.uverbs.abi.RdmaUserCm.EventResp;
import dev.verbena.uverbs.abi.RdmaUserCm.GetEvent;
import dev.verbena.uverbs.abi.RdmaUserCm.Listen;
import dev.verbena.uverbs.abi.RdmaUserCm.MigrateId;
import dev.verbena.uverbs.abi.RdmaUserCm.Query;
import dev.verbena.uverbs.abi.RdmaUserCm.QueryRouteResp;
import dev.verbena.uverbs.abi.RdmaUserCm.ResolveIp;
import dev.verbena.uverbs.abi.RdmaUserCm.ResolveRoute;
import dev.verbena.uverbs.abi.RdmaUserCm.SetOption;
import dev.verbena.uverbs.abi.Struct;
import dev.verbena.uverbs.ipc.Call;
import dev.verbena.uverbs.ipc.Caller;
import dev.verbena.uverbs.ipc.DeviceFile;
import dev.verbena.uverbs.linux.ErrnoException;
import dev.verbena.uverbs.linux.ProcessMemory;
import dev.verbena.uverbs.linux.Syscall;
import dev.verbena.uverbs.linux.UnixSockets;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** Plays librdmacm on one open file. A memfd stands for the program's memory, and responses go to its start. */
final class Channel implements Call, AutoCloseable {
    static final int MEMORY_BYTES = 4096;
    private static final int MSG_PEEK = 2;

    private final RdmaCm cm;
    private final List<Channel> all;
    private final Arena arena = Arena.ofAuto();
    private final UnixSockets.Pair sockets = UnixSockets.pair();
    private final DeviceFile file;
    private final Caller caller;
    private MemorySegment command;
    private boolean closed;
    int thread = 1;

    Channel(RdmaCm cm, List<Channel> all) throws ErrnoException {
        this.cm = cm;
        this.all = all;
        MemorySegment name = arena.allocateFrom("memory");
        int memory = (int) Syscall.MEMFD_CREATE.check(name.address());
        Syscall.FTRUNCATE.check(memory, MEMORY_BYTES);
        caller = new Caller(1, new ProcessMemory(memory));
        file = cm.open(sockets.ours());
        all.add(this);
    }

    void write(MemorySegment bytes) throws ErrnoException {
        command = bytes;
        cm.device.group().lock();
        try {
            file.write(this);
        } finally {
            cm.device.group().unlock();
        }
    }

    /** Returns the response. */
    MemorySegment call(int code, Struct struct, Consumer<MemorySegment> body) throws ErrnoException {
        MemorySegment bytes = MemorySegment.ofArray(new long[1 + (struct.size() + 7) / 8]);
        CmdHdr.CMD.set(bytes, code);
        CmdHdr.IN.set(bytes, struct.size());
        CmdHdr.OUT.set(bytes, QueryRouteResp.STRUCT.size() + EventResp.STRUCT.size());
        body.accept(bytes.asSlice(CmdHdr.STRUCT.size()));
        write(bytes);
        MemorySegment response = arena.allocate(EventResp.STRUCT.size());
        assertThat(caller.memory().read(0, response, 0, (int) response.byteSize()))
                .isTrue();
        return response;
    }

    MemorySegment call(int code, Struct struct, Member handle, int id, Consumer<MemorySegment> body)
            throws ErrnoException {
        return call(code, struct, body.andThen(bytes -> handle.set(bytes, id)));
    }

    int create(int portSpace) throws ErrnoException {
        return CreateIdResp.ID.getInt(call(RdmaUserCm.RDMA_USER_CM_CMD_CREATE_ID, CreateId.STRUCT, body -> {
            CreateId.UID.set(body, 1);
            CreateId.PS.set(body, portSpace);
        }));
    }

    int create() throws ErrnoException {
        return create(RdmaUserCm.RDMA_PS_TCP);
    }

    /** Returns how many of its events were read. */
    int destroy(int id) throws ErrnoException {
        return DestroyIdResp.EVENTS_REPORTED.getInt(
                call(RdmaUserCm.RDMA_USER_CM_CMD_DESTROY_ID, DestroyId.STRUCT, DestroyId.ID, id, _ -> {}));
    }

    static InetSocketAddress at(String address, int port) {
        return new InetSocketAddress(InetAddress.ofLiteral(address), port);
    }

    int bind(int id, String address, int port) throws ErrnoException {
        call(
                RdmaUserCm.RDMA_USER_CM_CMD_BIND_IP,
                BindIp.STRUCT,
                BindIp.ID,
                id,
                body -> Sockaddrs.write(BindIp.ADDR.slice(body), at(address, port)));
        return id;
    }

    int listen(int id, int backlog) throws ErrnoException {
        call(
                RdmaUserCm.RDMA_USER_CM_CMD_LISTEN,
                Listen.STRUCT,
                Listen.ID,
                id,
                body -> Listen.BACKLOG.set(body, backlog));
        return id;
    }

    int setFlag(int id, int option) throws ErrnoException {
        caller.memory().write(0, arena.allocateFrom(ValueLayout.JAVA_INT, 1), 0, Integer.BYTES);
        call(RdmaUserCm.RDMA_USER_CM_CMD_SET_OPTION, SetOption.STRUCT, SetOption.ID, id, body -> {
            SetOption.OPTNAME.set(body, option);
            SetOption.OPTLEN.set(body, Integer.BYTES);
        });
        return id;
    }

    void resolve(int id, String address, int port) throws ErrnoException {
        call(
                RdmaUserCm.RDMA_USER_CM_CMD_RESOLVE_IP,
                ResolveIp.STRUCT,
                ResolveIp.ID,
                id,
                body -> Sockaddrs.write(ResolveIp.DST_ADDR.slice(body), at(address, port)));
    }

    /** Resolves and connects, from a queue pair with a number of its own. */
    int connect(int id, String address, int port, int privateBytes) throws ErrnoException {
        resolve(id, address, port);
        await(RDMA_CM_EVENT_ADDR_RESOLVED);
        call(RdmaUserCm.RDMA_USER_CM_CMD_RESOLVE_ROUTE, ResolveRoute.STRUCT, ResolveRoute.ID, id, _ -> {});
        await(RDMA_CM_EVENT_ROUTE_RESOLVED);
        call(
                RdmaUserCm.RDMA_USER_CM_CMD_CONNECT,
                Connect.STRUCT,
                Connect.ID,
                id,
                body -> fill(Connect.CONN_PARAM.slice(body), id, privateBytes));
        return id;
    }

    void accept(int id) throws ErrnoException {
        call(RdmaUserCm.RDMA_USER_CM_CMD_ACCEPT, Accept.STRUCT, Accept.ID, id, body -> {
            Accept.UID.set(body, 1);
            fill(Accept.CONN_PARAM.slice(body), id, 0);
        });
    }

    void confirm(int id) throws ErrnoException {
        call(RdmaUserCm.RDMA_USER_CM_CMD_ACCEPT, Accept.STRUCT, Accept.ID, id, _ -> {});
    }

    private static void fill(MemorySegment parameters, int id, int privateBytes) {
        ConnParam.VALID.set(parameters, 1);
        ConnParam.QP_NUM.set(parameters, 100 + id);
        ConnParam.RESPONDER_RESOURCES.set(parameters, 3);
        ConnParam.INITIATOR_DEPTH.set(parameters, 5);
        ConnParam.PRIVATE_DATA.slice(parameters).fill((byte) 7);
        ConnParam.PRIVATE_DATA_LEN.set(parameters, privateBytes);
    }

    void migrateFrom(Channel old, int id) throws ErrnoException {
        call(
                RdmaUserCm.RDMA_USER_CM_CMD_MIGRATE_ID,
                MigrateId.STRUCT,
                MigrateId.ID,
                id,
                body -> MigrateId.FD.set(body, old.descriptor()));
    }

    /** The source or the destination of its route. */
    InetSocketAddress address(int id, Member which) throws ErrnoException {
        return Sockaddrs.read(
                which.slice(call(RdmaUserCm.RDMA_USER_CM_CMD_QUERY_ROUTE, Query.STRUCT, Query.ID, id, _ -> {})));
    }

    boolean isReadable() {
        MemorySegment one = arena.allocate(1);
        return Syscall.RECV.call(descriptor(), one.address(), 1, MSG_PEEK | UnixSockets.MSG_DONTWAIT) == 1;
    }

    void awaitReadable() {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(30);
        while (!isReadable()) {
            assertThat(deadline - System.nanoTime())
                    .as("the time left for an event")
                    .isPositive();
            LockSupport.parkNanos(200_000);
        }
    }

    MemorySegment await(int type) throws ErrnoException {
        awaitReadable();
        MemorySegment event = call(RdmaUserCm.RDMA_USER_CM_CMD_GET_EVENT, GetEvent.STRUCT, _ -> {});
        assertThat(EventResp.EVENT.getInt(event)).isEqualTo(type);
        return event;
    }

    @Override
    public MemorySegment command() {
        return command;
    }

    @Override
    public Caller caller() {
        return caller;
    }

    @Override
    public int thread() {
        return thread;
    }

    @Override
    public int descriptor() {
        return sockets.theirs();
    }

    @Override
    public int takeNamedDescriptor(int number) {
        return number;
    }

    @Override
    public DeviceFile fileOf(int descriptor) {
        return all.stream()
                .filter(channel -> channel.descriptor() == descriptor)
                .map(channel -> channel.file)
                .findFirst()
                .orElse(null);
    }

    @Override
    public void returnDescriptor(int descriptor, long address) {
        throw new AssertionError("No command of rdma_cm returns a descriptor");
    }

    /** What {@link #takeNamedDescriptor} gave was no copy. */
    @Override
    public void closeAfterReply(int descriptor) {}

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            cm.device.group().run(file::close);
            caller.memory().close();
            Syscall.close(sockets.ours());
            Syscall.close(sockets.theirs());
        }
    }
}
