package dev.verbena.nio;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbena.nio.device.Devices;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceOptions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The system property that gives the channels' devices a traffic class. */
class TrafficClassTest {
    private static final String PROPERTY = "verbena.nio.trafficClass";

    @AutoClose
    private final Devices devices = new Devices();

    @AfterEach
    void clearProperty() {
        System.clearProperty(PROPERTY);
    }

    /** Software RoCE shows a device's class when it refuses another at the same address. */
    @Test
    void aDeviceIsOpenedWithTheClass() throws Exception {
        System.setProperty(PROPERTY, "104");
        Device device = devices.toward("roce", Network.HOST, Network.HOST).device();
        DeviceOptions other = DeviceOptions.defaults().withProvider("roce").withTrafficClass(32);

        assertThatThrownBy(() -> Device.at(device.address(), other).close()).hasMessageContaining("has 104");
    }

    @ParameterizedTest
    @ValueSource(strings = {"256", "-1", "AF31"})
    void aValueThatIsNoClassIsNamed(String value) {
        System.setProperty(PROPERTY, value);

        assertThatThrownBy(() -> devices.at("iwarp", Network.HOST))
                .hasMessageContainingAll(PROPERTY, value, "from 0 to 255");
    }
}
