package dev.verbena.uverbs.fuzz;

import static dev.verbena.uverbs.abi.Verbs.IBV_QPT_RC;
import static dev.verbena.uverbs.abi.Verbs.IBV_QPT_UD;
import static dev.verbena.uverbs.fuzz.VerbsClient.IBV_QPT_UC;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.fuzzing.FuzzTarget;
import dev.verbena.fuzzing.Input;
import dev.verbena.fuzzing.WatchedMemory;
import dev.verbena.soft.ib.IbAccess;
import dev.verbena.soft.ib.IbQpState;
import dev.verbena.soft.ib.IbSendWr;
import dev.verbena.uverbs.abi.IbUserVerbs.Wc;
import dev.verbena.uverbs.abi.Member;
import dev.verbena.uverbs.abi.RdmaUserRxe.RecvWqe;
import dev.verbena.uverbs.abi.RdmaUserRxe.SendWqe;
import dev.verbena.uverbs.abi.RdmaUserRxe.Sge;
import dev.verbena.uverbs.abi.Struct;
import dev.verbena.uverbs.linux.ErrnoException;
import dev.verbena.uverbs.verbs.UverbsDevice;
import dev.verbena.verbs.Status;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** The work requests and indexes that a program leaves in its rings. */
@EnabledOnOs(OS.LINUX)
public class RingsFuzzTest extends FuzzTarget {
    private static final int DEPTH = 7;
    private static final int SGES = 2;
    private static final int REGION_BYTES = 4096;

    /** A page with no region lies on each side of both regions. */
    private static final long WRITABLE = Bystander.BUFFER;

    private static final long READ_ONLY = WRITABLE + 2 * REGION_BYTES;
    private static final long WATCHED = WRITABLE - REGION_BYTES;

    private static final List<Integer> OPCODES = List.of(
            IbSendWr.SEND,
            IbSendWr.SEND_WITH_IMM,
            IbSendWr.RDMA_WRITE,
            IbSendWr.RDMA_WRITE_WITH_IMM,
            IbSendWr.BIND_MW,
            IbSendWr.LOCAL_INV,
            IbSendWr.RDMA_READ,
            IbSendWr.ATOMIC_CMP_AND_SWP,
            IbSendWr.ATOMIC_FETCH_AND_ADD,
            IbSendWr.SEND_WITH_INV,
            IbSendWr.ATOMIC_WRITE);

    @Override
    protected List<String> goals() {
        return List.of(
                "opcode 0",
                "opcode 1",
                "opcode 2",
                "opcode 4",
                "opcode 5",
                "opcode 128",
                "LOC_PROT_ERR",
                "LOC_QP_OP_ERR",
                "REM_ACCESS_ERR",
                "WR_FLUSH_ERR");
    }

    @Override
    protected void run(Input input) throws IOException {
        try (IsolatedDevice device = new IsolatedDevice();
                UverbsDevice uverbs = new UverbsDevice(device.device, device.loop)) {
            try (Bystander bystander = new Bystander(device, uverbs);
                    Program program = new Program(device, uverbs, bystander.key, input)) {
                while (input.nextMove()) {
                    program.move();
                }
                program.finish();
                bystander.check();
            }
            assertThat(uverbs.objectsInUse()).as("the objects left").isZero();
        }
    }

    /** Two queue pairs of one process that are connected to each other. Only its writable region may change. */
    private final class Program implements AutoCloseable {
        private final IsolatedDevice device;
        private final Input input;
        private final VerbsClient client;
        private final List<VerbsClient.Qp> qps = new ArrayList<>();

        /** Each queue pair's send ring and receive ring, and then the completion queue's. */
        private final List<MappedRing> rings = new ArrayList<>();

        private final List<Integer> keys = new ArrayList<>();
        private final WatchedMemory watched;
        private final int type;
        private final int writableKey;
        private int windowKey;

        Program(IsolatedDevice device, UverbsDevice uverbs, int foreignKey, Input input) throws ErrnoException {
            this.device = device;
            this.input = input;
            client = new VerbsClient(uverbs, device.device.gid());
            client.getContext();
            int pd = client.allocPd();
            writableKey = client.regMr(pd, WRITABLE, REGION_BYTES, VerbsClient.ALL_ACCESS);
            windowKey = client.allocMw(pd, 1 + input.below(2));
            keys.addAll(List.of(
                    foreignKey, client.regMr(pd, READ_ONLY, REGION_BYTES, IbAccess.REMOTE_READ | IbAccess.MW_BIND)));
            client.createAh(pd);
            long completions = client.createCq(input.rarely() ? 1 : 31, -1, false);
            long shared = input.below(4) == 3 ? client.createSrq(pd, DEPTH, SGES) : 0;
            type = input.oneOf(List.of(IBV_QPT_RC, IBV_QPT_RC, IBV_QPT_UC, IBV_QPT_UD));
            for (int end = 0; end < 2; end++) {
                qps.add(client.createQp(type, pd, 0, shared == 0 ? -1 : 0, DEPTH, SGES, false));
                rings.add(client.map(qps.getLast().sendRing()));
                rings.add(client.map(shared == 0 ? qps.getLast().receiveRing() : shared));
            }
            rings.add(client.map(completions));
            connect(0);
            connect(1);
            MemorySegment memory = client.process.memory().asSlice(WATCHED, 5 * REGION_BYTES);
            memory.asSlice(WRITABLE - WATCHED, REGION_BYTES).fill((byte) 1);
            watched = new WatchedMemory(memory);
            watched.open("the writable region", WRITABLE - WATCHED, REGION_BYTES);
        }

