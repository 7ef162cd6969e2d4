package dev.verbena.acceptance.roce;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32;

/** Checks the ICRCs in a pcap file against the recorded IP headers, as an adapter would. tshark does not. */
public final class CapturedIcrcs {
    private static final int ETHERNET = 1;

    private CapturedIcrcs() {}

    /** Asserts that every RoCE packet's ICRC is right, and returns the IP IDs of one host's packets: 0 over IPv6. */
    public static List<Integer> assertAllRight(Path pcap, InetAddress sender) throws IOException {
        ByteBuffer file = ByteBuffer.wrap(Files.readAllBytes(pcap));
        file.order(file.get(0) == (byte) 0xA1 ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
        int linkBytes = file.getInt(20) == ETHERNET ? 14 : 0;
        List<Integer> ipIds = new ArrayList<>();
        for (int at = 24, frame = 1; at < file.limit(); at += 16 + file.getInt(at + 8), frame++) {
            byte[] packet = Arrays.copyOfRange(file.array(), at + 16 + linkBytes, at + 16 + file.getInt(at + 8));
            int version = (packet[0] & 0xFF) >> 4;
            boolean four = version == 4;
            ByteBuffer ip = ByteBuffer.wrap(packet);
            if ((four || version == 6) && packet[four ? 9 : 6] == 17 && ip.getChar(four ? 22 : 42) == 4791) {
                int end = (four ? 20 + ip.getChar(24) : 40 + ip.getChar(44)) - 4;
                assertThat(Integer.reverseBytes(ip.getInt(end)))
                        .as("the ICRC of frame %d", frame)
                        .isEqualTo(icrc(Arrays.copyOf(packet, end), four));
                if (Arrays.equals(sender.getAddress(), Arrays.copyOfRange(packet, four ? 12 : 8, four ? 16 : 24))) {
                    ipIds.add(four ? (int) ip.getChar(4) : 0);
                }
            }
        }
        assertThat(ipIds).as("the packets from %s", sender).isNotEmpty();
        return ipIds;
    }

    private static int icrc(byte[] packet, boolean four) {
        for (int variant : four ? new int[] {1, 8, 10, 11, 26, 27, 32} : new int[] {1, 2, 3, 7, 46, 47, 52}) {
            packet[variant] = -1;
        }
        if (!four) {
            packet[0] |= 0x0F;
        }
        CRC32 crc = new CRC32();
        crc.update(ByteBuffer.allocate(Long.BYTES).putLong(-1).array());
        crc.update(packet);
        return (int) crc.getValue();
    }
}
