package dev.verbena.acceptance.benchmark;

import dev.verbena.acceptance.benchmark.BareSocket.Traffic;
import dev.verbena.acceptance.benchmark.StreamPeer.Kind;
import java.nio.file.Path;
import java.util.List;

/** SDP over software iWARP, beside the plain socket that it stands in for. TCP has no CRC, so SDP is shown both ways. */
final class SocketRows {
    private static final int MIB = 1 << 20;
    private static final String OURS = "SDP";
    private static final String WITH_CRC = "SDP with CRC";
    private static final String REGISTERED = "SDP, registered";
    private static final String PLAIN = "plain Socket";

    private SocketRows() {}

    static List<Row> of(Path launcher) {
        return List.of(
                row("sdp-latency", "64 B over a socket, mean half round trip", Quantity.LATENCY, Traffic.PING_PONG, 64)
                        .target(OURS, PLAIN, 1.3)
                        .ratio(WITH_CRC, PLAIN),
                row("sdp-bandwidth", "1 MiB writes to a socket", Quantity.BANDWIDTH, Traffic.STREAM, MIB)
                        .with(REGISTERED, new StreamTrial(Kind.SDP_REGISTERED, Traffic.STREAM, MIB))
                        .target(OURS, PLAIN, 0.6)
                        .ratio(WITH_CRC, PLAIN)
                        .ratio(REGISTERED, PLAIN));
    }

    private static Row row(String id, String title, Quantity quantity, Traffic traffic, int size) {
        return new Row(id, title, quantity)
                .with(OURS, new StreamTrial(Kind.SDP, traffic, size))
                .with(WITH_CRC, new StreamTrial(Kind.SDP_WITH_CRC, traffic, size))
                .with(PLAIN, new StreamTrial(Kind.TCP, traffic, size));
    }
}