        private void connect(int end) {
            client.connect(qps.get(end), qps.get(1 - end).number());
        }

        void move() {
            int end = input.below(2);
            switch (input.below(16)) {
                case 0, 1, 2, 3, 4 -> {
                    rings.get(2 * end).post(input, wqe -> fillSend(wqe, end));
                    client.file.onDoorbell(qps.get(end).handle());
                }
                case 5 -> rings.get(2 * end).post(input, wqe -> fillSend(wqe, end));
                case 6, 7, 8 ->
                    rings.get(2 * end + 1).post(input, wqe -> fillSges(wqe, RecvWqe.NUM_SGE, RecvWqe.STRUCT, 1024));
                case 9 -> input.oneOf(rings).scribble(input);
                case 10 -> changeState(end);
                default -> poll(Duration.ofMillis(input.below(256)));
            }
        }

        private void changeState(int end) {
            VerbsClient.Qp qp = qps.get(end);
            if (input.rarely()) {
                client.spoilWith(input);
                client.modify(qp, input.oneOf(List.of(IbQpState.values())), 0);
                client.spoilWith(null);
            } else {
                client.modify(qp, IbQpState.RESET, 0);
                connect(end);
            }
        }

        private void fillSend(Fields wqe, int end) {
            int opcode = OPCODES.get(input.below(type == IBV_QPT_UD ? 2 : type == IBV_QPT_UC ? 6 : OPCODES.size()));
            int flags = input.below(16) ^ IbSendWr.SIGNALED;
            wqe.set(SendWqe.OPCODE, opcode).set(SendWqe.SEND_FLAGS, flags).set(SendWqe.EX, windowKey);
            if (type == IBV_QPT_UD) {
                wqe.set(SendWqe.AH_NUM, 1)
                        .set(SendWqe.REMOTE_QKEY, VerbsClient.QKEY)
                        .set(SendWqe.REMOTE_QPN, qps.get(1 - end).number());
            } else if (opcode == IbSendWr.BIND_MW) {
                wqe.set(SendWqe.MW_ADDR, address())
                        .set(SendWqe.MW_LENGTH, input.size(REGION_BYTES))
                        .set(SendWqe.MR_LKEY, key())
                        .set(SendWqe.MW_ACCESS, input.below(64))
                        .set(SendWqe.MW_RKEY, windowKey);
                windowKey = (windowKey & ~0xFF) | input.below(256);
                wqe.set(SendWqe.MW_NEW_RKEY, windowKey);
            } else {
                boolean atomic = opcode == IbSendWr.ATOMIC_CMP_AND_SWP || opcode == IbSendWr.ATOMIC_FETCH_AND_ADD;
                wqe.set(SendWqe.REMOTE_ADDR, address())
                        .set(atomic ? SendWqe.ATOMIC_RKEY : SendWqe.RKEY, input.below(4) == 3 ? windowKey : key());
            }
            wqe.set(SendWqe.LENGTH, input.below(SGES * Sge.STRUCT.size()));
            fillSges(wqe, SendWqe.NUM_SGE, SendWqe.STRUCT, 8 + input.size(REGION_BYTES));
        }

        private void fillSges(Fields wqe, Member count, Struct header, int length) {
            int sges = 1 + input.below(SGES);
            wqe.set(count, sges);
            for (int sge = 0; sge < sges; sge++) {
                wqe.from(header.size() + (long) sge * Sge.STRUCT.size())
                        .set(Sge.ADDR, address())
                        .set(Sge.LENGTH, length)
                        .set(Sge.LKEY, key());
            }
        }

        private long address() {
            return (input.rarely() ? READ_ONLY : WRITABLE) + (input.size(REGION_BYTES) & -Long.BYTES);
        }

        private int key() {
            return input.rarely() ? input.oneOf(keys) : writableKey;
        }

        private void poll(Duration after) {
            device.runFor(after);
            for (MemorySegment wc = rings.getLast().poll();
                    wc != null;
                    wc = rings.getLast().poll()) {
                long status = Wc.STATUS.get(wc);
                reach(
                        status == 0
                                ? "opcode " + Wc.OPCODE.get(wc)
                                : Status.of(status).map(Status::name).orElse("scribbled"));
            }
            watched.check();
        }

        void finish() {
            poll(Duration.ofSeconds(1));
        }

        @Override
        public void close() {
            rings.forEach(MappedRing::close);
            client.close();
        }
    }
}
