package dev.verbena.cli.disk;

import dev.verbena.cli.args.Sizes;
import dev.verbena.srp.client.RemoteDisk;

/**
 * What a load does.
 *
 * @param size the bytes in a request
 */
public record LoadPlan(IoPattern mix, int readPercent, int size, int depth, boolean verify) {
    public boolean writes() {
        return readPercent < 100;
    }

    /** The part of the extent that the load will use: whole requests, and no more than can be verified. */
    public Extent fit(Extent extent) {
        RemoteDisk disk = extent.disk();
        if (size % disk.blockSize() != 0 || extent.offset() % disk.blockSize() != 0) {
            throw new IllegalArgumentException(
                    "--bs and --offset must be multiples of the disk's block size, " + disk.blockSize());
        }
        if (size > disk.maxTransferBytes()) {
            throw new IllegalArgumentException(
                    "--bs is more than the " + Sizes.format(disk.maxTransferBytes()) + " that the disk takes at once");
        }
        long pieces = Math.min(extent.length() / size, verify ? BlockVerifier.MAX_PIECES : Long.MAX_VALUE);
        if (pieces == 0) {
            throw new IllegalArgumentException(
                    "--bs is more than the " + Sizes.format(extent.length()) + " to be loaded");
        }
        if (verify && pieces < depth) {
            throw new IllegalArgumentException(
                    "With --verify, requests must not overlap, and only " + pieces + " fit. Lower --depth or --bs");
        }
        return new Extent(disk, extent.offset(), pieces * size);
    }
}
