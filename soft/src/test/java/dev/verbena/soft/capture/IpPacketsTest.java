package dev.verbena.soft.capture;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.soft.sim.Simulation;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.IntSummaryStatistics;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class IpPacketsTest {
    private static final InetSocketAddress ONE = new InetSocketAddress(Simulation.host(1), 1000);
    private static final InetSocketAddress OTHER = new InetSocketAddress(Simulation.host(2), 2000);

    /** Two bytes of payload reach every sum that there is. */
    private static IntSummaryStatistics checksums(Function<byte[], byte[]> packet, int at) {
        return IntStream.rangeClosed(0, 0xFFFF)
                .mapToObj(word -> packet.apply(new byte[] {(byte) (word >> 8), (byte) word}))
                .mapToInt(bytes -> ByteBuffer.wrap(bytes).getChar(at))
                .summaryStatistics();
    }

    @Test
    void aTcpChecksumMayBeZeroButIsNeverAllOnes() {
        IntSummaryStatistics seen =
                checksums(payload -> IpPackets.tcp(ONE, OTHER, 0, IpPackets.ACK, 1, 1, payload), 36);

        assertThat(seen.getMin()).isZero();
        assertThat(seen.getMax()).isEqualTo(0xFFFE);
    }

    @Test
    void aUdpChecksumMayBeAllOnesButIsNeverZero() {
        IntSummaryStatistics seen = checksums(payload -> IpPackets.udp(ONE, OTHER, 0, 0, payload), 26);

        assertThat(seen.getMin()).isOne();
        assertThat(seen.getMax()).isEqualTo(0xFFFF);
    }
}
