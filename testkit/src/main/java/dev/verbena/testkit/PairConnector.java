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

/** Plays both halves of a handshake for a test that has one thread. One that fails leaves nothing behind. */
final class PairConnector {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final byte[] NO_DATA = {};

    private interface Half<T> {
        T play(Listener listener) throws RdmaException, InterruptedException;
    }

    private PairConnector() {}

    static Endpoints connections(Host client, Host server, ConnectionOptions options)
            throws RdmaException, InterruptedException {
        Device caller = client.device();
        List<Connection> ends = meet(
                server.device(),
                listener -> caller.connect(listener.address(), options),
                listener -> {
                    try (ConnectionRequest request = listener.take()) {
                        return request.accept(options);
                    }
                },
                Connection::close);
        return new Endpoints(ends.getFirst(), ends.getLast());
    }

    static void queuePairs(QueuePair caller, QueuePair callee) throws RdmaException, InterruptedException {
        var _ = meet(
                callee.domain().device(),
                listener -> {
                    caller.connect(listener.address(), NO_DATA, TIMEOUT);
                    return caller;
                },
                listener -> {
                    try (ConnectionRequest request = listener.take()) {
                        request.accept(callee, NO_DATA);
                        return callee;
                    }
                },
                QueuePair::disconnect);
    }

    /** Of two failures, the one that was not a mere consequence is thrown. */
    private static <T> List<T> meet(Device server, Half<T> calling, Half<T> accepting, Consumer<T> undo)
            throws RdmaException, InterruptedException {
        Listener listener = server.listen(0);
        FutureTask<T> accepted = new FutureTask<>(() -> play(accepting, listener));
        Thread.startVirtualThread(accepted);
        T called;
        try (listener) {
            called = play(calling, listener);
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
            return List.of(called, outcome(accepted));
        } catch (RdmaException | InterruptedException | RuntimeException e) {
            undo.accept(called);
            throw e;
        }
    }

    private static <T> T play(Half<T> half, Listener listener) throws RdmaException, InterruptedException {
        try {
            return LeakDetector.<T, Exception>ownedByFabric(() -> half.play(listener));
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
