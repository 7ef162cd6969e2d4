package dev.verbena.acceptance.interop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.acceptance.roce.CapturedIcrcs;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code verbena ping} on software RoCE against Linux's {@code rping} on rxe, with tshark looking on. */
@Interop
class RocePingTest {
    private static final Link LINK = Link.ROCE_IPV4;
    private static final int SEND_ONLY = 0x04;
    private static final int WRITE_LAST = 0x08;
    private static final int READ_REQUEST = 0x0C;
    private static final int MANAGEMENT = 0x64;

    // Under loss there are enough rounds for some 700 packets each way, so that some are lost in all but one run in a
    // million.
    @ParameterizedTest(name = "{0} bytes, {1}% lost")
    @CsvSource({"64, 0, 100", "60000, 0, 20", "64, 2, 150", "60000, 2, 12"})
    void callsLinux(int size, int percent, int rounds, Lab lab) throws Exception {
        InetSocketAddress address = lab.freshPort(LINK.guest());
        Capture capture = lab.capture(LINK);
        Command rping = Rping.serve(lab, address, size);

        try (Loss loss = new Loss(lab, percent)) {
            lab.verbena("ping %s --provider roce --count %d --size %d".formatted(Rping.text(address), rounds, size))
                    .awaitSuccess();
            Rping.assertRounds(rping, rounds);
            assertThat(loss.dropped()).hasSize(2).allMatch(count -> count > 0 == percent > 0);
        }

        assertThat(RoceTraffic.assertWellFormed(capture)).contains(MANAGEMENT, SEND_ONLY);
        assertIcrcsAndGso(capture, size);
    }

    /** The server of rping sends nothing after its Write until that completes, so no later packet reveals the loss. */
    @Test
    void theLostEndOfAWriteFromLinuxIsAskedForWithANak(Lab lab) throws Exception {
        InetSocketAddress address = lab.freshPort(LINK.guest());
        Capture capture = lab.capture(LINK);
        Command rping = Rping.serve(lab, address, 60_000);

        try (Loss loss = Loss.ofEveryOther(lab, WRITE_LAST)) {
            lab.verbena("ping %s --provider roce --count 10 --size 60000".formatted(Rping.text(address)))
                    .awaitSuccess();
            Rping.assertRounds(rping, 10);
            assertThat(loss.dropped().getFirst()).isPositive();
        }

        assertThat(capture.tshark("-Y", "infiniband.aeth.syndrome == 0x60", "-T", "fields", "-e", "ip.src"))
                .contains(LINK.host().getHostAddress());
    }

    @ParameterizedTest(name = "{0} bytes, {1}% lost")
    @CsvSource({"64, 0, 100", "60000, 0, 20", "64, 2, 150", "60000, 2, 12"})
    void servesLinux(int size, int percent, int rounds, Lab lab) throws Exception {
        InetSocketAddress address = lab.freshPort(LINK.host());
        Capture capture = lab.capture(LINK);
        Command server = lab.verbena("ping --provider roce --listen " + Rping.text(address));
        server.awaitOutput("listening on");

        try (Loss loss = new Loss(lab, percent)) {
            Rping.assertRounds(lab.guest(Rping.clientScript(address, size, rounds)), rounds);

            assertThat(loss.dropped()).hasSize(2).allMatch(count -> count > 0 == percent > 0);
        }

        assertThat(RoceTraffic.assertWellFormed(capture)).contains(MANAGEMENT, SEND_ONLY, READ_REQUEST);
        assertIcrcsAndGso(capture, size);
    }

    /** Only GSO gives our packets an IP ID other than 0. */
    private static void assertIcrcsAndGso(Capture capture, int size) throws Exception {
        List<Integer> ipIds = CapturedIcrcs.assertAllRight(capture.file(), LINK.host());
        if (size > 64) {
            assertThat(ipIds).contains(0, 1, 2, 3);
        }
    }

    /** IPv6 has no IP ID to show GSO by, but the kernel counts a GSO message as one datagram. */
    @ParameterizedTest(name = "Linux is the server: {0}")
    @ValueSource(booleans = {true, false})
    void overIpv6WithLossItUsesGso(boolean linuxServes, Lab lab) throws Exception {
        Link link = Link.ROCE_IPV6;
        InetSocketAddress address = lab.freshPort(linuxServes ? link.guest() : link.host());
        Capture capture = lab.capture(link);
        long before = ipv6DatagramsSent();
        try (Loss loss = new Loss(lab, 2)) {
            if (linuxServes) {
                Command rping = Rping.serve(lab, address, 60_000);
                lab.verbena("ping %s --provider roce --count 12 --size 60000".formatted(Rping.text(address)))
                        .awaitSuccess();
                Rping.assertRounds(rping, 12);
            } else {
                lab.verbena("ping --provider roce --listen " + Rping.text(address))
                        .awaitOutput("listening on");
                Rping.assertRounds(lab.guest(Rping.clientScript(address, 60_000, 12)), 12);
            }
            assertThat(loss.dropped()).hasSize(2).allMatch(count -> count > 0);
        }
        long packets = CapturedIcrcs.assertAllRight(capture.file(), link.host()).size();
        assertThat(ipv6DatagramsSent() - before).isPositive().isLessThan(packets);
    }

    private static long ipv6DatagramsSent() throws IOException {
        String line = Files.readAllLines(Path.of("/proc/self/net/snmp6")).stream()
                .filter(counter -> counter.startsWith("Udp6OutDatagrams"))
                .findFirst()
                .orElseThrow();
        return Long.parseLong(line.substring("Udp6OutDatagrams".length()).strip());
    }
}
