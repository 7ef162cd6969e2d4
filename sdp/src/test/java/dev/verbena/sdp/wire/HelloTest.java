package dev.verbena.sdp.wire;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.util.Arrays;
import java.util.HexFormat;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class HelloTest {
    @Test
    void aFullHelloHasTheStandardsLayout() {
        byte[] bytes = new Hello(16, 0x2040, 0xC001)
                .encode(InetAddress.ofLiteral("192.0.2.1"), InetAddress.ofLiteral("192.0.2.7"));

        assertThat(HexFormat.of().formatHex(bytes))
                .isEqualTo("00000010" + "0000005c" + "00".repeat(8) + "22400001" + "00002040" + "00002040" + "c0010000"
                        + "00".repeat(12) + "c0000201" + "00".repeat(12) + "c0000207" + "00".repeat(28));
    }

    @Property(tries = 200, seed = "6")
    void everyFormReadsBackHoweverItIsPadded(
            @ForAll @IntRange(min = 3, max = 65_535) int buffers,
            @ForAll @IntRange(min = 33) int bytes,
            @ForAll @IntRange(max = 65_535) int port,
            @ForAll @IntRange(min = Hello.SHORT_BYTES, max = 196) int padded)
            throws SdpViolation {
        Hello hello = new Hello(buffers, bytes, port);
        InetAddress host = InetAddress.ofLiteral("2001:db8::1");

        assertThat(Hello.decode(hello.encode(host, host))).isEqualTo(hello);
        assertThat(Hello.decode(Arrays.copyOf(hello.encode(Hello.SHORT_BYTES, host), padded)))
                .isEqualTo(hello);
        assertThat(Hello.decodeAck(Arrays.copyOf(hello.encodeAck(), padded))).isEqualTo(new Hello(buffers, bytes, 0));
    }

    @Property(tries = 2000, seed = "6")
    void aDamagedHelloIsUsableOrAViolation(
            @ForAll @IntRange(max = 31) int at, @ForAll byte value, @ForAll @IntRange(max = 40) int length) {
        byte[] bytes = new Hello(16, 256, 7).encode(Hello.FULL_BYTES, InetAddress.getLoopbackAddress());
        bytes[at] = value;
        try {
            Hello hello = Hello.decode(Arrays.copyOf(bytes, length));
            assertThat(hello.buffers()).isGreaterThan(SdpCredits.RESERVE);
            assertThat(hello.bufferBytes()).isGreaterThan(MessageType.SRC_AVAIL.headerBytes());
        } catch (SdpViolation violation) {
            assertThat(violation.getMessage()).startsWith("It").endsWith(".");
        }
    }
}
