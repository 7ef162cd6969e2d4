package dev.verbena.sdp.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.support.Timeouts;
import java.net.InetAddress;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class PumpTest {
    private static final Duration DEADLINE = Duration.ofSeconds(30);

    @Test
    void aThreadDoesNotSleepOnAConnectionThatItsOwnPostHasJustEnded() throws Exception {
        BackgroundPoller background = new BackgroundPoller(Duration.ofDays(1));
        try (Device device = Device.at(
                InetAddress.getLoopbackAddress(), DeviceOptions.defaults().withProvider("iwarp"))) {
            Endpoint endpoint = Endpoint.open(device, 0);
            Settings settings = new Settings(4096, 4096, 1024, false, DEADLINE);
            Conversation conversation = new Conversation(endpoint, Endpoint.hello(0), "nobody", settings);
            Pump pump = new Pump(conversation, new Watchdog(conversation, settings), background, () -> {});
            pump.start();
            Pump.Step untilEnded = () -> {
                // The probe is posted after the step has returned, and fails because the device has closed by then.
                conversation.probe();
                device.close();
                return conversation.hasEnded();
            };

            boolean done = assertTimeoutPreemptively(DEADLINE, () -> pump.await(untilEnded, Timeouts.FOREVER));

            assertThat(done).isTrue();
        } finally {
            background.close();
        }
    }
}
