package dev.verbena.acceptance.wire;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.acceptance.interop.Interop;
import dev.verbena.acceptance.interop.Lab;
import dev.verbena.acceptance.interop.Link;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.RdmaException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.TestFactory;

/** Software iWARP on this side against Linux's siw, which the guest drives through {@code ibverbs}. */
@Interop
class IwarpWireTest {
    private static final Link LINK = Link.IWARP_IPV4;

    // siw sends no ready-to-receive message when it calls, and one case has its listener speak first.
    private static final DeviceOptions IWARP =
            DeviceOptions.defaults().withProvider("iwarp").withSpeakFirstAfter(Duration.ofMillis(50));

    private final List<Device> devices = new ArrayList<>();
    private Guest guest;

    @TestFactory
    Stream<DynamicNode> everyCaseInEveryPart(Lab lab) throws Exception {
        guest = new Guest(lab, LINK, "ibverbs");
        Device withCrc = open(IWARP);
        assertThat(guest.casesBeyondIt(withCrc))
                .as("what siw cannot request")
                .hasSize(2)
                .allMatch(name -> name.contains("Invalidate"));
        // siw never asks for CRCs, so this side decides.
        return Stream.concat(
                guest.testsAgainst(withCrc, "CRC"), guest.testsAgainst(open(IWARP.withCrc(false)), "no CRC"));
    }

    private Device open(DeviceOptions options) throws RdmaException {
        devices.add(Device.at(LINK.host(), options));
        return devices.getLast();
    }

    @AfterEach
    void close() throws Exception {
        devices.forEach(Device::close);
        if (guest != null) {
            guest.finish();
        }
    }
}
