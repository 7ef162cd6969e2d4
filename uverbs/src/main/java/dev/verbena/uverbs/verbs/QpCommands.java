package dev.verbena.uverbs.verbs;

import dev.verbena.soft.ib.IbException;
import dev.verbena.soft.ib.IbQp;
import dev.verbena.soft.ib.IbQpAttr;
import dev.verbena.soft.ib.IbQpCap;
import dev.verbena.soft.ib.IbQpType;
import dev.verbena.uverbs.abi.IbUserVerbs.CreateQp;
import dev.verbena.uverbs.abi.IbUserVerbs.CreateQpResp;
import dev.verbena.uverbs.abi.IbUserVerbs.DestroyQp;
import dev.verbena.uverbs.abi.IbUserVerbs.DestroyQpResp;
import dev.verbena.uverbs.abi.IbUserVerbs.ExCreateQp;
import dev.verbena.uverbs.abi.IbUserVerbs.ExCreateQpResp;
import dev.verbena.uverbs.abi.IbUserVerbs.ExModifyQp;
import dev.verbena.uverbs.abi.IbUserVerbs.ModifyQp;
import dev.verbena.uverbs.abi.IbUserVerbs.PostSend;
import dev.verbena.uverbs.abi.IbUserVerbs.QueryQp;
import dev.verbena.uverbs.abi.IbUserVerbs.QueryQpResp;
import dev.verbena.uverbs.abi.RdmaUserRxe.RxeCreateQpResp;
import dev.verbena.uverbs.linux.Errno;
import dev.verbena.uverbs.linux.ErrnoException;
import java.lang.foreign.MemorySegment;

/** The commands for queue pairs. */
final class QpCommands {
    /** The bits of the attribute mask up to {@code IBV_QP_DEST_QPN}. The only later one is a rate limit. */
    private static final int STANDARD_ATTRIBUTES = 2 * IbQpAttr.DEST_QPN - 1;

    private QpCommands() {}

    /** Past its response's address, the legacy request is laid out as the start of the extended one. */
    static void create(Context context, Command command) throws ErrnoException, IbException {
        MemorySegment request = command.request(CreateQp.STRUCT).asSlice(CreateQp.USER_HANDLE.offset());
        create(context, command, request, command.response(CreateQpResp.STRUCT));
    }

    static void createExtended(Context context, Command command) throws ErrnoException, IbException {
        MemorySegment request = command.request(ExCreateQp.STRUCT);
        if (ExCreateQp.COMP_MASK.get(request) != 0 || ExCreateQp.CREATE_FLAGS.get(request) != 0) {
            throw new ErrnoException(Errno.EOPNOTSUPP, "The device has no indirection tables and no creation flags.");
        }
        create(
                context,
                command,
                request,
                command.extendedResponse(ExCreateQpResp.STRUCT, ExCreateQpResp.RESPONSE_LENGTH));
    }

    private static void create(Context context, Command command, MemorySegment request, MemorySegment response)
            throws ErrnoException, IbException {
        MemorySegment driver = command.driverResponse(RxeCreateQpResp.STRUCT);
        if (ExCreateQp.MAX_INLINE_DATA.get(request) > Limits.MAX_INLINE_DATA) {
            // No query gives this limit, so libfabric searches for it.
            command.markAsProbe();
        }
        UserQp.Settings settings = readSettings(context, request);
        int handle = context.qps.add(next -> new UserQp(context, next, settings));
        UserQp created = context.qps.get(handle);
        IbQpCap cap = created.qp().initAttr().cap();
        CreateQpResp.QP_HANDLE.set(response, handle);
        CreateQpResp.QPN.set(response, created.qp().qpNum());
        CreateQpResp.MAX_SEND_WR.set(response, cap.maxSendWr());
        CreateQpResp.MAX_RECV_WR.set(response, cap.maxRecvWr());
        CreateQpResp.MAX_SEND_SGE.set(response, cap.maxSendSge());
        CreateQpResp.MAX_RECV_SGE.set(response, cap.maxRecvSge());
        CreateQpResp.MAX_INLINE_DATA.set(response, cap.maxInlineData());
        created.describeRings(driver);
    }

