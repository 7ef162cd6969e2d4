package dev.verbena.soft.roce;

import dev.verbena.soft.sim.Datagram;
import dev.verbena.verbs.RemoteRegion;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.stream.Stream;
import java.util.zip.CRC32;

/** RoCE packets as bytes, built apart from the code under test. */
public final class RoceWire {
    public static final int ASKS = 1 << 31;

    private RoceWire() {}

    /** A packet as it arrived. */
    @SuppressWarnings("ArrayRecordComponent")
    public record Seen(byte[] bytes) {
        public int opcode() {
            return bytes[0] & 0xFF;
        }

        int psn() {
            return word(8) & 0xFF_FFFF;
        }

        public boolean asks() {
            return word(8) < 0;
        }

        int syndrome() {
            return bytes[12] & 0xFF;
        }

        public int word(int at) {
            return ByteBuffer.wrap(bytes).getInt(at);
        }

        public long doubleWord(int at) {
            return ByteBuffer.wrap(bytes).getLong(at);
        }

        /** Of a management datagram. */
        public int attribute() {
            return word(20 + 16) >>> 16;
        }

        /** A word of a management datagram's body. */
        public int body(int at) {
            return word(20 + 24 + at);
        }

        /** Such as {@code 11@5/1f}: the opcode, the sequence number and an acknowledgement's syndrome. */
        @Override
        public String toString() {
            return "%02x@%d".formatted(opcode(), psn()) + (opcode() == 0x11 ? "/%02x".formatted(syndrome()) : "");
        }
    }

    /** A base header, the parts and the padding. Or {@link #ASKS} into the sequence number for an acknowledgement. */
    static byte[] packet(int opcode, int queuePair, int psn, byte[]... parts) {
        int length = Stream.of(parts).mapToInt(part -> part.length).sum();
        int pad = -length & 3;
        ByteBuffer packet = ByteBuffer.wrap(new byte[12 + length + pad])
                .putInt(opcode << 24 | pad << 20 | 0xFFFF)
                .putInt(queuePair)
                .putInt(psn);
        Stream.of(parts).forEach(packet::put);
        return packet.array();
    }

    public static byte[] words(int... words) {
        ByteBuffer bytes = ByteBuffer.wrap(new byte[4 * words.length]);
        bytes.asIntBuffer().put(words);
        return bytes.array();
    }

    public static byte[] range(RemoteRegion region, long offset, int length) {
        long address = region.address() + offset;
        return words((int) (address >> 32), (int) address, region.key(), length);
    }

    public static byte[] atomic(RemoteRegion region, long offset, int swapOrAdd, int compare) {
        long address = region.address() + offset;
        return words((int) (address >> 32), (int) address, region.key(), 0, swapOrAdd, 0, compare);
    }

    public static byte[] filled(int length, int value) {
        byte[] bytes = new byte[length];
        Arrays.fill(bytes, (byte) value);
        return bytes;
    }

    /** A management datagram of a class, its version and a method, in one word with the base version. */
    public static byte[] mad(int kind, int attribute, byte[] body) {
        return packet(0x64, 1, 0, words(0x8001_0000, 1, kind, 0, 0, 77, attribute << 16, 0), Arrays.copyOf(body, 232));
    }

    public static byte[] cm(int attribute, byte[] body) {
        return mad(0x0107_0203, attribute, body);
    }

    /** Adds the ICRC of an IPv4 packet with this ID and Don't Fragment. */
    public static Datagram seal(InetSocketAddress from, InetSocketAddress to, int ipId, byte[] packet) {
        ByteBuffer covered = ByteBuffer.allocate(36 + packet.length)
                .putLong(-1)
                .putInt(0x45FF_0000 + 32 + packet.length)
                .putInt(ipId << 16 | 0x4000)
                .putInt(0xFF11_FFFF)
                .put(from.getAddress().getAddress())
                .put(to.getAddress().getAddress())
                .putInt(from.getPort() << 16 | to.getPort())
                .putInt((12 + packet.length) << 16 | 0xFFFF)
                .put(packet);
        if (packet.length > 4) {
            covered.put(36 + 4, (byte) -1);
        }
        CRC32 crc = new CRC32();
        crc.update(covered.flip());
        byte[] sealed = Arrays.copyOf(packet, packet.length + 4);
        ByteBuffer.wrap(sealed).putInt(packet.length, Integer.reverseBytes((int) crc.getValue()));
        return new Datagram(from, to, sealed);
    }
}
