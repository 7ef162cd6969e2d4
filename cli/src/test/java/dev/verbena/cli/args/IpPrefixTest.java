package dev.verbena.cli.args;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.InetAddress;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class IpPrefixTest {
    @ParameterizedTest
    @CsvSource({
        "192.0.2.0/24, 192.0.2.255, true",
        "192.0.2.0/24, 192.0.3.0, false",
        "192.0.2.77/25, 192.0.2.127, true",
        "192.0.2.77/25, 192.0.2.128, false",
        "192.0.2.7, 192.0.2.7, true",
        "192.0.2.7, 192.0.2.6, false",
        "0.0.0.0/0, 203.0.113.1, true",
        "0.0.0.0/0, ::1, false",
        "::/0, 192.0.2.1, false",
        "fd00::/8, fdff::1, true",
        "[FD00::]/8, fe00::1, false",
        "192.0.2.0/24, ::ffff:192.0.2.1, true"
    })
    void aNetworkHoldsTheAddressesThatShareItsPrefix(String network, String address, boolean held) {
        assertThat(IpPrefix.parse(network).contains(InetAddress.ofLiteral(address)))
                .isEqualTo(held);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "localhost", "10/8", "10.0.0.0/", "10.0.0.0/33", "10.0.0.256", "::/129", "10.0.0.1:80"})
    void anythingElseIsRefused(String text) {
        assertThatThrownBy(() -> IpPrefix.parse(text)).hasMessageContaining("is not a network");
    }
}
