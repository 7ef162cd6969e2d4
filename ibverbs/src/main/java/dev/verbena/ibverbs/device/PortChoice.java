package dev.verbena.ibverbs.device;

import java.net.InetAddress;

/** Which port of which adapter to open, and how its GID is found. */
public sealed interface PortChoice {
    String deviceName();

    int port();

    /** The port that the RDMA CM chose for an IP address, with the source GID and the P_Key of its interface. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared, and never changed.
    record ByAddress(String deviceName, int port, InetAddress address, byte[] gid, int pkey) implements PortChoice {}

    /** The port that the application named. The RDMA CM is not used. */
    record ByName(String deviceName, int port, int gidIndex) implements PortChoice {}
}
