package dev.verbena.soft.roce.port;

import dev.verbena.verbs.support.Addresses;
import java.net.InetAddress;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Explains a timeout at a port that has never received a packet, if an adapter may be taking them. Any thread may use it. */
final class RocePortTakenCheck {
    private final InetAddress local;
    private final RoceAdapters adapters;
    private volatile boolean hasReceived;

    /** Null until the first timeout. */
    private volatile @Nullable Lookup lookup;

    private record Lookup(Optional<String> adapter) {}

    RocePortTakenCheck(InetAddress local, RoceAdapters adapters) {
        this.local = local;
        this.adapters = adapters;
    }

    void onReceived() {
        if (!hasReceived) {
            hasReceived = true;
        }
    }

    /** This reads sysfs under a group's lock, but only once, and only while the port has no traffic to hold up. */
    Optional<String> adviceOnSilenceOf(InetAddress peer) {
        if (hasReceived || peer.isLoopbackAddress() || peer.equals(local)) {
            return Optional.empty();
        }
        Lookup known = lookup;
        if (known == null) {
            known = new Lookup(adapters.nameAt(local));
            lookup = known;
        }
        return known.adapter()
                .map(name -> "No packet has ever reached this device, and the adapter " + name
                        + " has a RoCEv2 GID for "
                        + Addresses.format(local) + ". So its NIC probably takes all that comes to UDP port 4791."
                        + " Use the adapter through the ibverbs provider, or turn its RoCE off.");
    }
}
