package dev.verbena.ibverbs.cm;

import java.net.InetAddress;

/**
 * What all of a device's listeners and connections are set up with.
 *
 * @param handshakeNanos how long the passive side waits for the application's answer, and for the client's RTU
 */
public record RdmaCmSettings(InetAddress localAddress, long handshakeNanos) {}
