package dev.verbena.soft.memory;

import dev.verbena.verbs.sync.ProgressLock;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;

/**
 * Numbers that cannot be guessed from earlier ones: SHA-256 of a secret and a counter. Unlike a {@code SecureRandom}
 * it allocates nothing, which matters since every grant takes one.
 */
public final class RandomKeys {
    private final ProgressLock lock = new ProgressLock();
    private final MessageDigest sha256;
    private final byte[] secret;
    private final ByteBuffer counter = ByteBuffer.allocate(Long.BYTES);
    private final ByteBuffer block = ByteBuffer.allocate(32).position(32);

    public RandomKeys(byte[] secret) {
        this.secret = secret.clone();
        try {
            sha256 = MessageDigest.getInstance("SHA-256");
        } catch (GeneralSecurityException e) {
            throw new AssertionError("Every JDK has SHA-256", e);
        }
    }

    @SuppressWarnings("ByteBufferBackingArray") // Both buffers are whole arrays.
    public int next() {
        try (var _ = lock.hold()) {
            if (!block.hasRemaining()) {
                sha256.update(secret);
                sha256.update(counter.putLong(0, counter.getLong(0) + 1).array());
                try {
                    sha256.digest(block.clear().array(), 0, block.capacity());
                } catch (GeneralSecurityException e) {
                    throw new AssertionError("A digest fits a block", e);
                }
            }
            return block.getInt();
        }
    }
}
