package dev.verbena.acceptance.benchmark;

import java.nio.file.Path;
import java.util.List;

/** A disk in memory over SRP, beside one over NBD. */
final class DiskRows {
    static final String DISK_SIZE = "256M";

    private static final String OURS = "Verbena";
    private static final String WITH_CRC = "Verbena with CRC";
    private static final String NBD = "nbdkit";

    private DiskRows() {}

    static List<Row> of(Path launcher) {
        return List.of(row(launcher, "read"), row(launcher, "write"));
    }

    /** NBD has no CRC, so we are compared without it, and shown with it too. */
    private static Row row(Path launcher, String direction) {
        String load = "--rw rand" + direction + " --bs 4k --depth 32 --memory " + DISK_SIZE;
        return new Row("disk-" + direction, "4 KiB random " + direction + "s of a memory disk, depth 32", Quantity.RATE)
                .with(OURS, new BenchTrial(launcher, "disk load", load + " --no-crc"))
                .with(WITH_CRC, new BenchTrial(launcher, "disk load", load))
                .with(NBD, NbdTrial.isInstalled() ? List.of(new NbdTrial(direction)) : List.of())
                .target(OURS, NBD, 3)
                .ratio(WITH_CRC, NBD);
    }
}
