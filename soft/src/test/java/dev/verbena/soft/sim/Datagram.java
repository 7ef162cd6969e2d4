package dev.verbena.soft.sim;

import java.net.InetSocketAddress;

/** A UDP datagram on the simulated network. */
@SuppressWarnings("ArrayRecordComponent") // Never changed, and never compared.
public record Datagram(InetSocketAddress from, InetSocketAddress to, int ipId, byte[] payload) {
    public Datagram(InetSocketAddress from, InetSocketAddress to, byte[] payload) {
        this(from, to, 0, payload);
    }

    /** The payload's share of the UDP checksum. */
    int sum() {
        int sum = 0;
        for (int at = 0; at < payload.length; at++) {
            sum += (payload[at] & 0xFF) << (at % 2 == 0 ? 8 : 0);
        }
        return sum % 0xFFFF;
    }
}
