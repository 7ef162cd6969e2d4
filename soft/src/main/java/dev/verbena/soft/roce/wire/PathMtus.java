package dev.verbena.soft.roce.wire;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.OptionalInt;

/** How path MTUs relate to the MTUs of interfaces, and how a peer or a user is told which one to use. */
public final class PathMtus {
    public static final int LEAST = 256;
    public static final int OF_ETHERNET = 1024;

    private static final int ETHERNET_MTU = 1500;

    /** The longest UDP payload that an interface with Ethernet's usual MTU sends over IPv4. */
    public static final int ETHERNET_UDP_PAYLOAD = ETHERNET_MTU - 28;

    /** What Linux's RDMA CM allows for headers when it chooses a path MTU ({@code iboe_get_mtu}). */
    private static final int OVERHEAD_BYTES = 96;

    private PathMtus() {}

    static boolean isValid(int mtu) {
        return mtu >= LEAST && mtu <= RocePacket.MAX_MTU && Integer.bitCount(mtu) == 1;
    }

    public static int ofInterface(int interfaceMtu) {
        return Integer.highestOneBit(Math.clamp(interfaceMtu - OVERHEAD_BYTES, LEAST, RocePacket.MAX_MTU));
    }

    /** The path MTU to try when a payload of more than {@link #LEAST} bytes is lost and no probe shows the limit. */
    public static int guessBelow(int lostBytes) {
        return Math.min(OF_ETHERNET, Integer.highestOneBit(lostBytes - 1));
    }

    public static String advice(int mtuToTry, int mtuInUse) {
        return "Try a path MTU of %d, with --mtu %d or DeviceOptions.withMtu. To keep %d, give every interface on the path an MTU of %d or more."
                .formatted(mtuToTry, mtuToTry, mtuInUse, mtuInUse + OVERHEAD_BYTES);
    }

    public static String adviceForLinux(int mtuToTry) {
        return "A Linux caller takes its path MTU from its interface: for %d, run 'ip link set DEVICE mtu %d' there. Or raise the MTU of this end and of the path."
                .formatted(mtuToTry, mtuToTry == OF_ETHERNET ? ETHERNET_MTU : mtuToTry + OVERHEAD_BYTES);
    }

    /**
     * The private data of a REJ or DREQ that names the path MTU to use. It is text, so that it can be read in a capture
     * and by the user of any program that prints it. The 1 is the version of its format.
     */
    public static byte[] notice(int mtu) {
        return ("verbena/1 mtu-mismatch: use a path MTU of " + mtu + ".").getBytes(StandardCharsets.US_ASCII);
    }

    /** The path MTU that private data names, if it is a notice of one below that in use. */
    public static OptionalInt inNotice(byte[] privateData, int mtuInUse) {
        for (int mtu = LEAST; mtu < mtuInUse; mtu *= 2) {
            byte[] notice = notice(mtu);
            if (Arrays.equals(notice, Arrays.copyOf(privateData, notice.length))) {
                return OptionalInt.of(mtu);
            }
        }
        return OptionalInt.empty();
    }
}
