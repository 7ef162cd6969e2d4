package dev.verbena.uverbs.verbs;

import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_ALLOC_MW;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_ALLOC_PD;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_CREATE_AH;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_CREATE_COMP_CHANNEL;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_CREATE_CQ;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_CREATE_QP;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_CREATE_SRQ;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_CREATE_XSRQ;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_DEALLOC_MW;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_DEALLOC_PD;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_DEREG_MR;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_DESTROY_AH;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_DESTROY_CQ;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_DESTROY_QP;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_DESTROY_SRQ;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_GET_CONTEXT;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_MODIFY_QP;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_MODIFY_SRQ;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_POST_SEND;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_QUERY_DEVICE;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_QUERY_PORT;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_QUERY_QP;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_QUERY_SRQ;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_REG_MR;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_REQ_NOTIFY_CQ;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_RESIZE_CQ;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_EX_CMD_CREATE_CQ;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_EX_CMD_CREATE_QP;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_EX_CMD_MODIFY_QP;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_EX_CMD_QUERY_DEVICE;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.verbena.soft.ib.IbException;
import dev.verbena.uverbs.abi.IbUserVerbs.GetContext;
import dev.verbena.uverbs.abi.IbUserVerbs.GetContextResp;
import dev.verbena.uverbs.ipc.Call;
import dev.verbena.uverbs.ipc.DeviceFile;
import dev.verbena.uverbs.linux.Errno;
import dev.verbena.uverbs.linux.ErrnoException;
import dev.verbena.uverbs.verbs.ring.RingFile;
import org.jspecify.annotations.Nullable;

/** One open of {@code /dev/infiniband/uverbs0}. It passes each command to its handler. */
final class UverbsFile implements DeviceFile.Uverbs {
    private final UverbsDevice shared;
    private final RingFile rings;
    private @Nullable Context context;

    UverbsFile(UverbsDevice shared) throws ErrnoException {
        this.shared = shared;
        shared.limits.contexts.checkRoom();
        rings = new RingFile(DOORBELL_STATES);
        shared.limits.contexts.take();
    }

    @Override
    public int memfd() {
        return rings.descriptor();
    }

    @Override
    public void onDoorbell(int queuePairHandle) {
        UserQp qp = context == null ? null : context.qps.find(queuePairHandle);
        if (qp != null) {
            qp.onDoorbell(shared.poller);
        }
    }

    @Override
    public void write(Call call) throws ErrnoException {
        Command command = new Command(call, shared.scratch);
        try {
            if (context == null) {
                getContext(command);
            } else {
                answerDoorbells(context);
                if (command.isExtended()) {
                    runExtended(context, command);
                } else {
                    run(context, command);
                }
            }
        } catch (IbException e) {
            throw reported(command, new ErrnoException(e.errno(), String.valueOf(e.getMessage())));
        } catch (ErrnoException e) {
            throw reported(command, e);
        }
        command.sendResponse();
    }

    private ErrnoException reported(Command command, ErrnoException refusal) {
        if (shared.reporter != null) {
            shared.reporter.onRefused(command, refusal);
        }
        return refusal;
    }

    /** Doorbells come on another socket, and a command must not overtake the requests that were posted before it. */
    private void answerDoorbells(Context context) {
        int bound = context.qps.bound();
        for (int handle = 0; handle < bound; handle++) {
            if (rings.memory().get(JAVA_BYTE, handle) == RUNG) {
                onDoorbell(handle);
            }
        }
    }

    private void getContext(Command command) throws ErrnoException {
        Command.require(
                !command.isExtended() && command.number() == IB_USER_VERBS_CMD_GET_CONTEXT,
                "The first command must be GET_CONTEXT.");
        command.request(GetContext.STRUCT);
        GetContextResp.NUM_COMP_VECTORS.set(command.response(GetContextResp.STRUCT), Limits.COMPLETION_VECTORS);
        context = new Context(shared.device, shared.limits, rings, shared.reporter);
        command.returnDescriptor(context.events.reader(), GetContextResp.ASYNC_FD);
    }

