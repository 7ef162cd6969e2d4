package dev.verbena.uverbs.ucma;

import static dev.verbena.uverbs.abi.RdmaCma.IBV_EVENT_COMM_EST;
import static dev.verbena.uverbs.abi.RdmaUserCm.RDMA_PS_IB;
import static dev.verbena.uverbs.abi.RdmaUserCm.RDMA_PS_IPOIB;
import static dev.verbena.uverbs.abi.RdmaUserCm.RDMA_PS_TCP;
import static dev.verbena.uverbs.abi.RdmaUserCm.RDMA_PS_UDP;
import static dev.verbena.uverbs.abi.RdmaUserCm.RDMA_USER_CM_CMD_ACCEPT;
import static dev.verbena.uverbs.abi.RdmaUserCm.RDMA_USER_CM_CMD_BIND;
import static dev.verbena.uverbs.abi.RdmaUserCm.RDMA_USER_CM_CMD_BIND_IP;
import static dev.verbena.uverbs.abi.RdmaUserCm.RDMA_USER_CM_CMD_CONNECT;
import static dev.verbena.uverbs.abi.RdmaUserCm.RDMA_USER_CM_CMD_CREATE_ID;
import static dev.verbena.uverbs.abi.RdmaUserCm.RDMA_USER_CM_CMD_DESTROY_ID;
import static dev.verbena.uverbs.abi.RdmaUserCm.RDMA_USER_CM_CMD_DISCONNECT;
import static dev.verbena.uverbs.abi.RdmaUserCm.RDMA_USER_CM_CMD_GET_EVENT;
import static dev.verbena.uverbs.abi.RdmaUserCm.RDMA_USER_CM_CMD_GET_OPTION;
import static dev.verbena.uverbs.abi.RdmaUserCm.RDMA_USER_CM_CMD_INIT_QP_ATTR;
import static dev.verbena.uverbs.abi.RdmaUserCm.RDMA_USER_CM_CMD_JOIN_IP_MCAST;
import static dev.verbena.uverbs.abi.RdmaUserCm.RDMA_USER_CM_CMD_JOIN_MCAST;
import static dev.verbena.uverbs.abi.RdmaUserCm.RDMA_USER_CM_CMD_LEAVE_MCAST;
import static dev.verbena.uverbs.abi.RdmaUserCm.RDMA_USER_CM_CMD_LISTEN;
import static dev.verbena.uverbs.abi.RdmaUserCm.RDMA_USER_CM_CMD_MIGRATE_ID;
import static dev.verbena.uverbs.abi.RdmaUserCm.RDMA_USER_CM_CMD_NOTIFY;
import static dev.verbena.uverbs.abi.RdmaUserCm.RDMA_USER_CM_CMD_QUERY;
import static dev.verbena.uverbs.abi.RdmaUserCm.RDMA_USER_CM_CMD_QUERY_ROUTE;
import static dev.verbena.uverbs.abi.RdmaUserCm.RDMA_USER_CM_CMD_REJECT;
import static dev.verbena.uverbs.abi.RdmaUserCm.RDMA_USER_CM_CMD_RESOLVE_ADDR;
import static dev.verbena.uverbs.abi.RdmaUserCm.RDMA_USER_CM_CMD_RESOLVE_IP;
import static dev.verbena.uverbs.abi.RdmaUserCm.RDMA_USER_CM_CMD_RESOLVE_ROUTE;
import static dev.verbena.uverbs.abi.RdmaUserCm.RDMA_USER_CM_CMD_SET_OPTION;
import static dev.verbena.uverbs.abi.Verbs.IBV_QPT_RC;
import static dev.verbena.uverbs.abi.Verbs.IBV_QPT_UD;

