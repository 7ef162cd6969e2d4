package dev.verbena.acceptance.adapter;

import com.sun.management.OperatingSystemMXBean;
import dev.verbena.acceptance.suite.Exclusions;
import dev.verbena.cli.args.Sizes;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Sizes the suite's one large region, all of which an adapter pins, to what the host can spare.
 *
 * @param memlock the limit on locked memory
 * @param space the free space where the region's file goes
 * @param memory the memory that is available
 */
record LargeRegion(long memlock, long space, long memory) {
    private static final String TEST = "RegionTest.everyVerbWorksAcrossAndBeyondTheTwoGibMark";
    private static final long FOR_THE_REST = 64 << 20;

    static LargeRegion onThisHost(Path folder) throws IOException {
        // Only the JVM knows a container's limit, and only the kernel knows how much of its cache it can give up.
        long total =
                ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
        long available = Host.valueIn("proc/meminfo", "MemAvailable")
                .map(kib -> Long.parseLong(kib.replaceAll("\\D", "")) << 10)
                .orElse(total);
        return new LargeRegion(
                Host.memlockLimit().orElse(Long.MAX_VALUE),
                Files.getFileStore(folder).getUsableSpace(),
                Math.min(total, available));
    }

    /** The suite's flag for the largest size that fits, or the one that skips the test and says why. */
    String flag() {
        String obstacle = obstacle(2);
        return obstacle.isEmpty()
                ? flagFor(obstacle(4).isEmpty() ? 4 : 2)
                : Exclusions.skipFlag(TEST, "It pins over 2 GiB, but " + obstacle);
    }

    static String flagFor(int gib) {
        return gib == 0 ? Exclusions.skipFlag(TEST, "--region-gib is 0") : "-Dverbena.contract.regionGib=" + gib;
    }

    private String obstacle(long gib) {
        long needed = (gib << 30) + FOR_THE_REST;
        if (memlock < needed) {
            return "the limit on locked memory is " + Sizes.format(memlock);
        }
        if (space < needed) {
            return "the folder for its file has room for " + Sizes.format(space);
        }
        return memory / 2 < needed ? "that is over half of the available memory" : "";
    }
}
