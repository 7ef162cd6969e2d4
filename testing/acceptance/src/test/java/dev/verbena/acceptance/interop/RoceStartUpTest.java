package dev.verbena.acceptance.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbena.verbs.Access;
import dev.verbena.verbs.Connection;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.ManagementDatagram;
import dev.verbena.verbs.RejectedException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What software RoCE and Linux make of each other's refusals and silences. */
@Interop
class RoceStartUpTest {
    private static final Link LINK = Link.ROCE_IPV4;
    private static final DeviceOptions ROCE = DeviceOptions.defaults().withProvider("roce");

    @Test
    void eachEndLearnsThatNobodyListensAtTheOther(Lab lab) throws Exception {
        try (Device device = Device.at(LINK.host(), ROCE)) {
            assertThatThrownBy(() -> device.connect(lab.freshPort(LINK.guest())))
                    .isInstanceOf(RejectedException.class)
                    .hasMessageContaining("Nothing listens");

            Command rping = lab.guest(Rping.clientScript(lab.freshPort(LINK.host()), 64, 1));
            rping.awaitExit();
            assertThat(rping.output()).contains("RDMA_CM_EVENT_REJECTED, error 8");
        }
    }

    @Test
    void linuxAnswersAManagementClassThatItDoesNotServe() throws Exception {
        try (Device device = Device.at(LINK.host(), ROCE)) {
            ManagementDatagram question = ManagementDatagram.of(0x09, 1, ManagementDatagram.GET, 0x10);

            assertThat(device.askManagement(LINK.guest(), question, Lab.DEADLINE)
                            .status())
                    .isEqualTo(0x0C);
        }
    }

    @Test
    void linuxAnswersTheProbesOfAnIdleConnectionAndItsProgramSeesNone(Lab lab) throws Exception {
        InetSocketAddress address = lab.freshPort(LINK.guest());
        Command rping = Rping.serve(lab, address, RpingSteps.SIZE);
        try (Device device = Device.at(LINK.host(), ROCE.withStallTimeout(Duration.ofSeconds(1)));
                Connection connection = device.connect(address)) {
            assertThat(Lab.await(() -> connection.counters().get("frames_received") >= 2))
                    .as("probes were answered")
                    .isTrue();

            RpingSteps.offer(
                    connection, RpingSteps.source(connection, "still here").remote());
            RpingSteps.offer(
                    connection,
                    device.allocate(RpingSteps.SIZE, Access.REMOTE_WRITE).remote());
        }
        Rping.assertRounds(rping, 1);
    }

    /** Linux answers with a UDP checksum of 0, which IPv6 drops short of any socket that the JDK can open. */
    @Test
    void overIpv6LinuxsAnswersNeverReachTheJdksSockets(Lab lab) throws Exception {
        Capture capture = lab.capture(Link.ROCE_IPV6);
        String peer = Rping.text(lab.freshPort(Link.ROCE_IPV6.guest()));
        Command ping = lab.verbena(List.of("-Dverbena.roce.native=false"), "ping --provider roce --timeout 3 " + peer);

        assertThat(ping.awaitExit()).isOne();
        assertThat(ping.output()).contains("peer-unreachable", "UDP checksum");
        assertThat(capture.tshark("-Y", "infiniband.cm.rej.reason == 8 && udp.checksum == 0"))
                .isNotBlank();
    }

    @Test
    void besideRxeThePortIsTakenAndTheMessageSaysSo(Lab lab) throws Exception {
        Command ping = lab.guest(lab.verbenaScript("ping --provider roce --listen :7174"));

        assertThat(ping.awaitExit()).isOne();
        assertThat(ping.output()).contains("address-in-use", "4791", "rxe");
    }
}
