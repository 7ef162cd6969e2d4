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
    // Each spins on a core, and may hold two buffers of the largest size.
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
        server.run(port, this::greet, idle::remove);
    }

    private void greet(ConnectionRequest caller) throws RdmaException {
        byte[] privateData = caller.privateData();
        if (Hello.isIdle(privateData)) {
            acceptIdle(caller);
            return;
        }
        try {
            Hello hello = Hello.decode(privateData);
            server.startSession(caller, _ -> respond(caller, hello));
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

    private void respond(ConnectionRequest caller, Hello hello) throws RdmaException, InterruptedException {
        Link link;
        try {
            link = new Link(device, hello.workload(), true, hello.longestRound().plus(BenchClient.PATIENCE));
        } catch (RdmaException | IllegalArgumentException beyondTheDevice) {
            server.refuse(caller, Text.describe(beyondTheDevice));
            return;
        }
        try (link) {
            link.aimAt(hello.memory());
            Responder responder = new Responder(link, hello.workload());
            caller.accept(link.queuePair(), Hello.welcome(link.buffers().offer()));
            responder.serve();
        } catch (RdmaException e) {
            if (e.failure().cause() != Cause.DISCONNECTED) {
                throw e;
            }
        }
    }
}
