package dev.verbena.cli.bench;

import dev.verbena.cli.output.Text;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.RdmaException;
import java.io.IOException;
import java.io.PrintWriter;
import java.net.InetSocketAddress;
import java.time.Duration;

/** Measures workloads against a server, each on a connection of its own. */
public final class BenchClient {
    /** How long either end waits for the other, beyond the length of a round. */
    static final Duration PEER_TIMEOUT = Duration.ofSeconds(30);

    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);

    private final Device device;
    private final InetSocketAddress server;
    private final IdleConnections idle;
    private final PrintWriter log;
    private boolean toldOfReadDepth;

    public BenchClient(Device device, InetSocketAddress server, PrintWriter log) throws RdmaException {
        this.device = device;
        this.server = server;
        this.log = log;
        idle = new IdleConnections(device);
    }

    /** Opens connections that carry nothing, and last as long as the device. */
    public void openIdle(int count) throws RdmaException, InterruptedException {
        for (int i = 0; i < count; i++) {
            idle.add().connect(server, BenchRequest.idle(), CONNECT_TIMEOUT);
        }
    }

    public BenchResult measure(Workload workload, Timing timing) throws IOException, InterruptedException {
        BenchResult result;
        try (BenchConnection connection = new BenchConnection(device, workload, false, PEER_TIMEOUT)) {
            BenchRequest request = new BenchRequest(
                    workload,
                    WorkloadRunner.longestRound(timing),
                    connection.buffers().offer());
            connection.queuePair().connect(server, request.encode(), CONNECT_TIMEOUT);
            connection.setPeerMemory(
                    BenchRequest.decodeAccept(connection.queuePair().privateData()));
            tellOfReadDepth(workload, connection.queuePair().outboundReadDepth());
            result = new WorkloadRunner(connection, workload).measure(timing);
        }
        idle.checkAllConnected();
        return result;
    }

    private void tellOfReadDepth(Workload workload, int agreed) {
        if (workload.operation() == Operation.READ && agreed < workload.depth() && !toldOfReadDepth) {
            toldOfReadDepth = true;
            log.println("The two devices allow " + Text.count(agreed, "Read")
                    + " in flight. The rest of the depth waits in the send queue.");
        }
    }

    /** As {@link #measure}, but a bandwidth row gets a latency too, from a short run of one request at a time. */
    public BenchResult measureWithLatency(Workload workload, Timing timing) throws IOException, InterruptedException {
        BenchResult result = measure(workload, timing);
        if (result.latency() != null) {
            return result;
        }
        Workload oneAtATime = Workload.latency(workload.operation(), workload.size());
        return result.withLatency(measure(oneAtATime, timing.brief()).latency());
    }
}
