package dev.verbena.soft.roce.rc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.soft.roce.RoceRig;
import dev.verbena.soft.sim.Bottleneck;
import dev.verbena.soft.sim.DatagramNetwork;
import dev.verbena.soft.sim.Impairments;
import dev.verbena.soft.sim.Simulation;
import dev.verbena.verbs.Access;
import dev.verbena.verbs.CompletionQueue;
import dev.verbena.verbs.Completions;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.RemoteRegion;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Throughput against a path's delay, rate, queue and loss. The time is simulated, so every run gives the same figures. */
class PathThroughputTest {
    private static final int MIB = 1 << 20;
    private static final int MESSAGE = MIB / 4;
    private static final int DEPTH = 32;

    @AutoClose
    private final Simulation simulation = new Simulation(0);

    private final DatagramNetwork network = simulation.datagrams();
    private final Device near = simulation.device(1, RoceRig.ROCE);
    private final Device far = simulation.device(2, RoceRig.ROCE);
    private final CompletionQueue queue = near.createCompletionQueue(1024);
    private final CompletionQueue farQueue = far.createCompletionQueue(4096);
    private final MemoryRegion local = near.allocate(MESSAGE, Access.READ_SINK);
    private final MemoryRegion target = far.allocate(MESSAGE, Access.values());
    private final List<QueuePair> requesters = new ArrayList<>();
    private final List<QueuePair> responders = new ArrayList<>();
    private Opcode opcode;
    private Duration roundTrip;
    private Bottleneck forward;

    /** What was measured: the rate in MiB/s, and the share of the packets that were dropped or sent in vain. */
    private record Result(double rate, double waste) {}

    PathThroughputTest() throws RdmaException {}

    private void path(int roundTripMicros, int mibASecond, int queueKib, double loss) {
        roundTrip = Duration.ofNanos(1000L * roundTripMicros);
        network.setImpairments(new Impairments(loss, 0, 0, 0, roundTrip.dividedBy(2)));
        forward = new Bottleneck((double) mibASecond * MIB, queueKib * 1024L);
        network.setBottleneck(Simulation.host(2), forward);
        network.setBottleneck(Simulation.host(1), new Bottleneck((double) mibASecond * MIB, queueKib * 1024L));
    }

    private void start(Opcode opcode, int mtu, int connections) throws RdmaException {
        this.opcode = opcode;
        for (int id = 0; id < connections; id++) {
            requesters.add(near.domain().createQueuePair(queue));
            responders.add(far.domain().createQueuePair(farQueue));
            RoceRig.join(
                    requesters.get(id), far.portAddress(), responders.get(id).number(), 0, mtu);
            RoceRig.join(
                    responders.get(id), near.portAddress(), requesters.get(id).number(), 0, mtu);
            for (int count = 0; count < DEPTH; count++) {
                post(id);
            }
        }
    }

    private void post(int id) {
        QueuePair requester = requesters.get(id);
        RemoteRegion remote = target.remote();
        assertThat(
                        switch (opcode) {
                            case READ -> requester.postRead(id, local, 0, MESSAGE, remote.address(), remote.key());
                            case WRITE -> requester.postWrite(id, local, 0, MESSAGE, remote.address(), remote.key());
                            default ->
                                responders.get(id).postReceive(id, target, 0, MESSAGE)
                                        && requester.postSend(id, local, 0, MESSAGE);
                        })
                .isTrue();
    }

    private long counted(String name) {
        return near.counters().get(name) + far.counters().get(name);
    }

    private Result run(int roundTrips) throws Exception {
        Duration start = simulation.elapsed();
        long bytes = -counted("bytes_received");
        long sent = -counted("frames_sent");
        long used = -framesUsed();
        Completions done = new Completions(DEPTH);
        while (simulation.elapsed().minus(start).compareTo(roundTrip.multipliedBy(roundTrips)) < 0) {
            queue.await(done, roundTrip);
            while (done.next()) {
                assertThat(done.succeeded()).isTrue();
                post((int) done.id());
            }
            if (opcode == Opcode.SEND) {
                farQueue.poll(done);
            }
        }
        bytes += counted("bytes_received");
        sent += counted("frames_sent");
        used += framesUsed();
        return new Result(1e9 * bytes / MIB / simulation.elapsed().minus(start).toNanos(), 1 - (double) used / sent);
    }

