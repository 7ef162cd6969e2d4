package dev.verbena.srp.server;

import static java.util.Objects.requireNonNull;

import dev.verbena.srp.wire.PortId;
import java.net.InetAddress;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** How a target behaves. Immutable: each {@code with} method returns a changed copy. */
public final class TargetOptions {
    private static final TargetOptions DEFAULTS = new TargetOptions(null, _ -> true, TargetEventReporter::log, 256, 16);

    private final @Nullable PortId port;
    private final Predicate<InetAddress> allowed;
    private final Consumer<TargetEvent> observer;
    private final int channels;
    private final int channelsEach;

    private TargetOptions(
            @Nullable PortId port,
            Predicate<InetAddress> allowed,
            Consumer<TargetEvent> observer,
            int channels,
            int channelsEach) {
        this.port = port;
        this.allowed = allowed;
        this.observer = observer;
        this.channels = channels;
        this.channelsEach = channelsEach;
    }

    public static TargetOptions defaults() {
        return DEFAULTS;
    }

    /** The target's {@code id_ext} and {@code ioc_guid}. By default, both follow from the first disk's serial number. */
    public TargetOptions withIdentifiers(long idExtension, long iocGuid) {
        return new TargetOptions(new PortId(idExtension, iocGuid), allowed, observer, channels, channelsEach);
    }

    /** Which addresses may log in. By default, all. */
    public TargetOptions withAllowed(Predicate<InetAddress> allowed) {
        return new TargetOptions(port, requireNonNull(allowed, "allowed"), observer, channels, channelsEach);
    }

    /**
     * The observer of logins, logouts and faults, in place of {@link System.Logger}. Several of the target's threads
     * may call it at once, and it must not block for long.
     */
    public TargetOptions withObserver(Consumer<TargetEvent> observer) {
        return new TargetOptions(port, allowed, requireNonNull(observer, "observer"), channels, channelsEach);
    }

    /**
     * The most channels in total, and for one initiator: 256 and 16 by default. Linux asks for one channel for each
     * core, and works with fewer if some are rejected.
     */
    public TargetOptions withChannelLimits(int total, int eachInitiator) {
        if (total < 1 || eachInitiator < 1) {
            throw new IllegalArgumentException(
                    "total is " + total + " and eachInitiator is " + eachInitiator + ", but both must be at least 1");
        }
        return new TargetOptions(port, allowed, observer, total, eachInitiator);
    }

    Optional<PortId> port() {
        return Optional.ofNullable(port);
    }

    boolean allows(InetAddress address) {
        return allowed.test(address);
    }

    Consumer<TargetEvent> observer() {
        return observer;
    }

    int channels() {
        return channels;
    }

    int channelsEach() {
        return channelsEach;
    }
}
