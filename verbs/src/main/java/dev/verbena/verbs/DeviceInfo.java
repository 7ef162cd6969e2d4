package dev.verbena.verbs;

import dev.verbena.verbs.spi.DeviceFacts;

/** What a device is and what it can do. C name: {@code ibv_query_device}. */
public final class DeviceInfo {
    private final DeviceFacts facts;

    DeviceInfo(DeviceFacts facts) {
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

    public boolean has(Capability capability) {
        return facts.capabilities().contains(capability);
    }

    public long limit(Limit limit) {
        Long value = facts.limits().get(limit);
        return value == null ? 0 : value;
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
