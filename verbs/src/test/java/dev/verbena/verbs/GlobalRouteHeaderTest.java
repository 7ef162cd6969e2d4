package dev.verbena.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.support.Addresses;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GlobalRouteHeaderTest {
    /** From 192.168.0.1, with a right checksum. */
    private static final String IPV4 = "45000073000040004011b861c0a80001c0a800c7";

    @ParameterizedTest
    @ValueSource(strings = {"00", "60", "ff"})
    void anIpv4HeaderIsFoundWhateverTheUndefinedBytesHold(String filler) {
        assertThat(sourceOf(filler.repeat(20) + IPV4)).isEqualTo(InetAddress.ofLiteral("192.168.0.1"));
    }

    @Test
    void aGidThatLooksLikeTheStartOfAnIpv4HeaderIsStillAGid() {
        String header = "6000000000081b40" + "fe800000000000000002c903" + "45001234" + "fe80".repeat(8);

        assertThat(sourceOf(header)).isEqualTo(InetAddress.ofLiteral("fe80::2:c903:4500:1234"));
    }

    private static InetAddress sourceOf(String header) {
        return Addresses.ofGid(
                GlobalRouteHeader.sourceGid(MemorySegment.ofArray(HexFormat.of().parseHex(header))));
    }
}
