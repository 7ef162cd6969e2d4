package dev.verbena.ibverbs.cm;

import java.net.InetAddress;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * What all of a device's listeners and connections are set up with.
 *
 * @param localAddress null for a device that was opened by name, which does not use the RDMA CM
 * @param handshakeNanos how long the passive side waits for the application's answer, and for the client's RTU
 */
public record RdmaCmSettings(@Nullable InetAddress localAddress, long handshakeNanos, OptionalInt trafficClass) {}
