package dev.verbena.cli;

import dev.verbena.cli.disk.DiskSource;
import dev.verbena.cli.lun.LunChanges;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import picocli.CommandLine.Model.CommandSpec;

/** Builds the message with which {@code verbena target} refuses LUNs that conflict with its map. */
final class LunRefusal {
    private LunRefusal() {}

    static String message(LunChanges changes, CommandSpec given, Map<Integer, DiskSource> disks, int blockSize) {
        List<String> lines = new ArrayList<>();
        lines.add("These LUNs differ from those that the target served before. A host that still uses the old ones"
                + " could write to the wrong place.");
        changes.conflicts().forEach(conflict -> lines.add("  " + conflict));
        Set<Integer> blockSizes = changes.oldBlockSizes();
        Optional<Map<Integer, Integer>> numbers = changes.safeNumbers();
        if (blockSizes.size() > 1) {
            lines.add("These images had different block sizes, so one target cannot serve them all as before.");
        } else if (numbers.isEmpty()) {
            lines.add("Too few numbers are left that have never been used.");
        } else {
            SortedMap<Integer, DiskSource> kept = new TreeMap<>();
            disks.forEach((lun, disk) -> kept.put(numbers.get().getOrDefault(lun, lun), disk));
            lines.add("To keep the old numbers and block size, run:");
            lines.add("  "
                    + LunArguments.commandLine(
                            given, kept, blockSizes.stream().findAny().orElse(blockSize)));
        }
        lines.add("To make the change on purpose, log every host out of the target, and start it once with"
                + " --renumber.");
        return String.join(System.lineSeparator(), lines);
    }
}
