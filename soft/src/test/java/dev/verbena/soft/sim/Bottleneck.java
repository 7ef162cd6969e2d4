package dev.verbena.soft.sim;

/** A link of a fixed rate, behind a queue that drops what does not fit. */
public final class Bottleneck {
    static final long DROPPED = -1;

    private final double nanosAByte;
    private final long queueBytes;
    private double busyUntil;

    public Bottleneck(double bytesASecond, long queueBytes) {
        nanosAByte = 1e9 / bytesASecond;
        this.queueBytes = queueBytes;
    }

    /** The bytes that wait at this time. */
    public long queued(long now) {
        return (long) (Math.max(0, busyUntil - now) / nanosAByte);
    }

    /** Returns when the datagram has left the link, or {@link #DROPPED}. */
    long pass(Datagram datagram, long now) {
        if (queued(now) + datagram.payload().length > queueBytes) {
            return DROPPED;
        }
        busyUntil = Math.max(busyUntil, (double) now) + datagram.payload().length * nanosAByte;
        return (long) busyUntil;
    }
}
