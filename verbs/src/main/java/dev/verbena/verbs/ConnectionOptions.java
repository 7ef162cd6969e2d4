package dev.verbena.verbs;

import static java.util.Objects.requireNonNull;

import dev.verbena.verbs.support.Checks;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** How to make a {@link Connection}. Immutable: each {@code with} method returns a changed copy. */
public final class ConnectionOptions {
    private static final ConnectionOptions DEFAULTS = new ConnectionOptions();

    private byte[] privateData = {};
    private Duration timeout = Duration.ofSeconds(30);
    private int receives = 8;
    private int receiveBytes = 4096;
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

    /** The timeout for connecting, and for each later call that has no timeout of its own. 30 s by default. */
    public ConnectionOptions withTimeout(Duration timeout) {
        return with(copy -> copy.timeout = Checks.positive("timeout", timeout));
    }

    /**
     * How many messages can wait for {@link Connection#receive}, and how long each may be; 8 of 4,096 bytes by default.
     * A longer message ends the connection, and on iWARP so does a message that arrives when all the receives are in
     * use.
     */
    public ConnectionOptions withReceives(int count, int bytes) {
        return with(copy -> {
            copy.receives = Checks.atLeast("count", count, 0);
            copy.receiveBytes = Checks.atLeast("bytes", bytes, 1);
        });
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
        copy.group = group;
        copy.retries = retries;
        copy.domain = domain;
        change.accept(copy);
        return copy;
    }
}
