package dev.verbena.uverbs.fuzz;

import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_ALLOC_MW;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_ALLOC_PD;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_CREATE_AH;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_CREATE_CQ;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_CREATE_QP;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_CREATE_SRQ;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_FLAG_EXTENDED;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_GET_CONTEXT;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_MODIFY_QP;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_REG_MR;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_EX_CMD_CREATE_CQ;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_EX_CMD_CREATE_QP;
import static dev.verbena.uverbs.abi.Verbs.IBV_QPT_RC;
import static dev.verbena.uverbs.abi.Verbs.IBV_QPT_UD;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.fuzzing.Input;
import dev.verbena.soft.ib.IbQpAttr;
import dev.verbena.soft.ib.IbQpState;
import dev.verbena.uverbs.abi.IbUserVerbs.AllocMw;
import dev.verbena.uverbs.abi.IbUserVerbs.AllocMwResp;
import dev.verbena.uverbs.abi.IbUserVerbs.AllocPd;
import dev.verbena.uverbs.abi.IbUserVerbs.CmdHdr;
import dev.verbena.uverbs.abi.IbUserVerbs.CreateAh;
import dev.verbena.uverbs.abi.IbUserVerbs.CreateCq;
import dev.verbena.uverbs.abi.IbUserVerbs.CreateCqResp;
import dev.verbena.uverbs.abi.IbUserVerbs.CreateQp;
import dev.verbena.uverbs.abi.IbUserVerbs.CreateQpResp;
import dev.verbena.uverbs.abi.IbUserVerbs.CreateSrq;
import dev.verbena.uverbs.abi.IbUserVerbs.CreateSrqResp;
import dev.verbena.uverbs.abi.IbUserVerbs.ExCmdHdr;
import dev.verbena.uverbs.abi.IbUserVerbs.ExCreateCq;
import dev.verbena.uverbs.abi.IbUserVerbs.ExCreateCqResp;
import dev.verbena.uverbs.abi.IbUserVerbs.ExCreateQp;
import dev.verbena.uverbs.abi.IbUserVerbs.ExCreateQpResp;
import dev.verbena.uverbs.abi.IbUserVerbs.GetContext;
import dev.verbena.uverbs.abi.IbUserVerbs.ModifyQp;
import dev.verbena.uverbs.abi.IbUserVerbs.QpDest;
import dev.verbena.uverbs.abi.IbUserVerbs.RegMr;
import dev.verbena.uverbs.abi.IbUserVerbs.RegMrResp;
import dev.verbena.uverbs.abi.RdmaUserRxe.Mminfo;
import dev.verbena.uverbs.abi.RdmaUserRxe.RxeCreateQpResp;
import dev.verbena.uverbs.abi.Struct;
import dev.verbena.uverbs.ipc.DeviceFile;
import dev.verbena.uverbs.linux.ErrnoException;
import dev.verbena.uverbs.verbs.UverbsDevice;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Builds the commands of one uverbs file as libibverbs does. While it has an input, that may spoil any of them. */
final class VerbsClient implements AutoCloseable {
    static final int ALL_ACCESS = 31;
    static final int QKEY = 0x11;
    static final int IBV_QPT_UC = 3;

    /** The handle and number of a queue pair, and the offsets of its rings in the file. */
    record Qp(int handle, int number, int type, long sendRing, long receiveRing) {}

    final FakeProcess process = new FakeProcess();
    final DeviceFile.Uverbs file;
    private final int descriptor;
    private final byte[] gid;
    private @Nullable Input input;
    private boolean succeeded;

    VerbsClient(UverbsDevice device, byte[] gid) throws ErrnoException {
        this.gid = gid;
        file = device.open();
        descriptor = process.addUverbs(file);
    }

    void spoilWith(@Nullable Input input) {
        this.input = input;
    }

    /** Whether the last command did. */
    boolean succeeded() {
        return succeeded;
    }

    /** Runs a legacy command, and returns the first word of its response, which is any new handle. */
    int run(int number, Struct struct, Consumer<Fields> filler) {
        return run(number, struct.size(), filler);
    }

    int run(int number, int bytes, Consumer<Fields> filler) {
        Fields command = header(number, CmdHdr.STRUCT.size() + bytes)
                .set(CmdHdr.IN_WORDS, (CmdHdr.STRUCT.size() + bytes) / Integer.BYTES)
                .set(CmdHdr.OUT_WORDS, FakeProcess.RESPONSE_BYTES / Integer.BYTES);
        Fields request = command.from(CmdHdr.STRUCT.size());
        if (bytes >= Long.BYTES) {
            // A legacy request that has a response begins with its address.
            request.set(ExCmdHdr.RESPONSE, FakeProcess.RESPONSE);
        }
        filler.accept(request);
        return write(command);
    }

