package dev.verbena.acceptance.soak;

import dev.verbena.srp.TargetAddress;
import dev.verbena.srp.client.InitiatorOptions;
import dev.verbena.srp.client.RemoteDisk;
import dev.verbena.srp.client.SrpInitiator;
import dev.verbena.verbs.Device;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.BitSet;
import java.util.List;
import java.util.SplittableRandom;

/** Writes to the peer's disk, and checks that whatever was acknowledged is there, across logins and kills. */
final class DiskWorkload implements SoakWorkload {
    private static final int BLOCK = 512;
    private static final int MAX_BLOCKS = 1024;

    private final InitiatorOptions options;
    private final TargetAddress target;
    private final byte[] written = new byte[SoakServers.DISK_BYTES];
    private final BitSet known = new BitSet();

    DiskWorkload(Device device, InetAddress peer) {
        // One name for all its lives, so that each login fences what the last left in flight.
        options = InitiatorOptions.defaults().withDevice(device).withIdentifiers(1, 1);
        target = TargetAddress.of(new InetSocketAddress(peer, SoakServers.DISK_PORT));
    }

    @Override
    public void run(SplittableRandom random) throws IOException, InterruptedException, SoakFailure {
        try (SrpInitiator initiator = SrpInitiator.connect(List.of(target), options)) {
            RemoteDisk disk = initiator.disk(0);
            for (int step = random.nextInt(200); step >= 0; step--) {
                int blocks = SoakWorkload.anySize(random, MAX_BLOCKS);
                int first = random.nextInt(SoakServers.DISK_BYTES / BLOCK - blocks + 1);
                if (random.nextBoolean()) {
                    write(disk, first, SoakWorkload.anyBytes(random, blocks * BLOCK));
                } else {
                    check(disk, first, blocks);
                }
            }
        }
    }

    private void write(RemoteDisk disk, int first, byte[] data) throws IOException {
        known.clear(first, first + data.length / BLOCK);
        disk.write((long) first * BLOCK, MemorySegment.ofArray(data));
        System.arraycopy(data, 0, written, first * BLOCK, data.length);
        known.set(first, first + data.length / BLOCK);
    }

    private void check(RemoteDisk disk, int first, int blocks) throws IOException, SoakFailure {
        MemorySegment data = MemorySegment.ofArray(new byte[blocks * BLOCK]);
        disk.read((long) first * BLOCK, data);
        for (long block = first; block < first + blocks; block++) {
            if (known.get((int) block)) {
                SoakFailure.checkEqual(
                        "Block " + block,
                        MemorySegment.ofArray(written).asSlice(block * BLOCK, BLOCK),
                        data.asSlice((block - first) * BLOCK, BLOCK));
            }
        }
    }
}