    private long framesUsed() {
        return counted("frames_received") - counted("out_of_sequence") - counted("duplicates");
    }

    @ParameterizedTest
    @CsvSource({
        "WRITE, 1024,  1,  10000,   50",
        "SEND,  4096,  1,  10000,  100",
        "READ,  1024,  1,  10000,   50",
        "READ,  4096,  1,  10000,  200",
        "WRITE, 4096,  1, 100000,   20",
        "WRITE, 4096,  1,    500, 1200",
        "WRITE, 4096, 16,  10000,  100",
        "READ,  4096, 16,  10000,  100"
    })
    void aLongPathIsFilledWithin30RoundTripsAndNothingIsLost(
            Opcode opcode, int mtu, int connections, int micros, int rate) throws Exception {
        path(micros, rate, 8192, 0);
        start(opcode, mtu, connections);
        run(30);

        assertThat(run(15).rate).isGreaterThan(0.9 * rate);
        assertThat(counted("out_of_sequence")).isZero();
    }

    @Test
    void aDeepQueueIsNotFilledAlsoOverManyRoundTrips() throws Exception {
        path(10_000, 20, 65_536, 0);
        start(Opcode.WRITE, 4096, 1);

        assertThat(run(900).rate).isGreaterThan(19);
        assertThat(forward.queued(simulation.elapsed().toNanos())).isLessThan(MIB / 4);
    }

    @ParameterizedTest
    @CsvSource({"WRITE, 1, 128, 45", "WRITE, 1, 256, 60", "READ, 1, 256, 50", "WRITE, 8, 256, 50"})
    void aQueueFarSmallerThanTheWindowCostsLittle(Opcode opcode, int connections, int queueKib, int least)
            throws Exception {
        path(10_000, 100, queueKib, 0);
        start(opcode, 4096, connections);
        run(30);

        Result result = run(100);
        assertThat(result.rate).isGreaterThan(least);
        assertThat(result.waste).isLessThan(0.15);
    }

    @Test
    void theWindowFollowsARouteThatGetsLonger() throws Exception {
        path(1000, 50, 8192, 0);
        start(Opcode.WRITE, 4096, 1);
        run(30);
        path(10_000, 50, 8192, 0);
        run(60);

        assertThat(run(10).rate).isGreaterThan(45);
    }

    @ParameterizedTest
    @CsvSource({"WRITE, 1024", "WRITE, 4096", "READ, 1024", "READ, 4096"})
    void aShortPathUsesLargeSocketBuffers(Opcode opcode, int mtu) throws Exception {
        network.setReceiveBuffer(Simulation.host(1), 4 * MIB);
        network.setReceiveBuffer(Simulation.host(2), 4 * MIB);
        path(80, 5000, 8192, 0);
        start(opcode, mtu, 1);
        run(20);

        assertThat(run(20).rate).isGreaterThan(4000);
        assertThat(counted("frames_sent") * (double) mtu / counted("bytes_received"))
                .isLessThan(1.15);
    }

    @Test
    void aPeerWithASmallerBufferThanOursIsSeldomOverrun() throws Exception {
        network.setReceiveBuffer(Simulation.host(1), 4 * MIB);
        // The queue stands for a stock socket buffer, and the rate for the thread that empties it.
        path(20, 1000, 200, 0);
        start(Opcode.WRITE, 4096, 1);
        run(200);

        Result result = run(2000);
        assertThat(result.rate).isGreaterThan(850);
        assertThat(result.waste).isLessThan(0.1);
    }

    @ParameterizedTest
    @CsvSource({"WRITE, 0.01, 600", "READ, 0.01, 500", "WRITE, 0.001, 800"})
    void aShortPathKeepsMoreThanHalfItsRateUnderLoss(Opcode opcode, double loss, int least) throws Exception {
        network.setReceiveBuffer(Simulation.host(1), 4 * MIB);
        network.setReceiveBuffer(Simulation.host(2), 4 * MIB);
        path(20, 1000, 4096, loss);
        start(opcode, 4096, 1);

        assertThat(run(4000).rate).isGreaterThan(least);
    }
}
