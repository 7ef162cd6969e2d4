package dev.verbena.acceptance.footprint;

import static dev.verbena.acceptance.contract.Fabric.PATIENCE;
import static dev.verbena.verbs.Access.READ_SINK;
import static dev.verbena.verbs.Access.REMOTE_READ;
import static dev.verbena.verbs.Access.REMOTE_WRITE;

import dev.verbena.acceptance.contract.End;
import dev.verbena.acceptance.gauges.Gauges;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.Completions;
import dev.verbena.verbs.Connection;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.RemoteRegion;
import dev.verbena.verbs.SendBatch;
import dev.verbena.verbs.Transport;

/**
 * Reports the bytes that all threads allocate for each operation. The arguments are the provider, whether iWARP has
 * CRCs, and the size of an operation if it is not 64 bytes.
 */
final class AllocationProbe {
    private static final int SMALL = 64;
    private static final int DEPTH = 16;
    private static final int MOST_ROUNDS = 12;

    private interface Step {
        void run() throws Exception;
    }

    private final int size;
    private final int operationsARound;

    private AllocationProbe(int size) {
        this.size = size;
        operationsARound = size == SMALL ? 8000 : 1600;
    }

    static void main(String[] arguments) throws Exception {
        int size = arguments.length > 2 ? Integer.parseInt(arguments[2]) : SMALL;
        AllocationProbe probe = new AllocationProbe(size);
        try (Loopback loopback = new Loopback(
                DeviceOptions.defaults().withProvider(arguments[0]).withCrc(Boolean.parseBoolean(arguments[1])))) {
            MemoryRegion local = loopback.client.allocate(size, READ_SINK);
            MemoryRegion far = loopback.server.allocate(size, REMOTE_READ, REMOTE_WRITE);
            probe.measureVerbs(loopback, local, far);
            // On RoCE each blocking call waits for another thread, which a busy machine makes far too slow to repeat.
            if (loopback.client.info().transport() == Transport.IWARP && size == SMALL) {
                probe.measureBlockingCalls(loopback.connect(), local, far);
            }
        }
    }

    private void measureVerbs(Loopback loopback, MemoryRegion local, MemoryRegion far) throws Exception {
        End client = End.on(loopback.client);
        End server = End.on(loopback.server);
        loopback.connect(client.queuePair(), server.queuePair());
        RemoteRegion remote = far.remote();
        SendBatch batch = client.queuePair().sendBatch(DEPTH);
        Completions cursor = new Completions(DEPTH);

        measure("send", DEPTH, () -> {
            for (int id = 0; id < DEPTH; id++) {
                check(server.queuePair().postReceive(id, far, 0, size));
                batch.send(id).from(local, 0, size);
            }
            check(batch.post());
            drain(client.sends(), server, cursor);
            drain(server.receives(), server, cursor);
        });
        measure("write", DEPTH, () -> {
            for (int id = 0; id < DEPTH; id++) {
                check(client.queuePair().postWrite(id, local, 0, size, remote.address(), remote.key()));
            }
            drain(client.sends(), server, cursor);
        });
        measure("read", DEPTH, () -> {
            for (int id = 0; id < DEPTH; id++) {
                batch.read(id, remote.address(), remote.key()).into(local, 0, size);
            }
            check(batch.post());
            drain(client.sends(), server, cursor);
        });
    }

    private void measureBlockingCalls(Loopback.Ends<Connection> ends, MemoryRegion local, MemoryRegion far)
            throws Exception {
        RemoteRegion remote = far.remote();
        measure("blocking send", 1, () -> {
            ends.client().send(local, 0, size);
            check(ends.server().receive(far.memory(), PATIENCE) == size);
        });
        measure("blocking write", 1, () -> ends.client().write(local, remote));
        measure("blocking read", 1, () -> ends.client().read(remote, local));
    }

    /** The state is steady once the compiler has caught up, which takes more rounds on a busy machine. */
    private void measure(String name, int operationsAStep, Step step) throws Exception {
        double bytes = Double.MAX_VALUE;
        for (int round = 0; round < MOST_ROUNDS && bytes >= 1; round++) {
            long before = Gauges.THREADS.getTotalThreadAllocatedBytes();
            for (int done = 0; done < operationsARound; done += operationsAStep) {
                step.run();
            }
            bytes = (Gauges.THREADS.getTotalThreadAllocatedBytes() - before) / (double) operationsARound;
        }
        Gauges.report(name, bytes);
    }

    /** A RoCE request completes only once the server has answered, so this thread does the server's work too. */
    private static void drain(CompletionQueue queue, End server, Completions cursor) throws Exception {
        boolean roce = queue.device().info().transport() == Transport.ROCE;
        for (int left = DEPTH; left > 0; ) {
            if (roce) {
                check(server.sends().poll(cursor) == 0);
                queue.poll(cursor);
            } else {
                check(queue.await(cursor, PATIENCE) > 0);
            }
            for (; cursor.next(); left--) {
                cursor.throwIfFailed();
            }
        }
    }

    /** Unlike an assertion library, this allocates nothing. */
    private static void check(boolean condition) {
        if (!condition) {
            throw new AssertionError("An operation did not go through");
        }
    }
}
