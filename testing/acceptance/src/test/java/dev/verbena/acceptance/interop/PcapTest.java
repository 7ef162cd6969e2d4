package dev.verbena.acceptance.interop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.acceptance.roce.CapturedIcrcs;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What {@code --pcap} writes of a ping with Linux or over shared memory, as tshark reads it. */
@Interop
class PcapTest {
    private static final int ROUNDS = 5;
    private static final int SIZE = 60_000;

    private static Recording ping(Lab lab, Link link, String provider, Path folder) throws Exception {
        InetSocketAddress address = lab.freshPort(link.guest());
        Path file = folder.resolve("ping.pcap");
        Command rping = Rping.serve(lab, address, SIZE);
        lab.verbena("ping %s --provider %s --count %d --size %d --pcap %s"
                        .formatted(Rping.text(address), provider, ROUNDS, SIZE, file))
                .awaitSuccess();
        Rping.assertRounds(rping, ROUNDS);
        Recording capture = Recording.in(lab, file);
        assertThat(capture.tshark(
                        "-o",
                        "ip.check_checksum:TRUE",
                        "-o",
                        "tcp.check_checksum:TRUE",
                        "-o",
                        "udp.check_checksum:TRUE",
                        "-Y",
                        "_ws.expert.group == \"Checksum\" || tcp.analysis.flags"))
                .isBlank();
        return capture;
    }

    @ParameterizedTest
    @EnumSource(names = {"IWARP_IPV4", "IWARP_IPV6"})
    void iwarpHasEveryMessageAndByteWithGoodCrcs(Link link, Lab lab, @TempDir Path folder) throws Exception {
        PingTest.assertRoundsWithCrc(IwarpTraffic.in(ping(lab, link, "iwarp", folder)), ROUNDS, SIZE);
    }

    @Test
    void shmIsRecordedAsIwarpWithEveryMessageAndByte(Lab lab, @TempDir Path folder) throws Exception {
        String address = Rping.text(lab.freshPort(InetAddress.getLoopbackAddress()));
        Path file = folder.resolve("ping.pcap");
        Command server = lab.verbena("ping --provider shm --listen " + address);
        server.awaitOutput("listening on");

        lab.verbena("ping %s --provider shm --count %d --size %d --pcap %s".formatted(address, ROUNDS, SIZE, file))
                .awaitSuccess();
        var _ = server.stop();

        PingTest.assertRounds(IwarpTraffic.in(Recording.in(lab, file)), ROUNDS, SIZE);
    }

    @Test
    void roceHasTheStartUpAndBothDirections(Lab lab, @TempDir Path folder) throws Exception {
        Recording capture = ping(lab, Link.ROCE_IPV4, "roce", folder);

        assertThat(RoceTraffic.assertWellFormed(capture)).contains(0x04, 0x0D, 0x0E, 0x0F, 0x11);
        assertThat(CapturedIcrcs.assertAllRight(folder.resolve("ping.pcap"), Link.ROCE_IPV4.host()))
                .contains(0, 1);
        assertThat(capture.tshark("-Y", "infiniband"))
                .contains("ConnectRequest", "ConnectReply", "ReadyToUse", "RDMA Write Last", "DisconnectReply");
    }
}
