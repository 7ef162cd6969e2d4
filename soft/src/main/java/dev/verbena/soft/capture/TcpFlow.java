package dev.verbena.soft.capture;

import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** One TCP connection in a capture. A byte that both ends report is recorded once. It uses its capture's lock. */
final class TcpFlow {
    private static final byte[] NO_BYTES = {};

    final Direction fromClient;
    final Direction toClient;
    private int ends;
    private final PcapWriter capture;
    private final Framing framing;

    TcpFlow(PcapWriter capture, InetSocketAddress client, InetSocketAddress server, Framing framing) {
        this.capture = capture;
        this.framing = framing;
        fromClient = new Direction(client, server);
        toClient = new Direction(server, client);
    }

    /** Each end knows only its own traffic class. The first to join has TCP's handshake recorded. */
    void join(boolean isClient, int trafficClass) {
        if (isClient) {
            fromClient.trafficClass = trafficClass;
        }
        if (ends++ == 0) {
            fromClient.segment(IpPackets.SYN, NO_BYTES);
            toClient.segment(IpPackets.SYN | IpPackets.ACK, NO_BYTES);
            fromClient.segment(IpPackets.ACK, NO_BYTES);
        }
        // As on the wire, the server's class begins after the handshake.
        if (!isClient) {
            toClient.trafficClass = trafficClass;
        }
    }

    /** Returns whether the last end has left. */
    boolean leave() {
        return --ends == 0;
    }

    void flush() {
        fromClient.flush();
        toClient.flush();
    }

    /** The bytes that one end sends. */
    final class Direction {
        private final InetSocketAddress from;
        private final InetSocketAddress to;
        private byte[] unfinished = NO_BYTES;
        private int trafficClass;
        private long reported;
        private long sequence;
        private boolean ended;

        private Direction(InetSocketAddress from, InetSocketAddress to) {
            this.from = from;
            this.to = to;
        }

        /** Takes the bytes at an offset in the stream. */
        void report(long offset, ByteBuffer bytes) {
            try (var _ = capture.lock.hold()) {
                int fresh = (int) Math.min(bytes.remaining(), offset + bytes.remaining() - reported);
                if (fresh <= 0 || ended) {
                    return;
                }
                byte[] all = Arrays.copyOf(unfinished, unfinished.length + fresh);
                bytes.get(bytes.limit() - fresh, all, unfinished.length, fresh);
                reported += fresh;
                int at = 0;
                for (int length = frameAt(all, at); length <= all.length - at; length = frameAt(all, at)) {
                    data(all, at, at + length);
                    at += length;
                }
                unfinished = Arrays.copyOfRange(all, at, all.length);
            }
        }

        private int frameAt(byte[] bytes, int at) {
            return framing.frameBytes(ByteBuffer.wrap(bytes).slice(at, bytes.length - at), sequence == 1);
        }

        /** Takes the end of the stream, as {@link IpPackets#FIN} or {@link IpPackets#RESET}. */
        void end(int flag) {
            try (var _ = capture.lock.hold()) {
                if (!ended) {
                    ended = true;
                    flush();
                    segment(flag | IpPackets.ACK, NO_BYTES);
                }
            }
        }

        private void flush() {
            data(unfinished, 0, unfinished.length);
            unfinished = NO_BYTES;
        }

        private void data(byte[] bytes, int start, int end) {
            for (int at = start; at < end; at += IpPackets.MAX_SEGMENT_BYTES) {
                segment(IpPackets.ACK, Arrays.copyOfRange(bytes, at, Math.min(end, at + IpPackets.MAX_SEGMENT_BYTES)));
            }
        }

        private void segment(int flags, byte[] payload) {
            Direction back = equals(fromClient) ? toClient : fromClient;
            capture.record(IpPackets.tcp(from, to, trafficClass, flags, sequence, back.sequence, payload));
            sequence += payload.length + ((flags & (IpPackets.SYN | IpPackets.FIN)) != 0 ? 1 : 0);
        }
    }
}
