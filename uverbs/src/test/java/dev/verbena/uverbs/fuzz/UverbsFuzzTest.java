package dev.verbena.uverbs.fuzz;

import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_CREATE_COMP_CHANNEL;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_CREATE_XSRQ;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_DEALLOC_MW;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_DEALLOC_PD;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_DEREG_MR;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_DESTROY_AH;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_DESTROY_CQ;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_DESTROY_QP;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_DESTROY_SRQ;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_MODIFY_SRQ;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_POST_SEND;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_QUERY_DEVICE;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_QUERY_PORT;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_QUERY_QP;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_QUERY_SRQ;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_REQ_NOTIFY_CQ;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_CMD_RESIZE_CQ;
import static dev.verbena.uverbs.abi.IbUserVerbs.IB_USER_VERBS_EX_CMD_QUERY_DEVICE;
import static dev.verbena.uverbs.abi.Verbs.IBV_QPT_RC;
import static dev.verbena.uverbs.abi.Verbs.IBV_QPT_UD;
import static dev.verbena.uverbs.fuzz.VerbsClient.IBV_QPT_UC;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.fuzzing.FuzzTarget;
import dev.verbena.fuzzing.Input;
import dev.verbena.soft.ib.IbQpState;
import dev.verbena.uverbs.abi.IbUserVerbs.CreateCompChannel;
import dev.verbena.uverbs.abi.IbUserVerbs.CreateXsrq;
import dev.verbena.uverbs.abi.IbUserVerbs.DeallocMw;
import dev.verbena.uverbs.abi.IbUserVerbs.DeallocPd;
import dev.verbena.uverbs.abi.IbUserVerbs.DeregMr;
import dev.verbena.uverbs.abi.IbUserVerbs.DestroyAh;
import dev.verbena.uverbs.abi.IbUserVerbs.DestroyCq;
import dev.verbena.uverbs.abi.IbUserVerbs.DestroyQp;
import dev.verbena.uverbs.abi.IbUserVerbs.DestroySrq;
import dev.verbena.uverbs.abi.IbUserVerbs.ExQueryDevice;
import dev.verbena.uverbs.abi.IbUserVerbs.ExQueryDeviceResp;
import dev.verbena.uverbs.abi.IbUserVerbs.ModifySrq;
import dev.verbena.uverbs.abi.IbUserVerbs.PostSend;
import dev.verbena.uverbs.abi.IbUserVerbs.QueryDevice;
import dev.verbena.uverbs.abi.IbUserVerbs.QueryPort;
import dev.verbena.uverbs.abi.IbUserVerbs.QueryQp;
import dev.verbena.uverbs.abi.IbUserVerbs.QuerySrq;
import dev.verbena.uverbs.abi.IbUserVerbs.ReqNotifyCq;
import dev.verbena.uverbs.abi.IbUserVerbs.ResizeCq;
import dev.verbena.uverbs.abi.Member;
import dev.verbena.uverbs.abi.RdmaUserRxe.RxeModifySrqCmd;
import dev.verbena.uverbs.abi.Struct;
import dev.verbena.uverbs.verbs.CommandReporter;
import dev.verbena.uverbs.verbs.UverbsDevice;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** The commands that a program writes to uverbs0. */
@EnabledOnOs(OS.LINUX)
public class UverbsFuzzTest extends FuzzTarget {
    private interface Move {
        void play(VerbsClient client, Input input, List<VerbsClient.Qp> qps);
    }

    private static final List<Integer> TYPES = List.of(IBV_QPT_RC, IBV_QPT_UC, IBV_QPT_UD);
    private static final SequencedMap<String, Move> MOVES = new LinkedHashMap<>();

