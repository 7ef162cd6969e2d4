package dev.verbena.verbs;

import static java.util.Objects.requireNonNull;

import dev.verbena.verbs.support.Checks;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** How to make a {@link Connection}. Immutable: each {@code with} method returns a changed copy. */
public final class ConnectionOptions {
    private static final ConnectionOptions DEFAULTS = new ConnectionOptions();

    private byte[] privateData = {};
    private Duration timeout = Duration.ofSeconds(30);
    private int receives = 8;
    private int receiveBytes = 4096;
    private int depth = 16;
    private OptionalInt flowControl = OptionalInt.empty();
    private int group;
    private Retries retries = Retries.defaults();
    private @Nullable ProtectionDomain domain;

    private ConnectionOptions() {}

    public static ConnectionOptions defaults() {
        return DEFAULTS;
    }

    /** The private data of the connection request or of its reply, none by default. */
    public ConnectionOptions withPrivateData(byte[] privateData) {
        return with(copy -> copy.privateData = privateData.clone());
    }

    /** The timeout for connecting, and for each later blocking call that has no timeout of its own. 30 s by default. */
    public ConnectionOptions withTimeout(Duration timeout) {
        return with(copy -> copy.timeout = Checks.positive("timeout", timeout));
    }

    /**
     * How many messages can wait for {@link Connection#receive}, and how long each may be; 8 of 4,096 bytes by default.
     * Without {@linkplain #withFlowControl flow control} a longer message ends the connection, and on iWARP so does a
     * message that arrives when all the receives are in use.
     */
    public ConnectionOptions withReceives(int count, int bytes) {
        return with(copy -> {
            copy.receives = Checks.atLeast("count", count, 0);
            copy.receiveBytes = Checks.atLeast("bytes", bytes, 1);
        });
    }

    /**
     * How many requests the device works on at once, 16 by default. Further calls wait their turn, and never fail for
     * that. It is also the number of Reads in flight that this end asks for and serves, up to {@link Limit#READ_DEPTH}.
     * The lower of the two ends' numbers holds, so raise it at both.
     */
    public ConnectionOptions withDepth(int depth) {
        return with(copy -> copy.depth = Checks.between("depth", depth, 1, 65_535));
    }

    /**
     * Turns on flow control, which both ends must do. A sender then waits while the receiver has no free receive, and a
     * message may be longer than one receive. This adds a header to each Send, and takes 16 bytes of the private data,
     * so the peer must be a {@link Connection} too.
     *
     * @param maxMessageBytes the longest message that this end takes. A peer can make it hold one such message on the
     *     heap, besides its receives.
     */
    public ConnectionOptions withFlowControl(int maxMessageBytes) {
        Checks.between("maxMessageBytes", maxMessageBytes, 1, 1 << 30);
        return with(copy -> copy.flowControl = OptionalInt.of(maxMessageBytes));
    }

    /** The protection domain whose regions the connection can reach. By default, the device's own. */
    public ConnectionOptions withDomain(ProtectionDomain domain) {
        return with(copy -> copy.domain = requireNonNull(domain, "domain"));
    }

    /** The progress group to join, 0 by default. */
    public ConnectionOptions withGroup(int group) {
        return with(copy -> copy.group = Checks.atLeast("group", group, 0));
    }

    /** How to retry, on a device with {@link Capability#RETRIES}. Others ignore it. */
    public ConnectionOptions withRetries(Retries retries) {
        return with(copy -> copy.retries = requireNonNull(retries, "retries"));
    }

    /** How many requests the device works on at once: see {@link #withDepth}. */
    public int depth() {
        return depth;
    }

    /** The longest message that this end takes, if it has flow control. */
    public OptionalInt flowControl() {
        return flowControl;
    }

    public Retries retries() {
        return retries;
    }

    public byte[] privateData() {
        return privateData.clone();
    }

    public Duration timeout() {
        return timeout;
    }

    public int receives() {
        return receives;
    }

    public int receiveBytes() {
        return receiveBytes;
    }

    public Optional<ProtectionDomain> domain() {
        return Optional.ofNullable(domain);
    }

    public int group() {
        return group;
    }

    private ConnectionOptions with(Consumer<ConnectionOptions> change) {
        ConnectionOptions copy = new ConnectionOptions();
        copy.privateData = privateData;
        copy.timeout = timeout;
        copy.receives = receives;
        copy.receiveBytes = receiveBytes;
        copy.depth = depth;
        copy.flowControl = flowControl;
        copy.group = group;
        copy.retries = retries;
        copy.domain = domain;
        change.accept(copy);
        return copy;
    }
}
