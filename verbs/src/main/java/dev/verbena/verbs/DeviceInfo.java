package dev.verbena.verbs;

import dev.verbena.verbs.spi.DeviceAttributes;
import dev.verbena.verbs.support.Checks;
import java.util.List;
import java.util.Optional;

/** What a device is and what it can do. C name: {@code ibv_query_device}. */
public final class DeviceInfo {
    private final DeviceAttributes facts;

    DeviceInfo(DeviceAttributes facts) {
        this.facts = facts;
    }

    /** The name to give to {@link DeviceOptions#withProvider}. */
    public String provider() {
        return facts.provider();
    }

    public String name() {
        return facts.name();
    }

    public Transport transport() {
        return facts.transport();
    }

    /**
     * False for an adapter that the kernel has and this process cannot open. It then has no capabilities, its limits
     * are 0, and its provider's {@linkplain ProviderInfo#warnings warnings} say why.
     */
    public boolean isUsable() {
        return facts.usable();
    }

    /**
     * An adapter's firmware version. Like {@link #ports}, it is present only in the results of
     * {@link ProviderInfo#devices}.
     */
    public Optional<String> firmware() {
        return facts.firmware();
    }

    /**
     * An adapter's ports, as {@link ProviderInfo#devices} found them. Empty for a software provider's device, and in
     * {@link Device#info}, since opening a device does not survey the host.
     */
    public List<PortInfo> ports() {
        return facts.ports().stream().map(PortInfo::new).toList();
    }

    public boolean has(Capability capability) {
        return facts.capabilities().contains(capability);
    }

    public long limit(Limit limit) {
        Long value = facts.limits().get(limit);
        if (value != null) {
            return value;
        }
        // A provider gives these only where they differ from the general limit.
        return switch (limit) {
            case SEND_DEPTH, SHARED_RECEIVE_DEPTH -> limit(Limit.QUEUE_DEPTH);
            case GATHER_ENTRIES, SHARED_RECEIVE_ENTRIES -> limit(Limit.LIST_ENTRIES);
            case GRANT_BYTES -> limit(Limit.REGION_BYTES);
            default -> 0;
        };
    }

    void require(Capability capability) {
        if (!has(capability)) {
            throw new UnsupportedOperationException("The device " + name() + " lacks the capability " + capability);
        }
    }

    byte[] checkedPrivateData(byte[] privateData, Limit limit) {
        Checks.between("the length of privateData", privateData.length, 0, limit(limit));
        return privateData.clone();
    }

    @Override
    public String toString() {
        return name() + " (" + provider() + ")";
    }
}
