package dev.verbena.acceptance.footprint;

import static dev.verbena.acceptance.contract.Fabric.PATIENCE;

import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Connection;
import dev.verbena.verbs.ConnectionOptions;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.RdmaException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Two software devices, for the probes. */
final class Loopback implements AutoCloseable {
    static final DeviceOptions IWARP = DeviceOptions.defaults().withProvider("iwarp");

    final Device client;
    final Device server;
    final Listener listener;

    // Lives as long as the devices, so that connecting starts no thread.
    private final ExecutorService acceptor = Executors.newSingleThreadExecutor();

    record Ends<T>(T client, T server) {}

    Loopback(DeviceOptions options) throws RdmaException {
        InetSocketAddress here = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        client = Device.toward(here, options);
        server = Device.toward(here, options);
        listener = server.listen(0);
    }

    Ends<Connection> connect() throws Exception {
        return connect(ConnectionOptions.defaults());
    }

    Ends<Connection> connect(ConnectionOptions accepting) throws Exception {
        var accepted = acceptor.submit(() -> listener.take(PATIENCE).accept(accepting));
        return new Ends<>(client.connect(listener.address()), accepted.get());
    }

    void connect(QueuePair caller, QueuePair callee) throws Exception {
        caller.beginConnect(listener.address(), new byte[0], PATIENCE);
        listener.take(PATIENCE).accept(callee, new byte[0]);
        caller.finishConnect();
    }

    /** Fails to connect, since the listener says no. */
    void beRejected() throws Exception {
        var rejected = acceptor.submit(() -> {
            listener.take(PATIENCE).close();
            return null;
        });
        failToConnect(listener.address(), PATIENCE, Cause.CONNECTION_REJECTED);
        rejected.get();
    }

    void failToConnect(InetSocketAddress peer, Duration timeout, Cause expected) throws Exception {
        try (Connection connection =
                client.connect(peer, ConnectionOptions.defaults().withTimeout(timeout))) {
            throw new AssertionError("Expected " + expected + ", but got a " + connection);
        } catch (RdmaException e) {
            if (e.failure().cause() != expected) {
                throw e;
            }
        }
    }

    @Override
    public void close() {
        client.close();
        server.close();
        acceptor.close();
    }
}
