package dev.verbena.srp.client;

import dev.verbena.srp.TargetAddress;
import dev.verbena.srp.client.login.ControllerDiscovery;
import dev.verbena.srp.wire.DeviceManagement;
import dev.verbena.verbs.Capability;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.RdmaException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;

/** An I/O controller, as a host on InfiniBand or RoCE lists it through device management. */
public final class IoController {
    private final int slot;
    private final DeviceManagement.Profile profile;
    private final List<TargetAddress> targets;

    private IoController(int slot, DeviceManagement.Profile profile, List<TargetAddress> targets) {
        this.slot = slot;
        this.profile = profile;
        this.targets = targets;
    }

    /**
     * Asks a host for its controllers, as {@code srp_daemon} does.
     *
     * @param timeout for each of the questions
     * @throws UnsupportedOperationException if the device lacks {@link Capability#MANAGEMENT_DATAGRAMS}
     */
    public static List<IoController> discover(Device device, InetAddress host, Duration timeout)
            throws RdmaException, InterruptedException {
        return ControllerDiscovery.discover(device, host, timeout).stream()
                .map(found -> new IoController(found.slot(), found.profile(), found.targets()))
                .toList();
    }

    /** Counted from 1. */
    public int slot() {
        return slot;
    }

    public long guid() {
        return profile.guid();
    }

    /** In printable ASCII, such as {@code Linux SRP target}. */
    public String name() {
        return profile.name();
    }

    /** Its SRP services, each ready to {@linkplain SrpInitiator#connect connect} to by service ID. */
    public List<TargetAddress> targets() {
        return targets;
    }

    @Override
    public String toString() {
        return "%s (%016x)".formatted(name(), guid());
    }
}