    private void run(Context context, Command command) throws ErrnoException, IbException {
        switch (command.number()) {
            case IB_USER_VERBS_CMD_GET_CONTEXT ->
                throw new ErrnoException(Errno.EINVAL, "The file already has a context.");
            case IB_USER_VERBS_CMD_QUERY_DEVICE -> DeviceCommands.queryDevice(shared, command);
            case IB_USER_VERBS_CMD_QUERY_PORT -> DeviceCommands.queryPort(shared.device, command);
            case IB_USER_VERBS_CMD_ALLOC_PD -> DomainCommands.allocPd(context, command);
            case IB_USER_VERBS_CMD_DEALLOC_PD -> DomainCommands.deallocPd(context, command);
            case IB_USER_VERBS_CMD_REG_MR -> DomainCommands.regMr(context, command);
            case IB_USER_VERBS_CMD_DEREG_MR -> DomainCommands.deregMr(context, command);
            case IB_USER_VERBS_CMD_ALLOC_MW -> DomainCommands.allocMw(context, command);
            case IB_USER_VERBS_CMD_DEALLOC_MW -> DomainCommands.deallocMw(context, command);
            case IB_USER_VERBS_CMD_CREATE_AH -> DomainCommands.createAh(context, command);
            case IB_USER_VERBS_CMD_DESTROY_AH -> DomainCommands.destroyAh(context, command);
            case IB_USER_VERBS_CMD_CREATE_COMP_CHANNEL -> CqCommands.createChannel(shared.channels, command);
            case IB_USER_VERBS_CMD_CREATE_CQ -> CqCommands.create(context, shared.channels, command);
            case IB_USER_VERBS_CMD_RESIZE_CQ -> CqCommands.resize(context, command);
            case IB_USER_VERBS_CMD_REQ_NOTIFY_CQ -> CqCommands.requestNotification(context, command);
            case IB_USER_VERBS_CMD_DESTROY_CQ -> CqCommands.destroy(context, command);
            case IB_USER_VERBS_CMD_CREATE_QP -> QpCommands.create(context, command);
            case IB_USER_VERBS_CMD_MODIFY_QP -> QpCommands.modify(context, command);
            case IB_USER_VERBS_CMD_QUERY_QP -> QpCommands.query(context, command);
            case IB_USER_VERBS_CMD_POST_SEND -> QpCommands.postSend(context, command);
            case IB_USER_VERBS_CMD_DESTROY_QP -> QpCommands.destroy(context, command);
            case IB_USER_VERBS_CMD_CREATE_SRQ -> SrqCommands.create(context, command);
            case IB_USER_VERBS_CMD_CREATE_XSRQ -> SrqCommands.createWithType(context, command);
            case IB_USER_VERBS_CMD_MODIFY_SRQ -> SrqCommands.modify(context, command);
            case IB_USER_VERBS_CMD_QUERY_SRQ -> SrqCommands.query(context, command);
            case IB_USER_VERBS_CMD_DESTROY_SRQ -> SrqCommands.destroy(context, command);
            default -> throw unsupported(command);
        }
    }

    private void runExtended(Context context, Command command) throws ErrnoException, IbException {
        switch (command.number()) {
            case IB_USER_VERBS_EX_CMD_QUERY_DEVICE -> DeviceCommands.queryDeviceExtended(shared, command);
            case IB_USER_VERBS_EX_CMD_CREATE_CQ -> CqCommands.createExtended(context, shared.channels, command);
            case IB_USER_VERBS_EX_CMD_CREATE_QP -> QpCommands.createExtended(context, command);
            case IB_USER_VERBS_EX_CMD_MODIFY_QP -> QpCommands.modify(context, command);
            default -> throw unsupported(command);
        }
    }

    private static ErrnoException unsupported(Command command) {
        return new ErrnoException(
                Errno.EOPNOTSUPP,
                "The device does not serve command " + command.number()
                        + ". It has no multicast, XRC or flow steering.");
    }

    @Override
    public void close() {
        try (rings) {
            if (context != null) {
                context.close();
            }
        } finally {
            context = null;
            shared.limits.contexts.giveBack();
        }
    }
}
