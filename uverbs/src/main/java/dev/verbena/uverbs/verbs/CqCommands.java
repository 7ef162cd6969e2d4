package dev.verbena.uverbs.verbs;

import dev.verbena.soft.ib.IbException;
import dev.verbena.uverbs.abi.IbUserVerbs.CreateCompChannel;
import dev.verbena.uverbs.abi.IbUserVerbs.CreateCompChannelResp;
import dev.verbena.uverbs.abi.IbUserVerbs.CreateCq;
import dev.verbena.uverbs.abi.IbUserVerbs.CreateCqResp;
import dev.verbena.uverbs.abi.IbUserVerbs.DestroyCq;
import dev.verbena.uverbs.abi.IbUserVerbs.DestroyCqResp;
import dev.verbena.uverbs.abi.IbUserVerbs.ExCreateCq;
import dev.verbena.uverbs.abi.IbUserVerbs.ExCreateCqResp;
import dev.verbena.uverbs.abi.IbUserVerbs.ReqNotifyCq;
import dev.verbena.uverbs.abi.IbUserVerbs.ResizeCq;
import dev.verbena.uverbs.abi.IbUserVerbs.ResizeCqResp;
import dev.verbena.uverbs.abi.RdmaUserRxe.Mminfo;
import dev.verbena.uverbs.linux.Errno;
import dev.verbena.uverbs.linux.ErrnoException;
import dev.verbena.uverbs.verbs.event.CompletionChannels;
import dev.verbena.uverbs.verbs.ring.CompletionRing;
import java.lang.foreign.MemorySegment;

/** The commands for completion queues and channels. */
final class CqCommands {
    private CqCommands() {}

    static void createChannel(CompletionChannels channels, Command command) throws ErrnoException {
        command.request(CreateCompChannel.STRUCT);
        command.response(CreateCompChannelResp.STRUCT);
        int descriptor = channels.create();
        command.call().closeAfterReply(descriptor);
        command.returnDescriptor(descriptor, CreateCompChannelResp.FD);
    }

    /** Past its response's address, the legacy request is laid out as the start of the extended one. */
    static void create(Context context, CompletionChannels channels, Command command)
            throws ErrnoException, IbException {
        MemorySegment request = command.request(CreateCq.STRUCT).asSlice(CreateCq.USER_HANDLE.offset());
        create(context, channels, command, request, command.response(CreateCqResp.STRUCT));
    }

    static void createExtended(Context context, CompletionChannels channels, Command command)
            throws ErrnoException, IbException {
        MemorySegment request = command.request(ExCreateCq.STRUCT);
        Command.require(ExCreateCq.COMP_MASK.get(request) == 0, "The command's comp_mask must be 0.");
        if (ExCreateCq.FLAGS.get(request) != 0) {
            throw new ErrnoException(Errno.EOPNOTSUPP, "The device has no timestamps, and does not ignore overruns.");
        }
        create(
                context,
                channels,
                command,
                request,
                command.extendedResponse(ExCreateCqResp.STRUCT, ExCreateCqResp.RESPONSE_LENGTH));
    }

    private static void create(
            Context context,
            CompletionChannels channels,
            Command command,
            MemorySegment request,
            MemorySegment response)
            throws ErrnoException, IbException {
        MemorySegment mminfo = command.driverResponse(Mminfo.STRUCT);
        int entries = Limits.check("cqe", ExCreateCq.CQE.get(request), 1, Limits.MAX_CQE);
        Limits.check("comp_vector", ExCreateCq.COMP_VECTOR.get(request), 0, Limits.COMPLETION_VECTORS - 1);
        int named = ExCreateCq.COMP_CHANNEL.getInt(request);
        CompletionChannels.Channel channel =
                named < 0 ? null : channels.acquire(command.call().takeNamedDescriptor(named));
        int handle;
        try {
            handle = context.cqs.add(_ -> new UserCq(context, entries, channel, ExCreateCq.USER_HANDLE.get(request)));
        } catch (ErrnoException e) {
            if (channel != null) {
                channel.release();
            }
            throw e;
        }
        CompletionRing ring = context.cqs.get(handle).ring();
        CreateCqResp.CQ_HANDLE.set(response, handle);
        CreateCqResp.CQE.set(response, ring.capacity());
        ring.describe(mminfo);
    }

    static void resize(Context context, Command command) throws ErrnoException {
        MemorySegment request = command.request(ResizeCq.STRUCT);
        MemorySegment response = command.response(ResizeCqResp.STRUCT);
        MemorySegment mminfo = command.driverResponse(Mminfo.STRUCT);
        CompletionRing ring =
                context.cqs.get(ResizeCq.CQ_HANDLE.getInt(request)).ring();
        ring.resize(Limits.check("cqe", ResizeCq.CQE.get(request), 1, Limits.MAX_CQE));
        ResizeCqResp.CQE.set(response, ring.capacity());
        ring.describe(mminfo);
    }

    static void requestNotification(Context context, Command command) throws ErrnoException {
        MemorySegment request = command.request(ReqNotifyCq.STRUCT);
        context.cqs.get(ReqNotifyCq.CQ_HANDLE.getInt(request)).arm(ReqNotifyCq.SOLICITED_ONLY.get(request) != 0);
    }

    static void destroy(Context context, Command command) throws ErrnoException, IbException {
        MemorySegment request = command.request(DestroyCq.STRUCT);
        MemorySegment response = command.response(DestroyCqResp.STRUCT);
        UserCq destroyed = context.cqs.destroy(DestroyCq.CQ_HANDLE.getInt(request));
        DestroyCqResp.COMP_EVENTS_REPORTED.set(response, destroyed.completionEventsRead());
        DestroyCqResp.ASYNC_EVENTS_REPORTED.set(response, destroyed.asyncEventsRead());
    }
}
