package dev.verbena.cli.disk;

import static java.util.Objects.requireNonNullElse;

import com.sun.management.OperatingSystemMXBean;
import dev.verbena.cli.args.Sizes;
import dev.verbena.cli.output.Amounts;
import dev.verbena.srp.block.BlockDevice;
import dev.verbena.srp.block.BlockOptions;
import java.io.Closeable;
import java.io.IOException;
import java.io.PrintWriter;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The disks that a target serves, by LUN. Says what each is as it is added. */
public final class ServedDisks implements Closeable {
    private final BlockOptions options;
    private final @Nullable String serial;
    private final PrintWriter log;
    private final SortedMap<Integer, BlockDevice> devices = new TreeMap<>();
    private long memoryBytes;

    /** LUN 0 gets the serial, if there is one, and LUN n gets it with {@code -n} at the end. */
    public ServedDisks(BlockOptions options, @Nullable String serial, PrintWriter log) {
        this.options = options;
        this.serial = serial;
        this.log = log;
    }

    public void addFile(int lun, Path image, @Nullable Long sizeIfNew) throws IOException {
        BlockDevice disk = sizeIfNew == null
                ? BlockDevice.open(image, optionsOf(lun))
                : BlockDevice.openOrCreate(image, sizeIfNew, optionsOf(lun));
        add(lun, disk);
        long length = Files.size(image);
        long served = disk.size();
        if (sizeIfNew != null && sizeIfNew != length) {
            log.println("  It exists, so it keeps its size and contents: --create " + Sizes.format(sizeIfNew)
                    + " is not applied.");
        }
        if (served != length) {
            log.printf(
                    Locale.ROOT,
                    "  Its %,d bytes are no whole number of blocks: the first %,d are served, and the last %,d are left alone.%n",
                    length,
                    served,
                    length - served);
        }
    }

    /** The kernel would grant more than it has, and then kill the process for touching it. */
    public void addMemory(int lun, long bytes) {
        long total = ((OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getTotalMemorySize();
        if (bytes > total - memoryBytes) {
            throw new IllegalArgumentException("--memory " + Sizes.format(bytes) + " does not fit in this machine's "
                    + (total >> 20) + " MiB. A FILE with --create is sparse, and can be of any size");
        }
        memoryBytes += bytes;
        add(lun, BlockDevice.memory(bytes, optionsOf(lun)));
    }

    /** Or null, if the disk is to have a serial of its own. */
    public @Nullable String serialOf(int lun) {
        return serial == null || lun == 0 ? serial : serial + "-" + lun;
    }

    private BlockOptions optionsOf(int lun) {
        String given = serialOf(lun);
        return given == null ? options : options.withSerial(given);
    }

    private void add(int lun, BlockDevice disk) {
        log.println("LUN " + lun + ": " + disk.toString().replaceAll("\\p{Cntrl}", "?") + ", "
                + Amounts.bytes(disk.size()) + " in blocks of " + disk.blockSize()
                + (disk.isReadOnly() ? ", read-only" : "") + ", serial " + disk.serial());
        devices.put(lun, disk);
    }

    public Map<Integer, BlockDevice> devices() {
        return Map.copyOf(devices);
    }

    /** Flushes and closes each, whatever happens to the others. */
    @Override
    public void close() throws IOException {
        IOException first = null;
        for (BlockDevice disk : devices.values()) {
            try (disk) {
                disk.flush();
            } catch (IOException e) {
                first = requireNonNullElse(
                        first, new IOException(disk + " could not be flushed: " + e.getMessage(), e));
            }
        }
        if (first != null) {
            throw first;
        }
    }
}