import dev.verbena.soft.roce.cm.CmParameters;
import dev.verbena.soft.roce.wire.CmOptions;
import dev.verbena.soft.roce.wire.CmRej;
import dev.verbena.uverbs.abi.Member;
import dev.verbena.uverbs.abi.RdmaUserCm.Accept;
import dev.verbena.uverbs.abi.RdmaUserCm.BindIp;
import dev.verbena.uverbs.abi.RdmaUserCm.ConnParam;
import dev.verbena.uverbs.abi.RdmaUserCm.Connect;
import dev.verbena.uverbs.abi.RdmaUserCm.CreateId;
import dev.verbena.uverbs.abi.RdmaUserCm.CreateIdResp;
import dev.verbena.uverbs.abi.RdmaUserCm.DestroyId;
import dev.verbena.uverbs.abi.RdmaUserCm.DestroyIdResp;
import dev.verbena.uverbs.abi.RdmaUserCm.Disconnect;
import dev.verbena.uverbs.abi.RdmaUserCm.EventResp;
import dev.verbena.uverbs.abi.RdmaUserCm.GetEvent;
import dev.verbena.uverbs.abi.RdmaUserCm.InitQpAttr;
import dev.verbena.uverbs.abi.RdmaUserCm.Listen;
import dev.verbena.uverbs.abi.RdmaUserCm.MigrateId;
import dev.verbena.uverbs.abi.RdmaUserCm.MigrateResp;
import dev.verbena.uverbs.abi.RdmaUserCm.Notify;
import dev.verbena.uverbs.abi.RdmaUserCm.QpAttr;
import dev.verbena.uverbs.abi.RdmaUserCm.Query;
import dev.verbena.uverbs.abi.RdmaUserCm.QueryRouteResp;
import dev.verbena.uverbs.abi.RdmaUserCm.Reject;
import dev.verbena.uverbs.abi.RdmaUserCm.ResolveIp;
import dev.verbena.uverbs.abi.RdmaUserCm.ResolveRoute;
import dev.verbena.uverbs.abi.RdmaUserCm.SetOption;
import dev.verbena.uverbs.ipc.Call;
import dev.verbena.uverbs.ipc.DeviceFile;
import dev.verbena.uverbs.linux.Errno;
import dev.verbena.uverbs.linux.ErrnoException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** One open of {@code rdma_cm}, which librdmacm calls an event channel. It decodes the commands. */
final class UcmaFile implements DeviceFile {
    private static final int QP_NUM_MASK = 0xFF_FFFF;
    private static final int MAX_RETRIES = 7;

    /** The only reason but the usual one that a program may give in a REJ. */
    private static final int VENDOR_OPTION_NOT_SUPPORTED = 35;

    private final RdmaCm cm;
    private final EventChannel channel;

    UcmaFile(RdmaCm cm, EventChannel channel) {
        this.cm = cm;
        this.channel = channel;
    }

    @Override
    public void write(Call call) throws ErrnoException {
        try (Arena arena = Arena.ofConfined()) {
            run(new UcmaCommand(call, arena));
        } finally {
            channel.takeSpareMessages(call.descriptor());
        }
    }

    private void run(UcmaCommand command) throws ErrnoException {
        switch (command.code()) {
            case RDMA_USER_CM_CMD_CREATE_ID -> createId(command, command.body(CreateId.STRUCT));
            case RDMA_USER_CM_CMD_DESTROY_ID -> destroyId(command, command.body(DestroyId.STRUCT));
            case RDMA_USER_CM_CMD_MIGRATE_ID -> migrateId(command, command.body(MigrateId.STRUCT));
            case RDMA_USER_CM_CMD_GET_EVENT -> getEvent(command, command.body(GetEvent.STRUCT));
            case RDMA_USER_CM_CMD_BIND_IP -> bind(command.body(BindIp.STRUCT));
            case RDMA_USER_CM_CMD_LISTEN -> listen(command.body(Listen.STRUCT));
            case RDMA_USER_CM_CMD_RESOLVE_IP -> resolveIp(command, command.body(ResolveIp.STRUCT));
            case RDMA_USER_CM_CMD_RESOLVE_ROUTE ->
                id(ResolveRoute.ID, command.body(ResolveRoute.STRUCT)).resolveRoute();
            case RDMA_USER_CM_CMD_QUERY_ROUTE -> queryRoute(command, command.body(Query.STRUCT));
            case RDMA_USER_CM_CMD_INIT_QP_ATTR -> initQpAttr(command, command.body(InitQpAttr.STRUCT));
            case RDMA_USER_CM_CMD_CONNECT -> connect(command.bodyUpTo(Connect.ECE));
            case RDMA_USER_CM_CMD_ACCEPT -> accept(command.bodyUpTo(Accept.ECE));
            case RDMA_USER_CM_CMD_REJECT -> reject(command.body(Reject.STRUCT));
            case RDMA_USER_CM_CMD_NOTIFY -> notifyOf(command.body(Notify.STRUCT));
            case RDMA_USER_CM_CMD_DISCONNECT ->
                id(Disconnect.ID, command.body(Disconnect.STRUCT))
                        .exchange("disconnect")
                        .disconnect();
            case RDMA_USER_CM_CMD_SET_OPTION -> {
                MemorySegment body = command.body(SetOption.STRUCT);
                new SetOptionCommand(command, body).applyTo(id(SetOption.ID, body));
            }
            case RDMA_USER_CM_CMD_JOIN_IP_MCAST, RDMA_USER_CM_CMD_JOIN_MCAST, RDMA_USER_CM_CMD_LEAVE_MCAST ->
                throw noted(command, Errno.EOPNOTSUPP, "The RDMA CM cannot join a group: the device has no multicast.");
            // librdmacm tries BIND once, with AF_IB. When that fails, it uses none of these three again.
            case RDMA_USER_CM_CMD_BIND, RDMA_USER_CM_CMD_RESOLVE_ADDR, RDMA_USER_CM_CMD_QUERY ->
                throw new ErrnoException(Errno.EAFNOSUPPORT, "The commands for AF_IB are not served");
            case RDMA_USER_CM_CMD_GET_OPTION ->
                throw new ErrnoException(Errno.ENOSYS, "Linux has no GET_OPTION either");
            default -> throw new ErrnoException(Errno.EINVAL, "There is no command " + command.code());
        }
    }

