package dev.verbena.srp.client;

import static java.util.Objects.requireNonNull;

import dev.verbena.srp.client.settings.InitiatorSettings;
import dev.verbena.srp.wire.PortId;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.support.Checks;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** How an initiator behaves. Immutable: each {@code with} method returns a changed copy. */
public final class InitiatorOptions {
    private static final InitiatorOptions DEFAULTS = new InitiatorOptions();
    private static final Duration LONGEST = Duration.ofDays(365);

    private DeviceOptions deviceOptions = DeviceOptions.defaults();
    private @Nullable Device device;
    private int group;
    private @Nullable PortId port;
    private boolean standingRegistrations;
    private Duration loginTimeout = Duration.ofSeconds(10);
    private Duration commandTimeout = Duration.ofSeconds(30);
    private Duration abortTimeout = Duration.ofSeconds(5);
    private Duration reconnectTimeout = Duration.ofSeconds(60);

    private InitiatorOptions() {}

    public static InitiatorOptions defaults() {
        return DEFAULTS;
    }

    /** How to open the device toward each address. */
    public InitiatorOptions withDeviceOptions(DeviceOptions options) {
        return with(copy -> copy.deviceOptions = requireNonNull(options, "options"));
    }

    /** Connects to every address through this device, and opens none. The application closes the device. */
    public InitiatorOptions withDevice(Device device) {
        return with(copy -> copy.device = requireNonNull(device, "device"));
    }

    /**
     * The initiator port identifier, which is random by default. With a fixed one, a program that restarts makes the
     * target drop the commands that its previous run left in flight. Two initiators that run at once with the same
     * identifier keep replacing each other's login.
     *
     * @param guid not 0. Every siw device has that GUID, so a target tells such initiators apart by their address
     */
    public InitiatorOptions withIdentifiers(long idExtension, long guid) {
        if (guid == 0) {
            throw new IllegalArgumentException("guid is 0, which does not name an initiator");
        }
        return with(copy -> copy.port = new PortId(idExtension, guid));
    }

    /** How long one login may take, 10 s by default. */
    public InitiatorOptions withLoginTimeout(Duration timeout) {
        return with(copy -> copy.loginTimeout = checked(timeout));
    }

    /**
     * How long the target may take over a command, 30 s by default. It is then aborted, and fails. But if the abort and the
     * reset go unanswered too and there is another address, it is sent again there, as after any lost connection.
     */
    public InitiatorOptions withCommandTimeout(Duration timeout) {
        return with(copy -> copy.commandTimeout = checked(timeout));
    }

    /**
     * How long to wait for the response to ABORT TASK before sending LUN RESET, and for the response to that before
     * dropping the connection. 5 s by default.
     */
    public InitiatorOptions withAbortTimeout(Duration timeout) {
        return with(copy -> copy.abortTimeout = checked(timeout));
    }

    /** How long commands wait for a lost connection, 60 s by default. They then fail, until a login succeeds. */
    public InitiatorOptions withReconnectTimeout(Duration timeout) {
        return with(copy -> copy.reconnectTimeout = checked(timeout));
    }

    /**
     * The device's {@linkplain DeviceOptions#withProgressGroups progress group} to work in; 0 by default. Initiators
     * that share a device run on separate cores only in separate groups. If the device has no such group, {@link
     * SrpInitiator#connect} throws {@link IllegalArgumentException}.
     */
    public InitiatorOptions withGroup(int group) {
        return with(copy -> copy.group = Checks.atLeast("group", group, 0));
    }

    /**
     * Whether each queue's memory is registered once for remote access, in place of a grant for each command. It is off by
     * default. It is meant for adapters with no memory windows, where each grant costs a registration and a deregistration.
     * Linux's {@code ib_srp} makes a similar trade with {@code register_always=N}.
     *
     * <p><b>It gives up the protection from a faulty or hostile target.</b> From a queue's first command until the queue
     * closes or the connection ends, the target can read and write all of {@link DiskQueue#memory} at any time. That
     * includes the buffers of writes, and those of commands that have completed, whose data can therefore change after it
     * was checked. The same holds for the buffers through which {@link RemoteDisk} copies, but the memory that is passed to
     * it is never registered.
     *
     * <p>An aborted command still ends only once its key is invalid. So it also waits for the other commands that its queue
     * had in flight.
     */
    public InitiatorOptions withStandingRegistrations(boolean standing) {
        return with(copy -> copy.standingRegistrations = standing);
    }

    private static Duration checked(Duration timeout) {
        return Checks.positive("timeout", timeout).compareTo(LONGEST) > 0 ? LONGEST : timeout;
    }

    InitiatorSettings toSettings() {
        return new InitiatorSettings(
                deviceOptions,
                Optional.ofNullable(device),
                group,
                Optional.ofNullable(port),
                standingRegistrations,
                loginTimeout,
                commandTimeout.toNanos(),
                abortTimeout.toNanos(),
                reconnectTimeout.toNanos());
    }

    private InitiatorOptions with(Consumer<InitiatorOptions> change) {
        InitiatorOptions copy = new InitiatorOptions();
        copy.deviceOptions = deviceOptions;
        copy.device = device;
        copy.group = group;
        copy.port = port;
        copy.standingRegistrations = standingRegistrations;
        copy.loginTimeout = loginTimeout;
        copy.commandTimeout = commandTimeout;
        copy.abortTimeout = abortTimeout;
        copy.reconnectTimeout = reconnectTimeout;
        change.accept(copy);
        return copy;
    }
}
