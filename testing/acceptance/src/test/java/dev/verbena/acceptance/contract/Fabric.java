package dev.verbena.acceptance.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.verbena.verbs.Capability;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Connection;
import dev.verbena.verbs.ConnectionOptions;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.Limit;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.Retries;
import dev.verbena.verbs.Transport;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * A client's device and a server's, opened on first use and closed after each test. These system properties, each
 * with the prefix {@code verbena.contract.}, aim the suite at a provider:
 *
 * <ul>
 *   <li>{@code provider}: {@code iwarp} by default
 *   <li>{@code client}, {@code server}: the two local addresses, both 127.0.0.1 by default
 *   <li>{@code ipv6}: a local IPv6 address, ::1 by default
 *   <li>{@code crc}: the settings that the data tests run with, {@code true,false} by default
 *   <li>{@code mpaRevision}, {@code frameBytes}: as in {@link DeviceOptions}
 *   <li>{@code patience}: the seconds after which a wait counts as a hang, 30 by default
 *   <li>{@code effort}: the percentage of their repeats that the long tests make, 100 by default
 *   <li>{@code regionGib}: the size of the largest region, which an adapter pins; at least 2, and 4 by default
 *   <li>{@code kernelFaults}: {@code false} for a device that is named {@code rxe0} but is not Linux's
 * </ul>
 */
public final class Fabric implements AfterEachCallback {
    /** The deadline of a wait that should succeed. */
    public static final Duration PATIENCE = Duration.ofSeconds(Long.parseLong(property("patience", "30")));

    /** The deadline of a wait that should time out. */
    static final Duration MOMENT = Duration.ofMillis(50);

    static final byte[] NO_DATA = {};

    /** For a queue pair whose Send fails if it finds no receive, on any transport. */
    static final QueuePairOptions IMPATIENT =
            QueuePairOptions.defaults().withRetries(Retries.defaults().withNotReady(0));

    private final List<AutoCloseable> owned = new CopyOnWriteArrayList<>();
    private final InetAddress clientAddress;
    private final InetAddress serverAddress;
    private DeviceOptions options;
    private Device client;
    private Device server;
    private Listener listener;

    /** On the provider that the system properties name. */
    public Fabric() {
        clientAddress = InetAddress.ofLiteral(property("client", "127.0.0.1"));
        serverAddress = InetAddress.ofLiteral(property("server", "127.0.0.1"));
        options = DeviceOptions.defaults()
                .withProvider(property("provider", "iwarp"))
                .withMpaRevision(Integer.parseInt(property("mpaRevision", "2")))
                .withHandshakeTimeout(PATIENCE);
        String frameBytes = property("frameBytes", "");
        if (!frameBytes.isEmpty()) {
            options = options.withFrameBytes(Integer.parseInt(frameBytes));
        }
    }

    /** On loopback, whatever the system properties say. */
    public Fabric(DeviceOptions options) {
        clientAddress = InetAddress.getLoopbackAddress();
        serverAddress = clientAddress;
        this.options = options;
    }

    static String property(String name, String fallback) {
        return System.getProperty("verbena.contract." + name, fallback);
    }

    /** A number of repeats, cut down for a slow machine. */
    static int scaled(int repeats) {
        return Math.ceilDiv(repeats * Integer.parseInt(property("effort", "100")), 100);
    }

    /** The failure of a call that must throw an {@link RdmaException}. */
    public static Failure failureOf(ThrowingCallable call) {
        RdmaException thrown = catchThrowableOfType(RdmaException.class, call);
        assertThat(thrown).as("the exception of a call that must fail").isNotNull();
        return thrown.failure();
    }

    /** Changes the options of the devices that are not open yet. */
    public void configure(UnaryOperator<DeviceOptions> change) {
        options = change.apply(options);
    }

    DeviceOptions options() {
        return options;
    }

    public synchronized Device client() throws RdmaException {
        if (client == null) {
            client = own(Device.at(clientAddress, options));
        }
        return client;
    }

    public synchronized Device server() throws RdmaException {
        if (server == null) {
            server = own(Device.at(serverAddress, options));
        }
        return server;
    }

    public synchronized Listener listener() throws RdmaException {
        if (listener == null) {
            listener = server().listen(0);
        }
        return listener;
    }

    /** Closes the resource after the test, before those that were owned earlier. */
    public <T extends AutoCloseable> T own(T resource) {
        owned.add(resource);
        return resource;
    }

    int limit(Limit limit) throws RdmaException {
        return (int) Math.min(client().info().limit(limit), Integer.MAX_VALUE);
    }

    boolean isIwarp() throws RdmaException {
        return client().info().transport() == Transport.IWARP;
    }

    boolean has(Capability capability) throws RdmaException {
        return client().info().has(capability);
    }

    boolean suffers(KernelFault fault) throws RdmaException {
        return fault.afflicts(client());
    }

    void assumeNo(KernelFault... faults) throws RdmaException {
        for (KernelFault fault : faults) {
            assumeFalse(suffers(fault), "The kernel has the fault " + fault);
        }
    }

    /** Asserts the cause of a failure, as far as these faults let the device know it. */
    void assertCause(Failure failure, Cause cause, KernelFault... faults) throws RdmaException {
        assertThat(failure.cause()).as("the cause of: %s", failure).isIn(KernelFault.causes(client(), cause, faults));
    }

    void assume(Capability capability) throws RdmaException {
        assumeTrue(client().info().has(capability), "The device lacks " + capability);
    }

    void assume(Limit limit, long least) throws RdmaException {
        assumeTrue(client().info().limit(limit) >= least, "The device's " + limit + " is under " + least);
    }

    /** Only iWARP carries the length of private data. */
    void assertPrivateData(byte[] actual, byte[] sent) throws RdmaException {
        assertThat(actual).isEqualTo(isIwarp() ? sent : Arrays.copyOf(sent, Math.max(sent.length, actual.length)));
    }

    public Pair pair() throws Exception {
        return pair(QueuePairOptions.defaults());
    }

    public Pair pair(QueuePairOptions both) throws Exception {
        return connect(End.on(client(), both), End.on(server(), both));
    }

    public Pair connect(End caller, End callee) throws Exception {
        caller.queuePair().beginConnect(listener().address(), NO_DATA, PATIENCE);
        listener().take(PATIENCE).accept(callee.queuePair(), NO_DATA);
        caller.queuePair().finishConnect();
        caller.prepareBarrier(callee);
        callee.prepareBarrier(caller);
        return new Pair(caller, callee);
    }

    static ConnectionOptions patient() {
        return ConnectionOptions.defaults().withTimeout(PATIENCE);
    }

    Link link() throws Exception {
        return link(patient(), patient());
    }

    Link link(ConnectionOptions caller, ConnectionOptions callee) throws Exception {
        Task<Connection> connecting = start(() -> client().connect(listener().address(), caller));
        Connection accepted = listener().take(PATIENCE).accept(callee);
        return new Link(connecting.result(), accepted);
    }

    public <T> Task<T> start(Callable<T> work) {
        return start(Task.Kind.PLATFORM, work);
    }

    <T> Task<T> start(Task.Kind kind, Callable<T> work) {
        return own(new Task<>(kind, work));
    }

    @Override
    public void afterEach(ExtensionContext context) throws Exception {
        close();
    }

    public void close() throws Exception {
        for (AutoCloseable resource : owned.reversed()) {
            resource.close();
        }
    }
}
