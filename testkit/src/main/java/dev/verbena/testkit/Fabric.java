package dev.verbena.testkit;

import static java.util.Objects.requireNonNull;

import dev.verbena.testkit.check.FailureLog;
import dev.verbena.testkit.network.MemoryNetwork;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Connection;
import dev.verbena.verbs.ConnectionOptions;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.Transport;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/**
 * Hosts on a network in memory, whose devices run the real iWARP or RoCE code. It uses no port, and any number of fabrics
 * may be open at once. Safe from any thread. {@link RdmaTest} gives a JUnit test one; without JUnit:
 *
 * {@snippet :
 * try (Fabric fabric = Fabric.open(Transport.ROCE)) {
 *     Endpoints pair = fabric.connect();
 *     pair.client().send(new byte[] {42});
 *     assert pair.server().receive()[0] == 42;
 * }
 * }
 *
 * <p>Code under test may also open devices itself: {@link Device#at} a host's address, or {@link Device#toward} one,
 * gives a device on the fabric whichever provider is named.
 */
public final class Fabric implements AutoCloseable {
    /** A test that is run many times. */
    @FunctionalInterface
    public interface Body {
        void run(Fabric fabric) throws Exception;
    }

    final MemoryNetwork network = new MemoryNetwork();
    final FailureLog findings = new FailureLog();
    private final FabricOptions options;
    private final SplittableRandom random;
    private final List<Host> hosts = new CopyOnWriteArrayList<>();
    private final Map<Integer, Consumer<Host>> whenAdded = new ConcurrentHashMap<>();
    private final Host client;
    private final Host server;
    private final AtomicBoolean closed = new AtomicBoolean();

    private Fabric(FabricOptions options) {
        this.options = options;
        random = new SplittableRandom(options.seed());
        client = addHost("client");
        server = addHost("server");
    }

    /** Opens a fabric with {@link FabricOptions#of the defaults}. */
    public static Fabric open(Transport transport) {
        return open(FabricOptions.of(transport));
    }

    public static Fabric open(FabricOptions options) {
        return new Fabric(options);
    }

    /**
     * Runs the body once with no fault, and then, on a new fabric each time, once for every {@link Step} that it took, with
     * that step failing. Once it has, the body may end with an {@link IOException}, or with anything that one caused.
     * Whatever else it throws fails the test, as does anything that {@link #close} finds.
     *
     * <p>Of one kind of step on one host, the first 32 are tried. Each end of a {@link Connection} takes steps of its own,
     * for its queues and buffers. Closing a device closes all that was made from it, and so hides a leak: give the code
     * {@link Host#device}, which stays open.
     *
     * @return the steps that were failed, such as {@code REGISTER_MEMORY 2 on client}
     * @throws AssertionError that names the step
     */
    public static List<String> failAtEachStep(FabricOptions options, Body body) throws InterruptedException {
        return StepFailureRunner.run(options, body);
    }

    public FabricOptions options() {
        return options;
    }

    /** The first host. A device that is opened toward any other is opened here. */
    public Host client() {
        return client;
    }

    /** The second host. */
    public Host server() {
        return server;
    }

    /** Adds a host, up to 254 in all. */
    public Host addHost(String name) {
        synchronized (hosts) {
            hosts.add(new Host(this, requireNonNull(name, "name"), random.split()));
            whenAdded.getOrDefault(hosts.size() - 1, _ -> {}).accept(hosts.getLast());
            return hosts.getLast();
        }
    }

    /** Does something to the host with this index, now or when it is added. */
    void onHost(int index, Consumer<Host> action) {
        if (index < hosts.size()) {
            action.accept(hosts.get(index));
        } else {
            whenAdded.put(index, action);
        }
    }

    /** Gives every device one turn to process what has been sent to it. */
    void deliver() {
        network.deliver();
        hosts.forEach(Host::completeHeldRequests);
    }

    /** Lets the devices work until they are idle, and injects each request fault that this makes due. */
    void settle() {
        network.settle();
        for (Host host : hosts) {
            if (host.completeHeldRequests()) {
                network.settle();
            }
        }
    }

    List<Host> hosts() {
        return hosts;
    }

    /** Connects the client to the server, with {@link ConnectionOptions#defaults}. */
    public Endpoints connect() throws RdmaException, InterruptedException {
        return connect(ConnectionOptions.defaults());
    }

    /** Connects the client to the server, with these options at both ends. The fabric closes the connections. */
    public Endpoints connect(ConnectionOptions options) throws RdmaException, InterruptedException {
        return PairConnector.connections(client, server, options);
    }

    /** Connects two new queue pairs of the test's own, whose first receives are posted. */
    public void connect(QueuePair caller, QueuePair listener) throws RdmaException, InterruptedException {
        PairConnector.queuePairs(caller, listener);
    }

    /** Has each packet that any of the hosts so far sends meet the fault with this probability, by the seed. 0 ends that. */
    public void disturb(PacketFault fault, double probability) {
        hosts.forEach(host -> host.disturb(fault, probability));
    }

    /**
     * Lets queue pairs fail for these causes, which the test brings about itself. What an injected fault leads to is
     * expected already.
     */
    public void expect(Cause... causes) {
        findings.expect(causes);
    }

    /** The failures of queue pairs, connects, completion queues and ports so far, oldest first; up to 1,000 of them. */
    public List<Failure> failures() {
        settle();
        return findings.faults();
    }

    /**
     * Closes every device on the fabric, and gives its verdict.
     *
     * @throws AssertionError if a resource is still open, a queue pair failed for a cause that was not expected, strict
     *     mode saw a mistake, or a scripted fault never struck
     */
    @Override
    public void close() {
        if (closed.getAndSet(true)) {
            return;
        }
        settle();
        hosts.forEach(Host::audit);
        Optional<AssertionError> verdict = findings.toError(options.toString());
        network.close();
        hosts.forEach(Host::close);
        if (verdict.isPresent()) {
            throw verdict.get();
        }
    }
}
