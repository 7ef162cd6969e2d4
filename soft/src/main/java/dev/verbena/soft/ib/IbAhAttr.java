package dev.verbena.soft.ib;

import dev.verbena.verbs.PortAddress;
import java.net.InetAddress;

/** {@code struct rdma_ah_attr}. Only the destination's GID affects a packet. The rest is kept for queries. */
@SuppressWarnings("ArrayRecordComponent") // Nobody changes the GID.
public record IbAhAttr(
        boolean isGlobal,
        byte[] dgid,
        int sgidIndex,
        int flowLabel,
        int hopLimit,
        int trafficClass,
        int sl,
        int portNum) {
    public static final IbAhAttr NONE = new IbAhAttr(false, new byte[16], 0, 0, 0, 0, 0, 0);

    /** The path to a host. */
    public static IbAhAttr to(InetAddress host) {
        return new IbAhAttr(true, PortAddress.of(host).gid(), 0, 0, 64, 0, 0, IbDevice.PORT_NUM);
    }
}
