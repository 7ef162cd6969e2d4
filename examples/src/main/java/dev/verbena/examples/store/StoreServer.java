package dev.verbena.examples.store;

import static java.lang.System.Logger.Level.DEBUG;
import static java.lang.System.Logger.Level.ERROR;

import dev.verbena.verbs.Access;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.ConnectionRequest;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.RdmaException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.InetSocketAddress;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;

/**
 * Keeps a hash table in memory that clients fetch with RDMA Reads, so there is no code here for a get.
 *
 * <p>The table does not grow, and keys are never removed. Whoever can connect may read and put any key, up to 256
 * clients at once.
 */
public final class StoreServer implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(StoreServer.class.getName());
    private static final int MAX_CLIENTS = 256;

    private final MemoryRegion table;
    private final Listener listener;
    private final Semaphore room = new Semaphore(MAX_CLIENTS);
    private final ExecutorService acceptor = Executors.newVirtualThreadPerTaskExecutor();

    private StoreServer(MemoryRegion table, Listener listener) {
        this.table = table;
        this.listener = listener;
    }

    /** Serves up to {@code capacity} keys at a port, or at any free one for 0. The caller still owns the device. */
    public static StoreServer start(Device device, int port, int capacity) throws RdmaException {
        if (capacity < 1) {
            throw new IllegalArgumentException("The capacity must be at least 1, but is " + capacity);
        }
        // With no REMOTE_WRITE, a client can change the table only by a put, which is checked.
        var table = device.allocate((long) capacity * Slot.BYTES, Access.REMOTE_READ);
        try {
            var free = MemorySegment.ofArray(Slot.FREE.encode());
            for (long offset = 0; offset < table.length(); offset += Slot.BYTES) {
                table.memory().asSlice(offset).copyFrom(free);
            }
            var server = new StoreServer(table, device.listen(port));
            server.acceptor.execute(server::acceptClients);
            return server;
        } catch (RdmaException | RuntimeException e) {
            table.close();
            throw e;
        }
    }

    /** Where clients connect. */
    public InetSocketAddress address() {
        return listener.address();
    }

    private void acceptClients() {
        var clients = Executors.newVirtualThreadPerTaskExecutor();
        try {
            while (true) {
                var request = listener.take();
                if (room.tryAcquire()) {
                    clients.execute(() -> serve(request));
                } else {
                    request.close(); // That rejects it.
                }
            }
        } catch (RdmaException e) {
            if (e.failure().cause() != Cause.CLOSED) {
                LOG.log(ERROR, "The store has stopped", e);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            listener.close(); // If an error ended the loop, clients must be refused and not left waiting.
            clients.shutdownNow(); // The interrupt makes each thread close its connection.
            clients.close();
        }
    }

    private void serve(ConnectionRequest request) {
        // The reply's private data tells the client where the table is.
        try (request;
                var connection = request.accept(table.remote().encode())) {
            while (true) {
                // A client that only gets never sends, so silence is no reason to drop it.
                byte[] message = connection.receive(ChronoUnit.FOREVER.getDuration());
                byte reply = Slot.decode(message)
                        .filter(Slot::isWithinLimits)
                        .map(this::put)
                        .orElse(Reply.MALFORMED);
                connection.send(new byte[] {reply});
            }
        } catch (RdmaException e) {
            LOG.log(DEBUG, "A client has gone", e); // Whatever it did, only its own connection ends.
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            room.release();
        }
    }

    // The lock serializes puts. Reads take no lock, which is why a slot has a checksum.
    private synchronized byte put(Slot entry) {
        for (int step = 0; step < table.length() / Slot.BYTES; step++) {
            var memory = table.memory().asSlice(Slot.offset(entry.key(), step, table.length()), Slot.BYTES);
            var slot = Slot.decode(memory.toArray(ValueLayout.JAVA_BYTE)).orElseThrow();
            if (slot.isFree() || slot.key().equals(entry.key())) {
                memory.copyFrom(MemorySegment.ofArray(entry.encode()));
                return Reply.STORED;
            }
        }
        return Reply.FULL;
    }

    /** Disconnects every client, and frees the table. */
    @Override
    public void close() {
        listener.close();
        acceptor.close(); // Waits for every thread, so that none touches the table once it is freed.
        table.close();
    }
}