    private RdmaId id(Member handle, MemorySegment body) throws ErrnoException {
        return cm.ids.find(handle.getInt(body), channel);
    }

    private ErrnoException noted(UcmaCommand command, int errno, String note) {
        cm.notes.add(command.call().caller().pid(), note);
        return new ErrnoException(errno, note);
    }

    private void createId(UcmaCommand command, MemorySegment body) throws ErrnoException {
        MemorySegment response = command.newResponse(CreateIdResp.STRUCT);
        int portSpace = CreateId.PS.getInt(body);
        int type = switch (portSpace) {
            case RDMA_PS_TCP -> IBV_QPT_RC;
            case RDMA_PS_UDP, RDMA_PS_IPOIB -> IBV_QPT_UD;
            case RDMA_PS_IB -> CreateId.QP_TYPE.getInt(body);
            default -> throw new ErrnoException(Errno.EINVAL, "There is no port space " + portSpace);
        };
        if (type != IBV_QPT_RC && type != IBV_QPT_UD) {
            throw noted(command, Errno.EOPNOTSUPP, "The RDMA CM serves only RC and UD queue pairs.");
        }
        if (cm.ids.isFull()) {
            throw noted(command, Errno.ENOMEM, "The run has reached its limit of " + IdTable.MAX_IDS + " RDMA CM IDs.");
        }
        RdmaId id = cm.ids.add(handle -> new RdmaId(cm, handle, portSpace, type == IBV_QPT_UD));
        id.setUid(CreateId.UID.get(body));
        id.moveTo(channel);
        CreateIdResp.ID.set(response, id.handle());
        try {
            command.respond(CreateId.RESPONSE.get(body), response);
        } catch (ErrnoException e) {
            id.destroy();
            throw e;
        }
    }

    private void destroyId(UcmaCommand command, MemorySegment body) throws ErrnoException {
        MemorySegment response = command.newResponse(DestroyIdResp.STRUCT);
        RdmaId id = id(DestroyId.ID, body);
        if (channel.mayStrandReader(id, command.call())) {
            throw new ErrnoException(Errno.ERESTART, "Another thread is about to read the ID's event");
        }
        id.destroy();
        DestroyIdResp.EVENTS_REPORTED.set(response, id.eventsReported());
        command.respond(DestroyId.RESPONSE.get(body), response);
    }

    /** The command comes on the new file, and names the old one. Holding a descriptor for that is the right to its IDs. */
    private void migrateId(UcmaCommand command, MemorySegment body) throws ErrnoException {
        MemorySegment response = command.newResponse(MigrateResp.STRUCT);
        Call call = command.call();
        int descriptor = call.takeNamedDescriptor(MigrateId.FD.getInt(body));
        call.closeAfterReply(descriptor);
        if (!(call.fileOf(descriptor) instanceof UcmaFile old)) {
            throw new ErrnoException(Errno.EINVAL, "The descriptor is not one of rdma_cm");
        }
        RdmaId id = old.id(MigrateId.ID, body);
        MigrateResp.EVENTS_REPORTED.set(response, id.eventsReported());
        command.respond(MigrateId.RESPONSE.get(body), response);
        id.moveTo(channel);
        old.channel.takeSpareMessages(descriptor);
    }

    private void getEvent(UcmaCommand command, MemorySegment body) throws ErrnoException {
        MemorySegment response = command.newResponse(EventResp.STRUCT, EventResp.RESERVED);
        CmEvent event = channel.firstFor(command.call().thread());
        if (event == null) {
            throw new ErrnoException(Errno.EAGAIN, "No event is waiting");
        }
        RdmaId created = event.created();
        EventResp.UID.set(response, event.id().uid());
        EventResp.ID.set(response, (created != null ? created : event.id()).handle());
        EventResp.EVENT.set(response, event.type());
        EventResp.STATUS.set(response, event.status());
        event.parameters().accept(EventResp.PARAM.slice(response));
        command.respond(GetEvent.RESPONSE.get(body), response);
        channel.removeFirst();
        event.id().onEventRead();
        if (created != null) {
            created.moveTo(channel);
        }
    }

