package dev.verbena.uverbs.fuzz;

import static dev.verbena.uverbs.abi.Verbs.IBV_QPT_RC;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.fuzzing.WatchedMemory;
import dev.verbena.soft.ib.IbSendWr;
import dev.verbena.uverbs.abi.IbUserVerbs.Wc;
import dev.verbena.uverbs.abi.RdmaUserRxe.SendWqe;
import dev.verbena.uverbs.abi.RdmaUserRxe.Sge;
import dev.verbena.uverbs.linux.ErrnoException;
import dev.verbena.uverbs.verbs.UverbsDevice;
import java.lang.foreign.MemorySegment;
import java.time.Duration;

/** A correct process on the same device, with a queue pair that is connected to itself. Nothing may disturb it. */
final class Bystander implements AutoCloseable {
    static final long BUFFER = 0x10_0000;
    private static final int BYTES = 4096;

    private final IsolatedDevice device;
    private final VerbsClient client;
    private final VerbsClient.Qp qp;
    private final MappedRing completions;
    private final MappedRing sends;
    private final MemorySegment buffer;
    private final WatchedMemory watched;

    /** It gives every right, but only to its own domain's queue pairs. */
    final int key;

    Bystander(IsolatedDevice device, UverbsDevice uverbs) throws ErrnoException {
        this.device = device;
        client = new VerbsClient(uverbs, device.device.gid());
        client.getContext();
        int pd = client.allocPd();
        key = client.regMr(pd, BUFFER, BYTES, VerbsClient.ALL_ACCESS);
        completions = client.map(client.createCq(1, -1, false));
        qp = client.createQp(IBV_QPT_RC, pd, 0, -1, 1, 1, false);
        sends = client.map(qp.sendRing());
        client.connect(qp, qp.number());
        buffer = client.process.memory().asSlice(BUFFER, BYTES);
        buffer.set(JAVA_BYTE, 0, (byte) 0x5A);
        watched = new WatchedMemory(buffer);
    }

    /** Its memory is as it was, and a Write of its own still works. */
    void check() {
        watched.check();
        sends.post(
                null,
                wqe -> wqe.set(SendWqe.OPCODE, IbSendWr.RDMA_WRITE)
                        .set(SendWqe.SEND_FLAGS, IbSendWr.SIGNALED)
                        .set(SendWqe.REMOTE_ADDR, BUFFER + 1)
                        .set(SendWqe.RKEY, key)
                        .set(SendWqe.NUM_SGE, 1)
                        .from(SendWqe.STRUCT.size())
                        .set(Sge.ADDR, BUFFER)
                        .set(Sge.LENGTH, 1)
                        .set(Sge.LKEY, key));
        client.file.onDoorbell(qp.handle());
        device.runFor(Duration.ofSeconds(1));
        MemorySegment completion = completions.poll();
        assertThat(completion).as("the bystander's completion").isNotNull();
        assertThat(Wc.STATUS.get(completion)).isZero();
        assertThat(buffer.get(JAVA_BYTE, 1)).isEqualTo((byte) 0x5A);
    }

    @Override
    public void close() {
        sends.close();
        completions.close();
        client.close();
    }
}
