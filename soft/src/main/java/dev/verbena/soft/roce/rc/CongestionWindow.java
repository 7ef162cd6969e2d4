package dev.verbena.soft.roce.rc;

/**
 * How many packets may be in flight. It halves at each loss and grows by one for each window that arrives, since
 * going back sends again all that was in flight.
 */
final class CongestionWindow {
    /** Enough for a later packet to reveal that an earlier one was lost. */
    static final int LEAST = 4;

    /**
     * Linux charges a socket about twice a packet's size, and gives an unprivileged one twice 208 KiB. These leave a
     * third of that free.
     */
    private static final int MOST_BYTES = 128 * 1024;

    private static final int MOST_PACKETS = 64;

    private final int most;
    private int size;
    private int threshold;
    private long credit;

    CongestionWindow(int mtu) {
        most = most(mtu);
        size = most / 2;
        threshold = most;
    }

    static int most(int mtu) {
        return Math.min(MOST_PACKETS, MOST_BYTES / mtu);
    }

    int size() {
        return size;
    }

    void onArrived(long packets) {
        if (size < threshold) {
            size = (int) Math.min(threshold, size + packets);
        } else if (size < most) {
            credit += packets;
            if (credit >= size) {
                credit = 0;
                size++;
            }
        }
    }

    void onLoss() {
        threshold = Math.max(LEAST, size / 2);
        size = threshold;
        credit = 0;
    }

    /** A timeout may only mean that the peer is busy, so the threshold stays high and the window recovers quickly. */
    void onTimeout() {
        threshold = Math.max(threshold / 2, size);
        size = LEAST;
    }
}
