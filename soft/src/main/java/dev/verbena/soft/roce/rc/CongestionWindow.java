package dev.verbena.soft.roce.rc;

import dev.verbena.soft.roce.port.SharedSendWindow;

/**
 * How many packets one connection may have in flight. It follows that connection's losses, up to what the path to the
 * host takes.
 *
 * <p>Up to the base window it is TCP Reno's: it halves at each loss, and grows by one packet in each round trip. Above
 * that it falls by a third and grows by a 32nd, so that any size recovers in the same number of round trips, and
 * go-back-N wastes the same small share of the packets.
 */
final class CongestionWindow {
    /** Enough for a later packet to reveal that an earlier one was lost. */
    static final int LEAST = 4;

    /** Bounds the burst with which a responder answers one Read request. */
    private static final int MOST_READ_BURSTS = 4;

    private final SharedSendWindow.Share share;
    private final int base;
    private final int burst;
    private int size;
    private int threshold = Integer.MAX_VALUE;
    private long credit;

    CongestionWindow(int mtu, SharedSendWindow.Share share) {
        this.share = share;
        base = SharedSendWindow.basePackets(mtu);
        burst = burst(mtu);
        size = base / 2;
    }

    private static int burst(int mtu) {
        return Math.min(64, 64 * 1024 / mtu);
    }

    /** The most packets that one of our Read requests asks for. */
    static int mostReadPackets(int mtu) {
        return MOST_READ_BURSTS * burst(mtu);
    }

    int size() {
        return size;
    }

    /** The packets that one system call can send: 64 KiB, and at most 64. */
    int burst() {
        return burst;
    }

    boolean needsPacing() {
        return size > base && !share.isPathShort();
    }

    /** The packets from one AckReq to the next. An ACK releases as many, so a long path needs them more often. */
    int ackInterval() {
        return Math.min(size / 2, Math.max(burst, share.isPathShort() ? size / 4 : size / 32));
    }

    /** The packets for a new Read request to ask for, so that half the read depth fills the window. */
    int readPackets(int readDepth) {
        int wanted = Integer.highestOneBit(size / Math.max(4, readDepth / 2));
        return Math.max(base / 2, Math.min(Math.min(wanted, share.room()), MOST_READ_BURSTS * burst));
    }

    void onArrived(long packets) {
        long grown = size;
        if (size < threshold) {
            grown = Math.min(threshold, size + packets);
        } else {
            credit += packets;
            if (credit >= size) {
                credit = 0;
                grown += size < base ? 1 : Math.max(1, size / 32);
            }
        }
        size = (int) Math.min(grown, share.pathPackets());
    }

    void onLoss() {
        threshold = Math.max(LEAST, size > base ? size - size / 3 : size / 2);
        size = threshold;
        credit = 0;
    }

    /** A timeout may only mean that the peer is busy, so the threshold stays high and the window recovers quickly. */
    void onTimeout() {
        threshold = Math.max(threshold / 2, size);
        size = LEAST;
    }
}