    int runExtended(int number, Struct struct, Struct response, Consumer<Fields> filler) {
        int headers = CmdHdr.STRUCT.size() + ExCmdHdr.STRUCT.size();
        Fields command = header(number | IB_USER_VERBS_CMD_FLAG_EXTENDED, headers + struct.size())
                .set(CmdHdr.IN_WORDS, struct.size() / Long.BYTES)
                .set(CmdHdr.OUT_WORDS, response.size() / Long.BYTES);
        command.from(CmdHdr.STRUCT.size())
                .set(ExCmdHdr.RESPONSE, FakeProcess.RESPONSE)
                .set(ExCmdHdr.PROVIDER_OUT_WORDS, RxeCreateQpResp.STRUCT.size() / Long.BYTES);
        filler.accept(command.from(headers));
        return write(command);
    }

    private Fields header(int number, int bytes) {
        MemorySegment command = MemorySegment.ofArray(new byte[bytes]);
        CmdHdr.COMMAND.set(command, number);
        return new Fields(command, input);
    }

    private int write(Fields command) {
        byte[] bytes = command.memory().toArray(JAVA_BYTE);
        succeeded = process.write(descriptor, input == null ? bytes : input.spoil(bytes));
        assertThat(succeeded || input != null)
                .as("that a good command succeeds")
                .isTrue();
        return process.response().get(JAVA_INT, 0);
    }

    void getContext() {
        run(IB_USER_VERBS_CMD_GET_CONTEXT, GetContext.STRUCT, _ -> {});
    }

    int allocPd() {
        return run(IB_USER_VERBS_CMD_ALLOC_PD, AllocPd.STRUCT, _ -> {});
    }

    /** Returns the key. */
    int regMr(int pd, long address, long length, int access) {
        run(
                IB_USER_VERBS_CMD_REG_MR,
                RegMr.STRUCT,
                request -> request.set(RegMr.PD_HANDLE, pd)
                        .set(RegMr.START, address)
                        .set(RegMr.HCA_VA, address)
                        .set(RegMr.LENGTH, length)
                        .set(RegMr.ACCESS_FLAGS, access));
        return RegMrResp.LKEY.getInt(process.response());
    }

    /** Returns the key. */
    int allocMw(int pd, int type) {
        run(
                IB_USER_VERBS_CMD_ALLOC_MW,
                AllocMw.STRUCT,
                request -> request.set(AllocMw.PD_HANDLE, pd).set(AllocMw.MW_TYPE, type));
        return AllocMwResp.RKEY.getInt(process.response());
    }

    int createAh(int pd) {
        return run(
                IB_USER_VERBS_CMD_CREATE_AH,
                CreateAh.STRUCT,
                request -> request.set(CreateAh.PD_HANDLE, pd)
                        .set(CreateAh.DGID, gid)
                        .set(CreateAh.IS_GLOBAL, 1)
                        .set(CreateAh.PORT_NUM, 1));
    }

    /** Returns the offset of its ring. */
    long createCq(int entries, int channel, boolean extended) {
        Consumer<Fields> filler =
                request -> request.set(ExCreateCq.CQE, entries).set(ExCreateCq.COMP_CHANNEL, channel);
        if (extended) {
            runExtended(IB_USER_VERBS_EX_CMD_CREATE_CQ, ExCreateCq.STRUCT, ExCreateCqResp.STRUCT, filler);
        } else {
            run(
                    IB_USER_VERBS_CMD_CREATE_CQ,
                    CreateCq.STRUCT,
                    request -> filler.accept(request.from(CreateCq.USER_HANDLE)));
        }
        return ringAt((extended ? ExCreateCqResp.STRUCT : CreateCqResp.STRUCT).size());
    }

    /** Returns the offset of its ring. */
    long createSrq(int pd, int entries, int sges) {
        run(
                IB_USER_VERBS_CMD_CREATE_SRQ,
                CreateSrq.STRUCT,
                request -> request.set(CreateSrq.PD_HANDLE, pd)
                        .set(CreateSrq.MAX_WR, entries)
                        .set(CreateSrq.MAX_SGE, sges));
        return ringAt(CreateSrqResp.STRUCT.size());
    }

