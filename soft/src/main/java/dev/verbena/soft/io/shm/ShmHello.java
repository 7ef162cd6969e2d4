package dev.verbena.soft.io.shm;

import dev.verbena.soft.net.NetworkException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/**
 * The first message on a connection's socket, from the client. The client then makes the ring file, and sends one more
 * byte when that is ready. So the server knows the file's name, and removes it, whenever the client is killed.
 *
 * @param namespace the inode number of the client's network namespace
 * @param ringId the last part of the ring file's name
 */
record ShmHello(long namespace, long ringId, InetSocketAddress source, InetSocketAddress destination) {
    private static final int MAGIC = 0x5653_484D; // "VSHM"

    /** It covers this message, the {@link PeerNotification}s and the layout of {@link Ring}. */
    private static final int VERSION = 2;

    private static final int IPV6_BYTES = 16;
    static final int BYTES = 2 * Integer.BYTES + 2 * Long.BYTES + 2 * (1 + IPV6_BYTES + Short.BYTES);

    ByteBuffer encode() {
        ByteBuffer out = ByteBuffer.allocate(BYTES)
                .putInt(MAGIC)
                .putInt(VERSION)
                .putLong(namespace)
                .putLong(ringId);
        for (InetSocketAddress end : List.of(source, destination)) {
            byte[] address = end.getAddress().getAddress();
            out.put((byte) address.length)
                    .put(Arrays.copyOf(address, IPV6_BYTES))
                    .putChar((char) end.getPort());
        }
        return out.flip();
    }

    static ShmHello decode(ByteBuffer in) throws NetworkException {
        if (in.getInt() != MAGIC) {
            throw ShmErrors.incompatible("It is not a client of the shm provider.");
        }
        int version = in.getInt();
        if (version != VERSION) {
            throw ShmErrors.incompatible("Its rings have version " + version + ", and ours have " + VERSION + ".");
        }
        return new ShmHello(in.getLong(), in.getLong(), readAddress(in), readAddress(in));
    }

    private static InetSocketAddress readAddress(ByteBuffer in) throws NetworkException {
        int length = in.get();
        byte[] address = new byte[IPV6_BYTES];
        in.get(address);
        if (length != Integer.BYTES && length != IPV6_BYTES) {
            throw ShmErrors.incompatible("It named an address of " + length + " bytes.");
        }
        return new InetSocketAddress(toAddress(Arrays.copyOf(address, length)), in.getChar());
    }

    static InetAddress toAddress(byte[] address) {
        try {
            return InetAddress.getByAddress(address);
        } catch (UnknownHostException e) {
            throw new IllegalArgumentException("An IP address has 4 or 16 bytes", e);
        }
    }
}
