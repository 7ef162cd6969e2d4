package dev.verbena.srp.client.scan;

/**
 * What a disk says of itself.
 *
 * @param identity its designators from VPD page 83, in hex
 * @param maxUnmapBlocks 0 if it cannot unmap
 */
public record DiskProperties(
        String vendor,
        String product,
        String serial,
        String identity,
        int blockSize,
        long blockCount,
        boolean readOnly,
        int maxTransferBytes,
        long maxUnmapBlocks) {

    /** A disk may have grown, and still be the same. */
    public boolean isSameDiskAs(DiskProperties earlier) {
        return identity.equals(earlier.identity)
                && serial.equals(earlier.serial)
                && blockSize == earlier.blockSize
                && blockCount >= earlier.blockCount;
    }

    @Override
    public String toString() {
        return "'" + serial + "' with " + blockCount + " blocks of " + blockSize + " bytes";
    }
}
