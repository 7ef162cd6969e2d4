package dev.verbena.verbs.spi;

import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** What is known of the other end of a connection, and what was agreed with it. */
@SuppressWarnings("ArrayRecordComponent") // The API returns only copies of the array.
public record ConnectionParameters(
        @Nullable InetSocketAddress localAddress,
        @Nullable InetSocketAddress address,
        byte[] privateData,
        int outboundReadDepth,
        int inboundReadDepth) {
    public static final ConnectionParameters NONE = new ConnectionParameters(null, null, new byte[0], 0, 0);
}
