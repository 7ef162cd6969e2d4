package dev.verbena.uverbs.verbs;

import dev.verbena.soft.ib.IbAccess;
import dev.verbena.soft.ib.IbAhAttr;
import dev.verbena.soft.ib.IbDevice;
import dev.verbena.soft.ib.IbException;
import dev.verbena.soft.ib.IbMr;
import dev.verbena.soft.ib.IbPd;
import dev.verbena.uverbs.abi.IbUserVerbs.AllocMw;
import dev.verbena.uverbs.abi.IbUserVerbs.AllocMwResp;
import dev.verbena.uverbs.abi.IbUserVerbs.AllocPd;
import dev.verbena.uverbs.abi.IbUserVerbs.AllocPdResp;
import dev.verbena.uverbs.abi.IbUserVerbs.CreateAh;
import dev.verbena.uverbs.abi.IbUserVerbs.CreateAhResp;
import dev.verbena.uverbs.abi.IbUserVerbs.DeallocMw;
import dev.verbena.uverbs.abi.IbUserVerbs.DeallocPd;
import dev.verbena.uverbs.abi.IbUserVerbs.DeregMr;
import dev.verbena.uverbs.abi.IbUserVerbs.DestroyAh;
import dev.verbena.uverbs.abi.IbUserVerbs.RegMr;
import dev.verbena.uverbs.abi.IbUserVerbs.RegMrResp;
import dev.verbena.uverbs.abi.RdmaUserRxe.RxeCreateAhResp;
import dev.verbena.uverbs.ipc.Caller;
import dev.verbena.uverbs.linux.Errno;
import dev.verbena.uverbs.linux.ErrnoException;
import java.lang.foreign.MemorySegment;

/** The commands for protection domains, and for the regions, windows and address handles in them. */
final class DomainCommands {
    private static final long PAGE_OFFSET = 0xFFF;

    /** The rights for which Linux pins pages as writable. */
    private static final int WRITING =
            IbAccess.LOCAL_WRITE | IbAccess.REMOTE_WRITE | IbAccess.REMOTE_ATOMIC | IbAccess.MW_BIND;

    private DomainCommands() {}

    static void allocPd(Context context, Command command) throws ErrnoException, IbException {
        command.request(AllocPd.STRUCT);
        MemorySegment response = command.response(AllocPdResp.STRUCT);
        int pid = command.call().caller().pid();
        AllocPdResp.PD_HANDLE.set(response, context.pds.add(_ -> context.device.allocPd(pid)));
    }

    static void deallocPd(Context context, Command command) throws ErrnoException, IbException {
        context.pds.destroy(DeallocPd.PD_HANDLE.getInt(command.request(DeallocPd.STRUCT)));
    }

    static void regMr(Context context, Command command) throws ErrnoException, IbException {
        MemorySegment request = command.request(RegMr.STRUCT);
        MemorySegment response = command.response(RegMrResp.STRUCT);
        IbPd pd = context.pds.get(RegMr.PD_HANDLE.getInt(request));
        long start = RegMr.START.get(request);
        long length = RegMr.LENGTH.get(request);
        long iova = RegMr.HCA_VA.get(request);
        int access = RegMr.ACCESS_FLAGS.getInt(request);
        if ((access & IbAccess.ON_DEMAND) != 0) {
            throw new ErrnoException(Errno.EOPNOTSUPP, "The device has no on-demand paging.");
        }
        Command.require(
                ((start ^ iova) & PAGE_OFFSET) == 0, "The address and the iova must have the same offset in a page.");
        Command.require(length >= 0 && length <= IbDevice.MAX_MR_SIZE, "The region is longer than max_mr_size.");
        Caller caller = command.call().caller();
        Protections.check(caller, start, length, (access & WRITING) != 0);
        int handle = context.mrs.add(_ -> pd.regMr(caller.memory(), start, length, iova, access));
        IbMr mr = context.mrs.get(handle);
        RegMrResp.MR_HANDLE.set(response, handle);
        RegMrResp.LKEY.set(response, mr.lkey());
        RegMrResp.RKEY.set(response, mr.rkey());
    }

    static void deregMr(Context context, Command command) throws ErrnoException, IbException {
        int handle = DeregMr.MR_HANDLE.getInt(command.request(DeregMr.STRUCT));
        if (context.reporter != null) {
            context.reporter.beforeDeregMr(command.call().caller(), context.mrs.get(handle));
        }
        context.mrs.destroy(handle);
    }

    static void allocMw(Context context, Command command) throws ErrnoException, IbException {
        MemorySegment request = command.request(AllocMw.STRUCT);
        MemorySegment response = command.response(AllocMwResp.STRUCT);
        IbPd pd = context.pds.get(AllocMw.PD_HANDLE.getInt(request));
        int handle = context.mws.add(_ -> pd.allocMw(AllocMw.MW_TYPE.getInt(request)));
        AllocMwResp.MW_HANDLE.set(response, handle);
        AllocMwResp.RKEY.set(response, context.mws.get(handle).rkey());
    }

    static void deallocMw(Context context, Command command) throws ErrnoException, IbException {
        context.mws.destroy(DeallocMw.MW_HANDLE.getInt(command.request(DeallocMw.STRUCT)));
    }

    static void createAh(Context context, Command command) throws ErrnoException, IbException {
        MemorySegment request = command.request(CreateAh.STRUCT);
        MemorySegment response = command.response(CreateAhResp.STRUCT);
        MemorySegment driver = command.driverResponse(RxeCreateAhResp.STRUCT);
        IbPd pd = context.pds.get(CreateAh.PD_HANDLE.getInt(request));
        IbAhAttr path = new IbAhAttr(
                CreateAh.IS_GLOBAL.get(request) != 0,
                CreateAh.DGID.getBytes(request),
                CreateAh.SGID_INDEX.getInt(request),
                CreateAh.FLOW_LABEL.getInt(request),
                CreateAh.HOP_LIMIT.getInt(request),
                CreateAh.TRAFFIC_CLASS.getInt(request),
                CreateAh.SL.getInt(request),
                CreateAh.PORT_NUM.getInt(request));
        int handle = context.ahs.add(_ -> pd.createAh(path));
        CreateAhResp.AH_HANDLE.set(response, handle);
        RxeCreateAhResp.AH_NUM.set(driver, Context.ahNumber(handle));
    }

    static void destroyAh(Context context, Command command) throws ErrnoException, IbException {
        context.ahs.destroy(DestroyAh.AH_HANDLE.getInt(command.request(DestroyAh.STRUCT)));
    }
}
