package dev.verbena.soft.io.linux;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * Converts between socket addresses and {@code sockaddr_in} or {@code sockaddr_in6}. It remembers recent ones, so that
 * traffic with the same peers allocates nothing. An instance serves one direction.
 */
final class SocketAddresses {
    static final int AF_INET = 2;
    static final int AF_INET6 = 10;

    /** The room for either struct, in whole words. The kernel takes a length that is more than it needs. */
    static final int BYTES = 32;

    private static final int SET_BITS = 7;

    private record Entry(InetSocketAddress address, long word0, long word1, long word2, long word3) {}

    /** Each hash has two places, so that two peers never evict each other. */
    private final @Nullable Entry[] entries = new Entry[2 << SET_BITS];

    void write(InetSocketAddress address, MemorySegment into, long at) {
        int set = setOf(address.hashCode());
        Entry entry = entries[set];
        if (entry == null || !isSame(entry.address, address)) {
            entry = entries[set + 1];
            if (entry == null || !isSame(entry.address, address)) {
                entry = remember(set, encode(address));
            }
        }
        into.set(JAVA_LONG, at, entry.word0);
        into.set(JAVA_LONG, at + 8, entry.word1);
        into.set(JAVA_LONG, at + 16, entry.word2);
        into.set(JAVA_LONG, at + 24, entry.word3);
    }

    InetSocketAddress read(MemorySegment from, long at) {
        long word0 = from.get(JAVA_LONG, at);
        long word1 = from.get(JAVA_LONG, at + 8);
        long word2 = from.get(JAVA_LONG, at + 16);
        long word3 = from.get(JAVA_LONG, at + 24);
        int set = setOf(word0 ^ word1 ^ word2);
        for (int place = set; place < set + 2; place++) {
            Entry entry = entries[place];
            if (entry != null
                    && entry.word0 == word0
                    && entry.word1 == word1
                    && entry.word2 == word2
                    && entry.word3 == word3) {
                return entry.address;
            }
        }
        InetSocketAddress address = decode(from.asSlice(at, BYTES).toArray(JAVA_BYTE));
        return remember(set, new Entry(address, word0, word1, word2, word3)).address;
    }

    private static int setOf(long key) {
        return 2 * (int) ((key * 0x9E37_79B9_7F4A_7C15L) >>> (Long.SIZE - SET_BITS));
    }

    private Entry remember(int set, Entry entry) {
        entries[set + 1] = entries[set];
        entries[set] = entry;
        return entry;
    }

    /** {@code equals} ignores the scope, which chooses the interface for a link-local address. */
    private static boolean isSame(InetSocketAddress one, InetSocketAddress other) {
        return one.equals(other) && scopeOf(one) == scopeOf(other);
    }

    private static int scopeOf(InetSocketAddress address) {
        return address.getAddress() instanceof Inet6Address six ? six.getScopeId() : 0;
    }

    private static Entry encode(InetSocketAddress address) {
        boolean six = address.getAddress() instanceof Inet6Address;
        ByteBuffer struct = ByteBuffer.allocate(BYTES)
                .putChar(2, (char) address.getPort())
                .put(six ? 8 : 4, address.getAddress().getAddress())
                .order(ByteOrder.nativeOrder())
                .putChar(0, (char) (six ? AF_INET6 : AF_INET))
                .putInt(24, scopeOf(address));
        return new Entry(address, struct.getLong(0), struct.getLong(8), struct.getLong(16), struct.getLong(24));
    }

    private static InetSocketAddress decode(byte[] bytes) {
        ByteBuffer struct = ByteBuffer.wrap(bytes);
        int port = struct.getChar(2);
        boolean six = struct.order(ByteOrder.nativeOrder()).getChar(0) == AF_INET6;
        byte[] ip = new byte[six ? 16 : 4];
        struct.get(six ? 8 : 4, ip);
        int scope = six ? struct.getInt(24) : 0;
        try {
            return new InetSocketAddress(
                    scope == 0 ? InetAddress.getByAddress(ip) : Inet6Address.getByAddress(null, ip, scope), port);
        } catch (UnknownHostException e) {
            throw new AssertionError("Both lengths are those of IP addresses", e);
        }
    }
}
