package dev.verbena.testkit;

import dev.verbena.testkit.check.LeakDetector;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Connection;
import dev.verbena.verbs.ConnectionOptions;
import dev.verbena.verbs.ConnectionRequest;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.RejectedException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;

/** Runs the active and the passive side of a connect for a test that has one thread. If either fails, both are closed. */
final class PairConnector {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final byte[] NO_DATA = {};

    private interface Side<T> {
        T run(Listener listener) throws RdmaException, InterruptedException;
    }

    private PairConnector() {}

    static Endpoints connections(Host client, Host server, ConnectionOptions options)
            throws RdmaException, InterruptedException {
        Device clientDevice = client.device();
        List<Connection> ends = connect(
                server.device(),
                listener -> clientDevice.connect(listener.address(), options),
                listener -> {
                    try (ConnectionRequest request = listener.take()) {
                        return request.accept(options);
                    }
                },
                Connection::close);
        return new Endpoints(ends.getFirst(), ends.getLast());
    }

    static void queuePairs(QueuePair client, QueuePair server) throws RdmaException, InterruptedException {
        var _ = connect(
                server.domain().device(),
                listener -> {
                    client.connect(listener.address(), NO_DATA, TIMEOUT);
                    return client;
                },
                listener -> {
                    try (ConnectionRequest request = listener.take()) {
                        request.accept(server, NO_DATA);
                        return server;
                    }
                },
                QueuePair::disconnect);
    }

    /** If the active side was rejected because the passive side failed, this throws the passive side's failure. */
    private static <T> List<T> connect(Device server, Side<T> active, Side<T> passive, Consumer<T> undo)
            throws RdmaException, InterruptedException {
        Listener listener = server.listen(0);
        FutureTask<T> accepted = new FutureTask<>(() -> run(passive, listener));
        Thread.startVirtualThread(accepted);
        T connected;
        try (listener) {
            connected = run(active, listener);
        } catch (RdmaException | InterruptedException | RuntimeException e) {
            try {
                undo.accept(outcome(accepted));
            } catch (RdmaException other) {
                if (e instanceof RejectedException && other.failure().cause() != Cause.CLOSED) {
                    throw other;
                }
            }
            throw e;
        }
        try {
            return List.of(connected, outcome(accepted));
        } catch (RdmaException | InterruptedException | RuntimeException e) {
            undo.accept(connected);
            throw e;
        }
    }

    private static <T> T run(Side<T> side, Listener listener) throws RdmaException, InterruptedException {
        try {
            return LeakDetector.<T, Exception>ownedByFabric(() -> side.run(listener));
        } catch (RdmaException | InterruptedException | RuntimeException e) {
            throw e;
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }

    private static <T> T outcome(FutureTask<T> task) throws RdmaException, InterruptedException {
        try {
            return task.get();
        } catch (ExecutionException e) {
            if (e.getCause() instanceof RdmaException failure) {
                throw failure;
            }
            throw e.getCause() instanceof RuntimeException misuse ? misuse : new IllegalStateException(e);
        }
    }
}