    private static UserQp.Settings readSettings(Context context, MemorySegment request)
            throws ErrnoException, IbException {
        IbQpType type = IbQpType.of(ExCreateQp.QP_TYPE.getInt(request));
        boolean shares = ExCreateQp.IS_SRQ.get(request) != 0;
        IbQpCap cap = new IbQpCap(
                Limits.check("max_send_wr", ExCreateQp.MAX_SEND_WR.get(request), 0, Limits.MAX_WR),
                shares ? 0 : Limits.check("max_recv_wr", ExCreateQp.MAX_RECV_WR.get(request), 0, Limits.MAX_WR),
                Limits.check("max_send_sge", ExCreateQp.MAX_SEND_SGE.get(request), 0, Limits.MAX_SGE),
                shares ? 0 : Limits.check("max_recv_sge", ExCreateQp.MAX_RECV_SGE.get(request), 0, Limits.MAX_SGE),
                Limits.check("max_inline_data", ExCreateQp.MAX_INLINE_DATA.get(request), 0, Limits.MAX_INLINE_DATA));
        return new UserQp.Settings(
                context.pds.get(ExCreateQp.PD_HANDLE.getInt(request)),
                type,
                context.cqs.get(ExCreateQp.SEND_CQ_HANDLE.getInt(request)).cq(),
                context.cqs.get(ExCreateQp.RECV_CQ_HANDLE.getInt(request)).cq(),
                shares ? context.srqs.get(ExCreateQp.SRQ_HANDLE.getInt(request)).srq() : null,
                cap,
                ExCreateQp.SQ_SIG_ALL.get(request) != 0,
                ExCreateQp.USER_HANDLE.get(request));
    }

    static void modify(Context context, Command command) throws ErrnoException, IbException {
        MemorySegment request = command.request(command.isExtended() ? ExModifyQp.STRUCT : ModifyQp.STRUCT);
        IbQp qp = context.qps.get(ModifyQp.QP_HANDLE.getInt(request)).qp();
        int mask = ModifyQp.ATTR_MASK.getInt(request);
        if ((mask & ~STANDARD_ATTRIBUTES) != 0) {
            throw new ErrnoException(Errno.EOPNOTSUPP, "The mask has attributes that the device does not have.");
        }
        qp.modify(QpAttributes.read(request, mask), mask);
    }

    static void query(Context context, Command command) throws ErrnoException {
        IbQp qp = context.qps
                .get(QueryQp.QP_HANDLE.getInt(command.request(QueryQp.STRUCT)))
                .qp();
        QpAttributes.write(qp.query(), qp.initAttr(), command.response(QueryQpResp.STRUCT));
    }

    /** rxe's provider puts its requests in the ring, and sends this command with none as a doorbell. */
    static void postSend(Context context, Command command) throws ErrnoException {
        MemorySegment request = command.request(PostSend.STRUCT);
        UserQp qp = context.qps.get(PostSend.QP_HANDLE.getInt(request));
        Command.require(PostSend.WR_COUNT.get(request) == 0, "Work requests must be posted through the ring.");
        if (!qp.ringDoorbell()) {
            qp.dropUnsentRequests();
            throw new ErrnoException(Errno.EINVAL, "A queue pair in " + qp.qp().state() + " takes no send requests.");
        }
    }

    static void destroy(Context context, Command command) throws ErrnoException, IbException {
        int handle = DestroyQp.QP_HANDLE.getInt(command.request(DestroyQp.STRUCT));
        MemorySegment response = command.response(DestroyQpResp.STRUCT);
        DestroyQpResp.EVENTS_REPORTED.set(response, context.qps.destroy(handle).eventsRead());
    }
}