    static {
        MOVES.put("query device", (client, input, _) -> {
            if (input.flip()) {
                client.runExtended(
                        IB_USER_VERBS_EX_CMD_QUERY_DEVICE, ExQueryDevice.STRUCT, ExQueryDeviceResp.STRUCT, _ -> {});
            } else {
                client.run(IB_USER_VERBS_CMD_QUERY_DEVICE, QueryDevice.STRUCT, _ -> {});
            }
        });
        MOVES.put(
                "query port",
                (client, _, _) -> client.run(
                        IB_USER_VERBS_CMD_QUERY_PORT, QueryPort.STRUCT, request -> request.set(QueryPort.PORT_NUM, 1)));
        MOVES.put("alloc pd", (client, _, _) -> client.allocPd());
        MOVES.put(
                "reg mr",
                (client, input, _) ->
                        client.regMr(handle(input), Bystander.BUFFER, input.size(1 << 20), input.below(64)));
        MOVES.put("alloc mw", (client, input, _) -> client.allocMw(handle(input), 1 + input.below(2)));
        MOVES.put("create ah", (client, input, _) -> client.createAh(handle(input)));
        MOVES.put(
                "create channel",
                (client, _, _) -> client.run(IB_USER_VERBS_CMD_CREATE_COMP_CHANNEL, CreateCompChannel.STRUCT, _ -> {}));
        MOVES.put(
                "create cq",
                (client, input, _) -> client.createCq(input.size(1 << 20), input.below(4) - 1, input.flip()));
        MOVES.put(
                "resize cq",
                (client, input, _) -> client.run(
                        IB_USER_VERBS_CMD_RESIZE_CQ,
                        ResizeCq.STRUCT,
                        request ->
                                request.set(ResizeCq.CQ_HANDLE, handle(input)).set(ResizeCq.CQE, input.size(1 << 20))));
        MOVES.put(
                "create srq",
                (client, input, _) -> client.createSrq(handle(input), input.size(1 << 16), input.below(40)));
        MOVES.put(
                "create xsrq",
                (client, input, _) -> client.run(
                        IB_USER_VERBS_CMD_CREATE_XSRQ,
                        CreateXsrq.STRUCT,
                        request -> request.set(CreateXsrq.SRQ_TYPE, 0)
                                .set(CreateXsrq.PD_HANDLE, handle(input))
                                .set(CreateXsrq.MAX_WR, 8)
                                .set(CreateXsrq.MAX_SGE, 1)));
        MOVES.put("modify srq", UverbsFuzzTest::modifySrq);
        MOVES.put("create qp", UverbsFuzzTest::createQp);
        MOVES.put(
                "modify qp",
                (client, input, qps) -> client.modify(
                        input.oneOf(qps),
                        input.oneOf(List.of(IbQpState.values())),
                        input.oneOf(qps).number()));
        MOVES.put(
                "connect",
                (client, input, qps) ->
                        client.connect(input.oneOf(qps), input.oneOf(qps).number()));
        MOVES.put("doorbell", (client, input, _) -> client.file.onDoorbell(input.nearInt(handle(input))));
        onHandle("notify cq", IB_USER_VERBS_CMD_REQ_NOTIFY_CQ, ReqNotifyCq.STRUCT, ReqNotifyCq.CQ_HANDLE);
        onHandle("query qp", IB_USER_VERBS_CMD_QUERY_QP, QueryQp.STRUCT, QueryQp.QP_HANDLE);
        onHandle("query srq", IB_USER_VERBS_CMD_QUERY_SRQ, QuerySrq.STRUCT, QuerySrq.SRQ_HANDLE);
        onHandle("post send", IB_USER_VERBS_CMD_POST_SEND, PostSend.STRUCT, PostSend.QP_HANDLE);
        onHandle("dealloc pd", IB_USER_VERBS_CMD_DEALLOC_PD, DeallocPd.STRUCT, DeallocPd.PD_HANDLE);
        onHandle("dereg mr", IB_USER_VERBS_CMD_DEREG_MR, DeregMr.STRUCT, DeregMr.MR_HANDLE);
        onHandle("dealloc mw", IB_USER_VERBS_CMD_DEALLOC_MW, DeallocMw.STRUCT, DeallocMw.MW_HANDLE);
        onHandle("destroy ah", IB_USER_VERBS_CMD_DESTROY_AH, DestroyAh.STRUCT, DestroyAh.AH_HANDLE);
        onHandle("destroy cq", IB_USER_VERBS_CMD_DESTROY_CQ, DestroyCq.STRUCT, DestroyCq.CQ_HANDLE);
        onHandle("destroy srq", IB_USER_VERBS_CMD_DESTROY_SRQ, DestroySrq.STRUCT, DestroySrq.SRQ_HANDLE);
        onHandle("destroy qp", IB_USER_VERBS_CMD_DESTROY_QP, DestroyQp.STRUCT, DestroyQp.QP_HANDLE);
        MOVES.put("any bytes", (client, input, _) -> {
            byte[] body = input.bytes(4 * input.below(32));
            client.run(input.below(64), body.length, request -> request.memory().copyFrom(MemorySegment.ofArray(body)));
        });
    }