    /** With a negative handle for the shared receive queue, it has its own. */
    Qp createQp(int type, int pd, int cq, int srq, int entries, int sges, boolean extended) {
        Consumer<Fields> filler = request -> request.set(ExCreateQp.QP_TYPE, type)
                .set(ExCreateQp.PD_HANDLE, pd)
                .set(ExCreateQp.SEND_CQ_HANDLE, cq)
                .set(ExCreateQp.RECV_CQ_HANDLE, cq)
                .set(ExCreateQp.IS_SRQ, srq < 0 ? 0 : 1)
                .set(ExCreateQp.SRQ_HANDLE, srq)
                .set(ExCreateQp.MAX_SEND_WR, entries)
                .set(ExCreateQp.MAX_RECV_WR, entries)
                .set(ExCreateQp.MAX_SEND_SGE, sges)
                .set(ExCreateQp.MAX_RECV_SGE, sges)
                .set(ExCreateQp.MAX_INLINE_DATA, 0);
        int handle = extended
                ? runExtended(IB_USER_VERBS_EX_CMD_CREATE_QP, ExCreateQp.STRUCT, ExCreateQpResp.STRUCT, filler)
                : run(
                        IB_USER_VERBS_CMD_CREATE_QP,
                        CreateQp.STRUCT,
                        request -> filler.accept(request.from(CreateQp.USER_HANDLE)));
        int driver = (extended ? ExCreateQpResp.STRUCT : CreateQpResp.STRUCT).size();
        return new Qp(
                handle,
                CreateQpResp.QPN.getInt(process.response()),
                type,
                ringAt(driver + RxeCreateQpResp.SQ_MI.offset()),
                ringAt(driver + RxeCreateQpResp.RQ_MI.offset()));
    }

    private long ringAt(int mminfo) {
        return Mminfo.OFFSET.get(process.response(), mminfo);
    }

    /** Gives the attributes that the usual way to that state needs. */
    void modify(Qp qp, IbQpState state, int peerNumber) {
        Fields attributes = new Fields(MemorySegment.ofArray(new byte[ModifyQp.STRUCT.size()]), null)
                .set(ModifyQp.QP_STATE, state.code())
                .set(ModifyQp.PORT_NUM, 1)
                .set(ModifyQp.QKEY, QKEY)
                .set(ModifyQp.QP_ACCESS_FLAGS, ALL_ACCESS)
                .set(ModifyQp.MIN_RNR_TIMER, 12)
                .set(ModifyQp.RETRY_CNT, 1)
                .set(ModifyQp.RNR_RETRY, 1)
                .set(QpDest.IS_GLOBAL, 1)
                .set(QpDest.PORT_NUM, 1);
        run(IB_USER_VERBS_CMD_MODIFY_QP, ModifyQp.STRUCT, request -> {
            request.memory().copyFrom(attributes.memory());
            request.set(ModifyQp.QP_HANDLE, qp.handle())
                    .set(ModifyQp.ATTR_MASK, maskFor(qp.type(), state))
                    .set(QpDest.DGID, gid)
                    .set(ModifyQp.DEST_QP_NUM, peerNumber)
                    .set(ModifyQp.PATH_MTU, 1)
                    .set(ModifyQp.TIMEOUT, 14)
                    .set(ModifyQp.MAX_RD_ATOMIC, 2)
                    .set(ModifyQp.MAX_DEST_RD_ATOMIC, 2);
        });
    }

    private static int maskFor(int type, IbQpState state) {
        boolean datagram = type == IBV_QPT_UD;
        boolean reliable = type == IBV_QPT_RC;
        return IbQpAttr.STATE
                | switch (state) {
                    case INIT ->
                        IbQpAttr.PKEY_INDEX | IbQpAttr.PORT | (datagram ? IbQpAttr.QKEY : IbQpAttr.ACCESS_FLAGS);
                    case RTR ->
                        (datagram ? 0 : IbQpAttr.AV | IbQpAttr.PATH_MTU | IbQpAttr.DEST_QPN | IbQpAttr.RQ_PSN)
                                | (reliable ? IbQpAttr.MAX_DEST_RD_ATOMIC | IbQpAttr.MIN_RNR_TIMER : 0);
                    case RTS ->
                        IbQpAttr.SQ_PSN
                                | (reliable
                                        ? IbQpAttr.TIMEOUT
                                                | IbQpAttr.RETRY_CNT
                                                | IbQpAttr.RNR_RETRY
                                                | IbQpAttr.MAX_QP_RD_ATOMIC
                                        : 0);
                    default -> 0;
                };
    }

    void connect(Qp qp, int peerNumber) {
        for (IbQpState state : List.of(IbQpState.INIT, IbQpState.RTR, IbQpState.RTS)) {
            modify(qp, state, peerNumber);
        }
    }

    /** The ring at that offset of the file. */
    MappedRing map(long offset) throws ErrnoException {
        return new MappedRing(file.memfd(), offset);
    }

    @Override
    public void close() {
        process.close();
    }
}
