package dev.verbena.soft.roce.port;

/**
 * Works out how large a window the path to one host takes, from the round-trip times and losses of all the connections
 * to it. Sizes are in units of one packet or 2 KiB, whichever is less, which is about how Linux charges a socket.
 *
 * <p>On a short path nearly all that is in flight waits in the peer's socket, so the socket buffer is the limit. On a
 * long path the window grows until the round-trip time shows a queue, as in TCP Vegas. That stops it before packets
 * are dropped, which matters because go-back-N sends a whole window again for each loss.
 */
final class PathWindow {
    /** The smallest size. It leaves a third of {@link #STOCK_BUFFER_BYTES} free. */
    static final int BASE = 64;

    static final int MOST = 16_384;

    /** More than this keeps neither end busier on a short path, and only pushes data out of the caches. */
    private static final int MOST_ON_SHORT_PATH = 512;

    /** Linux's default for net.core.rmem_max. */
    private static final int STOCK_BUFFER_BYTES = 208 * 1024;

    private static final long SHORT_PATH_NANOS = 150_000;

    /** The delay that scheduling adds to a round trip, which does not count as a queue. */
    private static final long JITTER_NANOS = 250_000;

    private static final int ROUND_TRIPS_BETWEEN_PROBES = 256;

    private final int mostOnShortPath;
    private int size = BASE;
    private boolean slowStart = true;
    private long minRtt = Long.MAX_VALUE;
    private long minRttSince;
    private boolean probingRtt;
    private long roundStart;
    private long lastLoss = Long.MIN_VALUE;
    private int mostInFlight;

    /** The peer's socket buffer is unknown, so it is taken to be like ours. Losses correct that. */
    PathWindow(int receiveBufferBytes) {
        mostOnShortPath = Math.clamp((long) BASE * receiveBufferBytes / STOCK_BUFFER_BYTES, BASE, MOST_ON_SHORT_PATH);
    }

    int size() {
        return size;
    }

    boolean isShort() {
        return minRtt < SHORT_PATH_NANOS;
    }

    /** Whether little may be in flight for one round trip, so that it is measured with no queue of ours, as BBR does. */
    boolean isProbingRtt() {
        return probingRtt;
    }

    void onInFlight(int units) {
        mostInFlight = Math.max(mostInFlight, units);
    }

    /** A packet that left at {@code sentAt} has been answered. The size changes once in each round trip. */
    void onRoundTrip(long sentAt, long now) {
        long rtt = now - sentAt;
        boolean endsRound = sentAt >= roundStart;
        if (rtt < minRtt || (probingRtt && endsRound)) {
            minRttSince = probingRtt || minRtt == Long.MAX_VALUE ? now : minRttSince;
            minRtt = rtt;
        }
        if (endsRound) {
            resize(rtt);
            probingRtt =
                    !isShort() && mostInFlight > BASE / 2 && now - minRttSince > ROUND_TRIPS_BETWEEN_PROBES * minRtt;
            roundStart = now;
            mostInFlight = 0;
        }
    }

    private void resize(long rtt) {
        long queueing = isShort() ? 0 : rtt - minRtt - JITTER_NANOS;
        if (queueing > minRtt / 2) {
            size -= size / 8;
        } else if (queueing < minRtt / 4 && mostInFlight >= size - size / 4) {
            size += slowStart ? size / 2 : size / 32;
        }
        size = Math.clamp(size, BASE, isShort() ? mostOnShortPath : MOST);
    }

    /** Several connections may report one overflow, so losses within a round trip count once. */
    void onLoss(long now) {
        if (lastLoss < now - minRtt) {
            lastLoss = now;
            slowStart &= size == BASE;
            size = Math.max(BASE, size - size / 3);
        }
    }
}