    private static void onHandle(String name, int number, Struct struct, Member handle) {
        MOVES.put(
                name, (client, input, _) -> client.run(number, struct, request -> request.set(handle, handle(input))));
    }

    /** Handles count from 0, so these mostly exist. */
    private static int handle(Input input) {
        return input.below(8) / 3;
    }

    private static void createQp(VerbsClient client, Input input, List<VerbsClient.Qp> qps) {
        VerbsClient.Qp qp = client.createQp(
                input.oneOf(TYPES),
                handle(input),
                handle(input),
                input.below(2) - 1,
                input.size(1 << 16),
                input.below(40),
                input.flip());
        if (client.succeeded()) {
            qps.add(qp);
        }
    }

    private static void modifySrq(VerbsClient client, Input input, List<VerbsClient.Qp> qps) {
        int bytes = ModifySrq.STRUCT.size();
        client.run(
                IB_USER_VERBS_CMD_MODIFY_SRQ,
                bytes + RxeModifySrqCmd.STRUCT.size(),
                request -> request.set(ModifySrq.SRQ_HANDLE, handle(input))
                        .set(ModifySrq.ATTR_MASK, input.below(4))
                        .set(ModifySrq.MAX_WR, input.size(1 << 16))
                        .set(ModifySrq.SRQ_LIMIT, input.below(16))
                        .from(bytes)
                        .set(RxeModifySrqCmd.MMAP_INFO_ADDR, FakeProcess.RESPONSE));
    }

    @Override
    protected List<String> goals() {
        return List.of(
                "reg mr", "create qp", "connect", "post send", "resize cq", "modify srq", "destroy qp", "refused");
    }

    @Override
    protected void run(Input input) throws IOException {
        try (IsolatedDevice device = new IsolatedDevice();
                UverbsDevice uverbs = new UverbsDevice(device.device, device.loop)) {
            uverbs.setReporter(new CommandReporter(device.log, true));
            try (Bystander bystander = new Bystander(device, uverbs);
                    VerbsClient client = new VerbsClient(uverbs, device.device.gid())) {
                play(client, input);
                bystander.check();
            }
            device.runFor(Duration.ofSeconds(1));
            assertThat(uverbs.objectsInUse()).as("the objects left").isZero();
        }
    }

    private void play(VerbsClient client, Input input) {
        List<VerbsClient.Qp> qps = new ArrayList<>();
        if (input.rarely()) {
            qps.add(new VerbsClient.Qp(0, 0, IBV_QPT_RC, 0, 0));
            client.spoilWith(input);
            client.getContext();
        } else {
            client.getContext();
            int pd = client.allocPd();
            client.createCq(8, -1, false);
            client.createSrq(pd, 8, 1);
            qps.add(client.createQp(input.oneOf(TYPES), pd, 0, -1, 8, 1, false));
            client.spoilWith(input);
        }
        List<String> names = List.copyOf(MOVES.keySet());
        while (input.nextMove()) {
            String name = input.oneOf(names);
            requireNonNull(MOVES.get(name)).play(client, input, qps);
            reach(client.succeeded() ? name : "refused");
        }
    }
}
