package dev.verbena.examples.store;

import dev.verbena.verbs.Access;
import dev.verbena.verbs.Connection;
import dev.verbena.verbs.ConnectionOptions;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.RemoteRegion;
import java.io.IOException;
import java.lang.foreign.ValueLayout;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;

/**
 * Gets from a {@link StoreServer} by RDMA Read, and puts by Send. For one thread at a time.
 *
 * <p>A key is 1 to 64 bytes of UTF-8, and a value 0 to 440. Anything else throws {@link IllegalArgumentException}.
 * After an {@link RdmaException} or an interrupt the client is closed, and a put may or may not have happened.
 */
public final class StoreClient implements AutoCloseable {
    private final Connection connection;
    private final RemoteRegion table;
    private final MemoryRegion sink;
    private final Duration timeout;

    private StoreClient(Connection connection, Duration timeout) throws RdmaException {
        this.connection = connection;
        this.timeout = timeout;
        this.table = RemoteRegion.decode(connection.privateData());
        this.sink = connection.allocate(Slot.BYTES, Access.READ_SINK);
    }

    /** Connects. The timeout bounds this and every later wait for the server. The caller still owns the device. */
    public static StoreClient connect(Device device, InetSocketAddress server, Duration timeout)
            throws RdmaException, InterruptedException {
        var connection = device.connect(server, ConnectionOptions.defaults().withTimeout(timeout));
        try {
            return new StoreClient(connection, timeout);
        } catch (RdmaException | RuntimeException e) {
            connection.close();
            throw e;
        }
    }

    /** Looks a key up in the server's memory, with no help from the server's program. */
    public Optional<String> get(String key) throws IOException, InterruptedException {
        checkLimits(new Slot(key, ""));
        for (int step = 0; step < table.length() / Slot.BYTES; step++) {
            var slot = readWhole(Slot.offset(key, step, table.length()));
            if (slot.isFree()) {
                break; // Keys are never removed, so this one cannot lie further on.
            }
            if (slot.key().equals(key)) {
                return Optional.of(slot.value());
            }
        }
        return Optional.empty();
    }

    /**
     * Stores a value, which every client can get once this returns.
     *
     * @throws IOException also if the key is new and the store is full
     */
    public void put(String key, String value) throws IOException, InterruptedException {
        var entry = new Slot(key, value);
        checkLimits(entry);
        byte[] reply;
        try {
            // Waiting for each reply is the flow control: the server never runs out of receives.
            connection.send(entry.encode());
            reply = connection.receive();
        } catch (RdmaException | InterruptedException e) {
            close(); // A late reply would be mistaken for the reply to the next put.
            throw e;
        }
        switch (reply.length == 1 ? reply[0] : Reply.MALFORMED) {
            case Reply.STORED -> {}
            case Reply.FULL -> throw new IOException("The store is full");
            default -> throw new IOException("The server did not understand the put");
        }
    }

    /** Rereads a slot until a Read does not overlap a put. */
    private Slot readWhole(long offset) throws IOException, InterruptedException {
        long start = System.nanoTime();
        do {
            try {
                connection.read(table, offset, sink, 0, Slot.BYTES);
            } catch (RdmaException | InterruptedException e) {
                close(); // The Read may still run, and write to the sink.
                throw e;
            }
            var slot = Slot.decode(sink.memory().toArray(ValueLayout.JAVA_BYTE));
            if (slot.isPresent()) {
                return slot.get();
            }
        } while (Duration.ofNanos(System.nanoTime() - start).compareTo(timeout) < 0);
        throw new IOException("The slot at offset " + offset + " stayed torn until the timeout");
    }

    private static void checkLimits(Slot entry) {
        if (!entry.isWithinLimits()) {
            throw new IllegalArgumentException("A key must be 1 to %d bytes of UTF-8, and a value at most %d"
                    .formatted(Slot.MAX_KEY_BYTES, Slot.MAX_VALUE_BYTES));
        }
    }

    @Override
    public void close() {
        connection.close();
    }
}
