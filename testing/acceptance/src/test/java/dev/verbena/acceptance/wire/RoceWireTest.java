package dev.verbena.acceptance.wire;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.acceptance.interop.Interop;
import dev.verbena.acceptance.interop.Lab;
import dev.verbena.acceptance.interop.Link;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceOptions;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.TestFactory;

/** Software RoCE on this side against Linux's rxe, which the guest drives through {@code ibverbs}. */
@Interop
class RoceWireTest {
    private static final Link LINK = Link.ROCE_IPV4;

    private Device device;
    private Guest guest;

    @TestFactory
    Stream<DynamicNode> everyCaseInEveryPart(Lab lab) throws Exception {
        device = Device.at(LINK.host(), DeviceOptions.defaults().withProvider("roce"));
        guest = new Guest(lab, LINK, "ibverbs");
        assertThat(guest.casesBeyondIt(device)).as("what rxe cannot request").isEmpty();
        return guest.testsAgainst(device, "RoCE");
    }

    @AfterEach
    void close() throws Exception {
        if (device != null) {
            device.close();
        }
        if (guest != null) {
            guest.finish();
            assertThat(device.counters()).containsEntry("crc_errors", 0L).containsEntry("dropped_malformed", 0L);
            assertThat(device.counters().get("gso_frames_sent")).isPositive();
        }
    }
}
