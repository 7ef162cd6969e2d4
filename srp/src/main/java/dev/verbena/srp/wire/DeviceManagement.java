package dev.verbena.srp.wire;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.verbena.verbs.ManagementDatagram;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The management class through which InfiniBand and RoCE hosts list their I/O controllers. */
public final class DeviceManagement {
    public static final int CLASS = 0x06;
    public static final int VERSION = 1;

    public static final int IO_UNIT_INFO = 0x10;
    public static final int CONTROLLER_PROFILE = 0x11;
    public static final int SERVICE_ENTRIES = 0x12;

    // A response's status.
    public static final int BAD_VERSION = 0x0004;
    public static final int UNSUPPORTED = 0x000C;
    public static final int BAD_FIELD = 0x001C;
    public static final int NO_CONTROLLER = 0x0100;

    public static final int ENTRIES_PER_MAD = 4;
    public static final String OUR_NAME = "Verbena SRP target";

    /** An attribute starts at byte 64 of a datagram. */
    private static final int CLASS_HEADER_BYTES = 40;

    private static final int ENTRY_BYTES = 48;
    private static final int ENTRY_NAME_BYTES = 40;
    private static final int NAME = 64;
    private static final int NAME_BYTES = 64;
    private static final char SRP_PROTOCOL = 0x0108;
    private static final Pattern SRP_SERVICE = Pattern.compile("SRP\\.T10:(?:0x)?(\\p{XDigit}{1,16})");

    /** An IOControllerProfile. */
    public record Profile(long guid, String name, boolean speaksSrp, int services) {}

    /** One of the ServiceEntries. */
    public record Service(String name, long id) {
        public static Service of(long idExtension, long id) {
            return new Service("SRP.T10:%016x".formatted(idExtension), id);
        }

        /** Nothing, if it is no SRP service. */
        public OptionalLong idExtension() {
            Matcher parts = SRP_SERVICE.matcher(name);
            return parts.matches() ? OptionalLong.of(Long.parseUnsignedLong(parts.group(1), 16)) : OptionalLong.empty();
        }
    }

    private DeviceManagement() {}

    private static ByteBuffer attribute(byte[] data) {
        return ByteBuffer.wrap(data, CLASS_HEADER_BYTES, data.length - CLASS_HEADER_BYTES)
                .slice();
    }

    private static ByteBuffer blank() {
        return attribute(new byte[ManagementDatagram.DATA_BYTES]);
    }

    /** An IOUnitInfo with one slot, which has a controller. */
    public static byte[] encodeUnit() {
        return blank().putChar(0, (char) 1).put(2, (byte) 1).put(4, (byte) 0x10).array();
    }

    /** The slots that have a controller, counted from 1. */
    public static List<Integer> decodeUnit(byte[] data) {
        ByteBuffer unit = attribute(data);
        return IntStream.range(0, Byte.toUnsignedInt(unit.get(2)))
                .filter(index -> (unit.get(4 + index / 2) >> (index % 2 == 0 ? 4 : 0) & 0xF) == 1)
                .mapToObj(index -> index + 1)
                .toList();
    }

    public static byte[] encodeProfile(long guid, int credits, int readDepth, int iuBytes, int rdmaBytes) {
        return blank().putLong(0, guid)
                .putChar(28, (char) 0x0100) // I/O class: storage, as in SRP revision 16a.
                .putChar(30, (char) 0x609E)
                .putChar(32, SRP_PROTOCOL)
                .putChar(34, (char) 1)
                .putChar(40, (char) credits)
                .put(43, (byte) readDepth)
                .putInt(44, iuBytes)
                .putInt(48, rdmaBytes)
                .put(52, (byte) 0x2B) // Sends both ways, and its own Reads and Writes.
                .put(54, (byte) 1)
                .put(NAME, OUR_NAME.getBytes(US_ASCII))
                .array();
    }

    public static Profile decodeProfile(byte[] data) {
        ByteBuffer profile = attribute(data);
        return new Profile(
                profile.getLong(0),
                Ascii.read(profile, NAME, NAME_BYTES),
                profile.getChar(32) == SRP_PROTOCOL,
                Byte.toUnsignedInt(profile.get(54)));
    }

    /** The modifier that asks a slot for some of its services. */
    public static int servicesOf(int slot, int first, int last) {
        return slot << 16 | last << 8 | first;
    }

    public static byte[] encodeService(Service service) {
        return blank().put(0, service.name().getBytes(US_ASCII))
                .putLong(ENTRY_NAME_BYTES, service.id())
                .array();
    }

    public static List<Service> decodeServices(byte[] data, int count) {
        ByteBuffer entries = attribute(data);
        return IntStream.range(0, count)
                .map(index -> index * ENTRY_BYTES)
                .mapToObj(at ->
                        new Service(Ascii.read(entries, at, ENTRY_NAME_BYTES), entries.getLong(at + ENTRY_NAME_BYTES)))
                .toList();
    }
}
