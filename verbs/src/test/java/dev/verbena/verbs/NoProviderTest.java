package dev.verbena.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.junit.jupiter.api.Test;

/** This module's tests have no provider on their class path. */
class NoProviderTest {
    @Test
    void openingADeviceSaysWhichJarToAdd() {
        assertThat(Device.providers()).isEmpty();
        assertThatThrownBy(() -> Device.at(InetAddress.ofLiteral("127.0.0.1")))
                .isInstanceOf(RdmaException.class)
                .hasMessage("""
                        No provider has a device at 127.0.0.1 [no-device]
                          No provider is installed.
                          Check that verbena-soft is on the class path or the module path.""");
    }

    @Test
    void anUnresolvedPeerIsNamed() {
        assertThatThrownBy(() -> Device.toward(InetSocketAddress.createUnresolved("nowhere.invalid", 1)))
                .isInstanceOf(RdmaException.class)
                .hasMessageContainingAll("nowhere.invalid", "[bad-address-config]");
    }

    @Test
    void aCursorShowsNothingBeforeAPoll() {
        Completions cursor = new Completions(1);

        assertThat(cursor.next()).isFalse();
        assertThatIllegalStateException().isThrownBy(cursor::id).withMessageContaining("next()");
    }
}
