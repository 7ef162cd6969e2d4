package dev.verbena.cli.disk;

/** The kind of I/O that a load issues. The names are those of fio's {@code --rw}. */
public enum IoPattern {
    READ,
    WRITE,
    RW,
    RANDREAD,
    RANDWRITE,
    RANDRW;

    boolean isRandom() {
        return this == RANDREAD || this == RANDWRITE || this == RANDRW;
    }

    /** The percentage of reads, unless the user says otherwise. */
    public int readPercent() {
        return switch (this) {
            case READ, RANDREAD -> 100;
            case WRITE, RANDWRITE -> 0;
            case RW, RANDRW -> 50;
        };
    }

    public boolean goesBothWays() {
        return this == RW || this == RANDRW;
    }
}
