package dev.verbena.srp.scsi;

import dev.verbena.srp.block.BlockDevice;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The disks of one target. It neither owns nor closes the devices.
 *
 * <p>A unit's number is its LUN, and the numbers may have gaps. Its index is its place in the order of those numbers.
 */
public final class LogicalUnits {
    /** All that flat space addressing reaches (SAM-5 4.7.7.3). */
    public static final int MAX_UNITS = LunAddress.COUNT;

    private final int[] numbers;
    private final List<LogicalUnit> units;
    private final Set<Nexus> nexuses = ConcurrentHashMap.newKeySet();

    /** Numbers the devices from 0. */
    public LogicalUnits(List<BlockDevice> devices) {
        this(numberFromZero(devices));
    }

    /**
     * Refuses a device with an invalid geometry, and two devices with one serial, which a host would take for one disk.
     */
    public LogicalUnits(SortedMap<Integer, BlockDevice> devices) {
        if (devices.isEmpty() || devices.size() > MAX_UNITS) {
            throw new IllegalArgumentException("a target has 1 to " + MAX_UNITS + " disks, not " + devices.size());
        }
        numbers = devices.keySet().stream().mapToInt(Integer::intValue).toArray();
        for (int number : numbers) {
            if (number < 0 || number >= MAX_UNITS) {
                throw new IllegalArgumentException("a LUN must be from 0 to " + (MAX_UNITS - 1) + ", not " + number);
            }
        }
        List<BlockDevice> inOrder = List.copyOf(devices.values());
        units = IntStream.range(0, numbers.length)
                .mapToObj(i -> new LogicalUnit(i, numbers[i], inOrder.get(i)))
                .toList();
        Map<String, LogicalUnit> bySerial = new HashMap<>();
        for (LogicalUnit unit : units) {
            LogicalUnit twin = bySerial.putIfAbsent(unit.serial(), unit);
            if (twin != null) {
                throw new IllegalArgumentException("LUNs " + numberOf(twin.index()) + " and " + numberOf(unit.index())
                        + " have the same serial, " + unit.serial());
            }
        }
    }

    public static SortedMap<Integer, BlockDevice> numberFromZero(List<? extends BlockDevice> devices) {
        SortedMap<Integer, BlockDevice> byLun = new TreeMap<>();
        devices.forEach(device -> byLun.put(byLun.size(), device));
        return byLun;
    }

    public int size() {
        return units.size();
    }

    /** The index of the unit with these eight bytes, or -1. */
    public int indexOf(long lun) {
        int number = (int) (lun >>> 48) & (MAX_UNITS - 1);
        return LunAddress.encode(number) == lun ? Math.max(-1, Arrays.binarySearch(numbers, number)) : -1;
    }

    public int numberOf(int index) {
        return numbers[index];
    }

    /**
     * Creates an initiator's nexus. It starts with no unit attention, which Linux would log as a warning at each login.
     */
    public Nexus newNexus() {
        var nexus = new Nexus(this);
        nexuses.add(nexus);
        return nexus;
    }

    /** Raises a unit attention for every initiator, which its next command for that logical unit reports. */
    public void reset(int unit) {
        Objects.checkIndex(unit, units.size());
        nexuses.forEach(nexus -> nexus.raiseAttention(unit));
    }

    @Nullable
    LogicalUnit find(long lun) {
        int index = indexOf(lun);
        return index < 0 ? null : units.get(index);
    }

    void forget(Nexus nexus) {
        nexuses.remove(nexus);
    }
}
