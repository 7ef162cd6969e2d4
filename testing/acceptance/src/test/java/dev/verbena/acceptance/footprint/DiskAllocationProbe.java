package dev.verbena.acceptance.footprint;

import static dev.verbena.acceptance.contract.Fabric.PATIENCE;

import dev.verbena.acceptance.gauges.Gauges;
import dev.verbena.srp.block.BlockDevice;
import dev.verbena.srp.block.BlockOptions;
import dev.verbena.srp.client.DiskQueue;
import dev.verbena.srp.client.SrpInitiator;
import dev.verbena.srp.server.SrpTarget;
import dev.verbena.verbs.Device;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.List;

/** Reports the bytes that a disk command allocates, at the initiator and the target together. The disk is in the file that the argument names, or else in memory. */
final class DiskAllocationProbe {
    private static final int DEPTH = 16;

    private DiskAllocationProbe() {}

    static void main(String[] arguments) throws Exception {
        try (Device device = Device.at(InetAddress.getLoopbackAddress());
                BlockDevice disk = arguments.length == 0
                        ? BlockDevice.memory(1 << 20)
                        : BlockDevice.openOrCreate(Path.of(arguments[0]), 1 << 20, BlockOptions.defaults());
                SrpTarget target = new SrpTarget(List.of(disk));
                SrpInitiator initiator = SrpInitiator.connect(target.listen(device, 0))) {
            DiskQueue queue = initiator.disk(0).openQueue(DEPTH, DEPTH * 4096);
            for (String operation : List.of("read", "write")) {
                double least = Double.MAX_VALUE;
                // The first rounds are the compiler's.
                for (int round = 0; round < 20 && least >= 1; round++) {
                    long before = Gauges.THREADS.getTotalThreadAllocatedBytes();
                    run(queue, operation.equals("read"), 30_000);
                    least = Math.min(least, (Gauges.THREADS.getTotalThreadAllocatedBytes() - before) / 30_000.0);
                }
                Gauges.report(operation, least);
            }
        }
    }

    private static void run(DiskQueue queue, boolean read, int commands) throws Exception {
        for (long added = 0; added < commands || queue.outstanding() > 0; ) {
            long at = added % DEPTH * 4096;
            if (added < commands && (read ? queue.read(0, at, at, 4096) : queue.write(0, at, at, 4096))) {
                added++;
            } else {
                queue.await(PATIENCE);
                while (queue.next()) {
                    queue.throwIfFailed();
                }
            }
        }
    }
}
