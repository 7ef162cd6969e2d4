package dev.verbena.cli.serve;

import dev.verbena.cli.output.Text;
import dev.verbena.verbs.AsyncEvent;
import dev.verbena.verbs.ConnectionRequest;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.Limit;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.support.Addresses;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadFactory;
import java.util.function.Consumer;

/**
 * The accept loop of the ping and bench servers. It gives each client a thread, up to a limit. One client's failure is
 * logged, and does not stop the server.
 */
public final class Server {
    /** Starts the line that tells scripts that the server is ready. */
    public static final String READY = "listening on ";

    private static final Duration EVENT_WAIT = Duration.ofHours(1);

    /** Handles one connection request. */
    public interface Handler {
        void handle(ConnectionRequest caller) throws IOException, InterruptedException;
    }

    private final Device device;
    private final int maxCallers;
    private final PrintWriter log;
    private final ThreadFactory sessionThreads;
    private final Set<Thread> sessions = ConcurrentHashMap.newKeySet();
    private volatile boolean stopping;

    public Server(Device device, int maxCallers, PrintWriter log) {
        this(
                device,
                maxCallers,
                log,
                Thread.ofPlatform().name("verbena-caller").daemon().factory());
    }

    Server(Device device, int maxCallers, PrintWriter log, ThreadFactory sessionThreads) {
        this.sessionThreads = sessionThreads;
        this.device = device;
        this.maxCallers = maxCallers;
        this.log = log;
    }

    /**
     * Serves until this thread is interrupted.
     *
     * @param requestHandler gets each connection request on this thread, so it must not block: see {@link #startSession}
     * @param onDisconnect is given each queue pair whose connection ends, on another thread
     */
    public void run(int port, Handler requestHandler, Consumer<QueuePair> onDisconnect) throws RdmaException {
        Thread watcher = Thread.ofPlatform().name("verbena-events").daemon().start(() -> watchEvents(onDisconnect));
        try (Listener listener = device.listen(port)) {
            log.println(READY + Addresses.format(listener.address()));
            while (true) {
                handleRequest(listener.take(), requestHandler);
            }
        } catch (InterruptedException stopped) {
            // An interrupt is how a server is meant to end.
        } finally {
            stopping = true;
            watcher.interrupt();
            sessions.forEach(Thread::interrupt);
            sessions.forEach(Server::awaitEnd);
        }
    }

    private void handleRequest(ConnectionRequest caller, Handler requestHandler) throws InterruptedException {
        try {
            requestHandler.handle(caller);
        } catch (IOException | RuntimeException | Error e) {
            log(caller, Text.report(e));
            caller.close();
        }
    }

    /** Starts a thread for the client, or rejects it if there are too many clients or no thread can start. */
    public void startSession(ConnectionRequest caller, Handler session) {
        if (sessions.size() >= maxCallers) {
            refuse(caller, "It is busy with " + Text.count(maxCallers, "caller") + ", its limit");
            return;
        }
        Thread thread = sessionThreads.newThread(() -> {
            try (caller) {
                handleRequest(caller, session);
            } catch (InterruptedException stopped) {
                log(caller, "Cut off, since the server is stopping");
            } finally {
                sessions.remove(Thread.currentThread());
            }
        });
        sessions.add(thread);
        try {
            thread.start();
        } catch (OutOfMemoryError atLimit) {
            sessions.remove(thread);
            refuse(caller, "It cannot start another thread: " + atLimit.getMessage());
        }
    }

    /** Rejects a connection request, with as much of the reason as fits in the private data. */
    public void refuse(ConnectionRequest caller, String reason) {
        log(caller, "Refused: " + reason);
        byte[] text = reason.getBytes(StandardCharsets.US_ASCII);
        int room = (int) device.info().limit(Limit.REJECT_DATA_BYTES);
        caller.reject(Arrays.copyOf(text, Math.min(text.length, room)));
    }

    public void log(ConnectionRequest caller, String message) {
        log.println(Addresses.format(caller.remoteAddress()) + ": " + message);
    }

    /** An unexpected failure is left uncaught, which stops the command: idle connections would never be freed. */
    private void watchEvents(Consumer<QueuePair> onDisconnect) {
        try {
            while (true) {
                device.pollEvent(EVENT_WAIT).ifPresent(event -> {
                    if (event.listener().isPresent()) {
                        event.failure().ifPresent(log::println);
                    } else if (event.kind() == AsyncEvent.Kind.DISCONNECTED) {
                        event.queuePair().ifPresent(onDisconnect);
                    }
                });
            }
        } catch (RdmaException | InterruptedException stopped) {
            // Either means that the server has stopped.
        } catch (IllegalStateException e) {
            // A server that stops closes its device, which may happen before this thread sees its interrupt.
            if (!stopping) {
                throw e;
            }
        }
    }

    private static void awaitEnd(Thread session) {
        try {
            // A session that takes longer ends when the device is closed.
            var _ = session.join(Duration.ofSeconds(1));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
