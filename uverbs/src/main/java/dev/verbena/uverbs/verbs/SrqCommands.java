package dev.verbena.uverbs.verbs;

import dev.verbena.soft.ib.IbException;
import dev.verbena.soft.ib.IbPd;
import dev.verbena.uverbs.abi.IbUserVerbs.CreateSrq;
import dev.verbena.uverbs.abi.IbUserVerbs.CreateSrqResp;
import dev.verbena.uverbs.abi.IbUserVerbs.CreateXsrq;
import dev.verbena.uverbs.abi.IbUserVerbs.DestroySrq;
import dev.verbena.uverbs.abi.IbUserVerbs.DestroySrqResp;
import dev.verbena.uverbs.abi.IbUserVerbs.ModifySrq;
import dev.verbena.uverbs.abi.IbUserVerbs.QuerySrq;
import dev.verbena.uverbs.abi.IbUserVerbs.QuerySrqResp;
import dev.verbena.uverbs.abi.RdmaUserRxe.Mminfo;
import dev.verbena.uverbs.abi.RdmaUserRxe.RxeCreateSrqResp;
import dev.verbena.uverbs.abi.RdmaUserRxe.RxeModifySrqCmd;
import dev.verbena.uverbs.abi.Verbs;
import dev.verbena.uverbs.linux.Errno;
import dev.verbena.uverbs.linux.ErrnoException;
import dev.verbena.uverbs.verbs.ring.ReceiveRing;
import java.lang.foreign.MemorySegment;

/** The commands for shared receive queues. */
final class SrqCommands {
    private SrqCommands() {}

    static void create(Context context, Command command) throws ErrnoException, IbException {
        MemorySegment request = command.request(CreateSrq.STRUCT);
        IbPd pd = context.pds.get(CreateSrq.PD_HANDLE.getInt(request));
        create(
                context,
                command,
                pd,
                CreateSrq.MAX_WR.get(request),
                CreateSrq.MAX_SGE.get(request),
                CreateSrq.USER_HANDLE.get(request));
    }

    static void createWithType(Context context, Command command) throws ErrnoException, IbException {
        MemorySegment request = command.request(CreateXsrq.STRUCT);
        if (CreateXsrq.SRQ_TYPE.get(request) != Verbs.IBV_SRQT_BASIC) {
            throw new ErrnoException(Errno.EOPNOTSUPP, "The device has no XRC and no tag matching.");
        }
        IbPd pd = context.pds.get(CreateXsrq.PD_HANDLE.getInt(request));
        create(
                context,
                command,
                pd,
                CreateXsrq.MAX_WR.get(request),
                CreateXsrq.MAX_SGE.get(request),
                CreateXsrq.USER_HANDLE.get(request));
    }

    private static void create(Context context, Command command, IbPd pd, long maxWr, long maxSge, long userHandle)
            throws ErrnoException, IbException {
        MemorySegment response = command.response(CreateSrqResp.STRUCT);
        MemorySegment driver = command.driverResponse(RxeCreateSrqResp.STRUCT);
        int entries = Limits.check("max_wr", maxWr, 1, Limits.MAX_WR);
        int sges = Math.max(1, Limits.check("max_sge", maxSge, 0, Limits.MAX_SGE));
        int handle = context.srqs.add(_ -> new UserSrq(context, pd, entries, sges, userHandle));
        ReceiveRing ring = context.srqs.get(handle).ring();
        CreateSrqResp.SRQ_HANDLE.set(response, handle);
        CreateSrqResp.MAX_WR.set(response, ring.capacity());
        CreateSrqResp.MAX_SGE.set(response, ring.maxSge());
        ring.describe(RxeCreateSrqResp.MI.slice(driver));
    }

    static void modify(Context context, Command command) throws ErrnoException {
        MemorySegment request = command.request(ModifySrq.STRUCT);
        UserSrq queue = context.srqs.get(ModifySrq.SRQ_HANDLE.getInt(request));
        int mask = ModifySrq.ATTR_MASK.getInt(request);
        Command.require(
                (mask & ~(Verbs.IBV_SRQ_MAX_WR | Verbs.IBV_SRQ_LIMIT)) == 0, "The mask has unknown attributes.");
        boolean resizing = (mask & Verbs.IBV_SRQ_MAX_WR) != 0;
        int entries = resizing
                ? Limits.check("max_wr", ModifySrq.MAX_WR.get(request), 1, Limits.MAX_WR)
                : queue.ring().capacity();
        long limit = (mask & Verbs.IBV_SRQ_LIMIT) != 0
                ? ModifySrq.SRQ_LIMIT.get(request)
                : queue.srq().limit();
        Limits.check("srq_limit", limit, 0, entries);
        if (resizing) {
            long address =
                    RxeModifySrqCmd.MMAP_INFO_ADDR.get(command.driverRequest(ModifySrq.STRUCT, RxeModifySrqCmd.STRUCT));
            MemorySegment mminfo = command.driverResponseAt(address, Mminfo.STRUCT);
            queue.ring().resize(entries);
            queue.ring().describe(mminfo);
        }
        queue.srq().setLimit((int) limit);
    }

    static void query(Context context, Command command) throws ErrnoException {
        UserSrq queue = context.srqs.get(QuerySrq.SRQ_HANDLE.getInt(command.request(QuerySrq.STRUCT)));
        MemorySegment response = command.response(QuerySrqResp.STRUCT);
        QuerySrqResp.MAX_WR.set(response, queue.ring().capacity());
        QuerySrqResp.MAX_SGE.set(response, queue.ring().maxSge());
        QuerySrqResp.SRQ_LIMIT.set(response, queue.srq().limit());
    }

    static void destroy(Context context, Command command) throws ErrnoException, IbException {
        int handle = DestroySrq.SRQ_HANDLE.getInt(command.request(DestroySrq.STRUCT));
        MemorySegment response = command.response(DestroySrqResp.STRUCT);
        DestroySrqResp.EVENTS_REPORTED.set(
                response, context.srqs.destroy(handle).eventsRead());
    }
}
