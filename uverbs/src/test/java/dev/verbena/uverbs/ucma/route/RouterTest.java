package dev.verbena.uverbs.ucma.route;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.InetAddress;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RouterTest {
    private static final InetAddress OWN = InetAddress.ofLiteral("127.1.1.1");

    /** A host whose interface has 192.0.2.2. */
    private record Around(InetAddress otherRun, InetAddress otherDevice) implements Host {
        @Override
        public boolean hasAddress(InetAddress address) {
            return address.equals(InetAddress.ofLiteral("192.0.2.2"));
        }

        @Override
        public boolean hasDeviceAt(InetAddress address) {
            return address.equals(otherDevice);
        }

        @Override
        public Optional<InetAddress> findRunWith(long serviceId) {
            return Optional.ofNullable(otherRun);
        }
    }

    @ParameterizedTest(name = "{0}, bound here: {1}, run: {2}, device: {3}")
    @CsvSource({
        "127.0.0.1, true,  127.2.2.2, 127.0.0.1, 127.1.1.1",
        "127.0.0.1, false, 127.2.2.2, 127.0.0.1, 127.2.2.2",
        "127.0.0.1, false,          , 127.0.0.1, 127.0.0.1",
        "127.0.0.1, false,          ,          , 127.1.1.1",
        "::1,       false, 127.2.2.2,          , 127.2.2.2",
        "::1,       false,          , ::1      , 127.1.1.1",
        "127.1.1.1, false, 127.2.2.2,          , 127.1.1.1",
        "127.0.0.2, true,  127.2.2.2, 127.0.0.2, 127.0.0.2",
        "192.0.2.2, true,  127.2.2.2,          , 127.1.1.1",
        "192.0.2.2, false, 127.2.2.2,          , 127.2.2.2",
        "192.0.2.2, true,           , 192.0.2.2, 192.0.2.2"
    })
    void aCallGoesToTheDeviceThatItNamesOrElseToThisRunBeforeAnother(
            String called, boolean boundHere, String otherRun, String otherDevice, String chosen) {
        Router router = new Router(OWN, new Around(parse(otherRun), parse(otherDevice)));

        assertThat(router.deviceFor(parse(called), 1, boundHere)).isEqualTo(parse(chosen));
    }

    private static InetAddress parse(String address) {
        return address == null ? null : InetAddress.ofLiteral(address);
    }

    @Test
    void anotherHostIsReachedOnlyFromAnAddressOfItsIpVersionThatIsNotOnLoopback() throws Exception {
        InetAddress bound = InetAddress.ofLiteral("192.0.2.2");
        InetAddress remote = InetAddress.ofLiteral("192.0.2.9");

        assertThat(new Router(bound, Host.EMPTY).sourceFor(remote)).isEqualTo(bound);
        assertThatThrownBy(() -> new Router(OWN, Host.EMPTY).sourceFor(remote)).hasMessageContaining("--bind");
        assertThatThrownBy(() -> new Router(bound, Host.EMPTY).sourceFor(InetAddress.ofLiteral("2001:db8::1")))
                .hasMessageContaining("other IP version");
    }
}