    private void bind(MemorySegment body) throws ErrnoException {
        id(BindIp.ID, body).bind(Sockaddrs.read(BindIp.ADDR.slice(body)));
    }

    private void listen(MemorySegment body) throws ErrnoException {
        id(Listen.ID, body).listen(Listen.BACKLOG.get(body));
    }

    private void resolveIp(UcmaCommand command, MemorySegment body) throws ErrnoException {
        id(ResolveIp.ID, body)
                .resolveAddress(
                        Sockaddrs.readIfGiven(ResolveIp.SRC_ADDR.slice(body)),
                        Sockaddrs.read(ResolveIp.DST_ADDR.slice(body)),
                        command.call().caller().pid());
    }

    private void queryRoute(UcmaCommand command, MemorySegment body) throws ErrnoException {
        MemorySegment response = command.newResponse(QueryRouteResp.STRUCT, QueryRouteResp.IBDEV_INDEX);
        Queries.writeRoute(response, cm, id(Query.ID, body));
        command.respond(Query.RESPONSE.get(body), response);
    }

    private void initQpAttr(UcmaCommand command, MemorySegment body) throws ErrnoException {
        MemorySegment response = command.newResponse(QpAttr.STRUCT);
        Queries.writeQpAttr(response, id(InitQpAttr.ID, body), InitQpAttr.QP_STATE.get(body));
        command.respond(InitQpAttr.RESPONSE.get(body), response);
    }

    private void connect(MemorySegment body) throws ErrnoException {
        RdmaId id = id(Connect.ID, body);
        MemorySegment struct = Connect.CONN_PARAM.slice(body);
        id.require(ConnParam.VALID.get(struct) != 0, "connect without parameters");
        id.connect(parameters(struct, id));
    }

    private void accept(MemorySegment body) throws ErrnoException {
        RdmaId id = id(Accept.ID, body);
        MemorySegment struct = Accept.CONN_PARAM.slice(body);
        if (ConnParam.VALID.get(struct) == 0) {
            id.exchange("accept").accept(null);
        } else {
            id.exchange("accept").accept(parameters(struct, id));
            id.setUid(Accept.UID.get(body));
        }
    }

    private static CmParameters parameters(MemorySegment struct, RdmaId id) {
        CmOptions options = new CmOptions(
                id.options().ackTimeoutToPropose(),
                id.options().typeOfService,
                Math.min(ConnParam.RETRY_COUNT.getInt(struct), MAX_RETRIES),
                Math.min(ConnParam.RNR_RETRY_COUNT.getInt(struct), MAX_RETRIES),
                ConnParam.FLOW_CONTROL.get(struct) != 0,
                ConnParam.SRQ.get(struct) != 0);
        return new CmParameters(
                ConnParam.QP_NUM.getInt(struct) & QP_NUM_MASK,
                ConnParam.RESPONDER_RESOURCES.getInt(struct),
                ConnParam.INITIATOR_DEPTH.getInt(struct),
                options,
                Arrays.copyOf(ConnParam.PRIVATE_DATA.getBytes(struct), ConnParam.PRIVATE_DATA_LEN.getInt(struct)));
    }

    private void reject(MemorySegment body) throws ErrnoException {
        RdmaId id = id(Reject.ID, body);
        int reason = Reject.REASON.get(body) == 0 ? CmRej.CONSUMER_DEFINED.code : Reject.REASON.getInt(body);
        id.require(
                reason == CmRej.CONSUMER_DEFINED.code || reason == VENDOR_OPTION_NOT_SUPPORTED,
                "reject with the reason " + reason);
        id.exchange("reject")
                .reject(
                        reason,
                        Arrays.copyOf(Reject.PRIVATE_DATA.getBytes(body), Reject.PRIVATE_DATA_LEN.getInt(body)));
    }

    private void notifyOf(MemorySegment body) throws ErrnoException {
        RdmaId id = id(Notify.ID, body);
        if (Notify.EVENT.get(body) != IBV_EVENT_COMM_EST || !(id.exchangeIfAny() instanceof Connection connection)) {
            throw new ErrnoException(Errno.EINVAL, "Only a connection can be notified, and only of COMM_EST");
        }
        connection.establish();
    }

    @Override
    public void close() {
        cm.ids.allOn(channel).forEach(RdmaId::destroy);
    }
}
