package dev.verbena.cli.bench;

import dev.verbena.cli.output.Text;
import dev.verbena.cli.serve.Server;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.ConnectionRequest;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.RdmaException;
import java.io.PrintWriter;

/** Serves {@link BenchClient}s. */
public final class BenchServer {
    // Each client's thread busy-polls a core, and may hold two buffers of the largest size.
    private static final int MAX_CALLERS = 8;

    private final Device device;
    private final Server server;
    private final IdleConnections idle;

    public BenchServer(Device device, PrintWriter log) throws RdmaException {
        this.device = device;
        server = new Server(device, MAX_CALLERS, log);
        idle = new IdleConnections(device);
    }

    /** Serves until this thread is interrupted. */
    public void serve(int port) throws RdmaException {
        server.run(port, this::handleRequest, idle::remove);
    }

    private void handleRequest(ConnectionRequest caller) throws RdmaException {
        byte[] privateData = caller.privateData();
        if (BenchRequest.isIdle(privateData)) {
            acceptIdle(caller);
            return;
        }
        try {
            BenchRequest request = BenchRequest.decode(privateData);
            server.startSession(caller, _ -> respond(caller, request));
        } catch (IllegalArgumentException e) {
            server.refuse(caller, Text.describe(e));
        }
    }

    private void acceptIdle(ConnectionRequest caller) throws RdmaException {
        if (!idle.makeRoom()) {
            server.refuse(caller, "It holds " + Text.count(IdleConnections.MAX, "idle connection") + ", its limit");
            return;
        }
        QueuePair queuePair = idle.add();
        try {
            caller.accept(queuePair, new byte[0]);
        } catch (RdmaException e) {
            idle.remove(queuePair);
            throw e;
        }
    }

    private void respond(ConnectionRequest caller, BenchRequest request) throws RdmaException, InterruptedException {
        BenchConnection connection;
        try {
            connection = new BenchConnection(
                    device, request.workload(), true, request.longestRound().plus(BenchClient.PEER_TIMEOUT));
        } catch (RdmaException | IllegalArgumentException beyondTheDevice) {
            server.refuse(caller, Text.describe(beyondTheDevice));
            return;
        }
        try (connection) {
            connection.setPeerMemory(request.memory());
            WorkloadResponder responder = new WorkloadResponder(connection, request.workload());
            caller.accept(
                    connection.queuePair(),
                    BenchRequest.encodeAccept(connection.buffers().offer()));
            responder.serve();
        } catch (RdmaException e) {
            if (e.failure().cause() != Cause.DISCONNECTED) {
                throw e;
            }
        }
    }
}
