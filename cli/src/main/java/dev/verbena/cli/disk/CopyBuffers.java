package dev.verbena.cli.disk;

import dev.verbena.srp.client.DiskQueue;
import dev.verbena.srp.client.RemoteDisk;
import dev.verbena.verbs.RdmaException;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.time.Duration;

/** A ring of buffers for a copy. They are used in order, and each has at most one SCSI command in flight. */
final class CopyBuffers implements AutoCloseable {
    static final int COUNT = 8;

    private static final int MAX_BYTES = 1 << 20;
    private static final Duration WAIT = Duration.ofSeconds(1);

    private final DiskQueue queue;
    private final int size;
    private final boolean[] busy = new boolean[COUNT];

    CopyBuffers(RemoteDisk disk) throws RdmaException {
        size = Math.min(MAX_BYTES, disk.maxTransferBytes()) / disk.blockSize() * disk.blockSize();
        queue = disk.openQueue(COUNT, (long) COUNT * size);
    }

    int size() {
        return size;
    }

    /** Waits for the chunk's last command, and gives its memory. */
    MemorySegment take(long number) throws IOException, InterruptedException {
        while (busy[slot(number)]) {
            queue.await(WAIT);
            while (queue.next()) {
                queue.throwIfFailed();
                busy[(int) queue.id()] = false;
            }
        }
        return queue.memory().asSlice(place(number), size);
    }

    void read(long number, long diskOffset, long length) {
        busy[slot(number)] = queue.read(slot(number), diskOffset, place(number), (int) length);
        queue.submit();
    }

    void write(long number, long diskOffset, long length) {
        busy[slot(number)] = queue.write(slot(number), diskOffset, place(number), (int) length);
        queue.submit();
    }

    void awaitAll() throws IOException, InterruptedException {
        for (int number = 0; number < COUNT; number++) {
            take(number);
        }
    }

    private static int slot(long number) {
        return (int) (number % COUNT);
    }

    private long place(long number) {
        return (long) slot(number) * size;
    }

    @Override
    public void close() {
        queue.close();
    }
}
