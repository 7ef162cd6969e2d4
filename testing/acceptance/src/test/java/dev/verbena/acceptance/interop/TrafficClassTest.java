package dev.verbena.acceptance.interop;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code --traffic-class} in pings with Linux, as tshark sees it on the link. */
@Interop
class TrafficClassTest {
    private static final int CLASS = 104;
    private static final int ROUNDS = 3;

    /** Large enough for GSO. */
    private static final int SIZE = 20_000;

    private static final String ROCE = "udp.dstport == 4791";

    /** The traffic classes that occur in one host's packets. */
    private static List<Integer> classesFrom(InetAddress host, String filter, Recording capture) throws Exception {
        boolean four = host instanceof Inet4Address;
        String from =
                "%s.src == %s && !icmp && !icmpv6 && %s".formatted(four ? "ip" : "ipv6", host.getHostAddress(), filter);
        return capture.tshark("-Y", from, "-T", "fields", "-e", four ? "ip.dsfield" : "ipv6.tclass")
                .lines()
                .map(Integer::decode)
                .distinct()
                .toList();
    }

    private static void callLinux(Lab lab, Link link, List<String> flags, String options) throws Exception {
        InetSocketAddress address = lab.freshPort(link.guest());
        Command rping = Rping.serve(lab, address, SIZE);
        lab.verbena(
                        flags,
                        "ping %s --traffic-class %d --count %d --size %d %s"
                                .formatted(Rping.text(address), CLASS, ROUNDS, SIZE, options))
                .awaitSuccess();
        Rping.assertRounds(rping, ROUNDS);
    }

    private static void serveLinux(Lab lab, Link link, String provider) throws Exception {
        InetSocketAddress address = lab.freshPort(link.host());
        lab.verbena("ping --provider %s --traffic-class %d --listen %s".formatted(provider, CLASS, Rping.text(address)))
                .awaitOutput("listening on");
        Rping.assertRounds(lab.guest(Rping.clientScript(address, SIZE, ROUNDS)), ROUNDS);
    }

    @ParameterizedTest(name = "{0}, native: {1}")
    @CsvSource({"ROCE_IPV4, true", "ROCE_IPV4, false", "ROCE_IPV6, true"})
    void aRoceClientMarksItsPacketsAndLinuxTakesTheClassFromItsRequest(
            Link link, boolean nativePath, Lab lab, @TempDir Path folder) throws Exception {
        Capture capture = lab.capture(link);
        Path own = folder.resolve("own.pcap");

        callLinux(lab, link, List.of("-Dverbena.roce.native=" + nativePath), "--provider roce --pcap " + own);

        assertThat(classesFrom(link.host(), ROCE, capture)).containsExactly(CLASS);
        assertThat(classesFrom(link.guest(), "infiniband.bth.destqp > 1", capture))
                .containsExactly(CLASS);
        assertThat(classesFrom(link.host(), ROCE, Recording.in(lab, own))).containsExactly(CLASS);
    }

    /** The JDK's IPv6 sockets drop what Linux answers, so only the request is seen. */
    @Test
    void theJdksSocketsMarkIpv6PacketsToo(Lab lab) throws Exception {
        Link link = Link.ROCE_IPV6;
        Capture capture = lab.capture(link);

        lab.verbena(
                        List.of("-Dverbena.roce.native=false"),
                        "ping %s --provider roce --traffic-class %d --timeout 0.5"
                                .formatted(Rping.text(lab.freshPort(link.guest())), CLASS))
                .awaitExit();

        assertThat(classesFrom(link.host(), ROCE, capture)).containsExactly(CLASS);
    }

    @ParameterizedTest
    @EnumSource(names = {"ROCE_IPV4", "ROCE_IPV6"})
    void aRoceServerMarksItsPacketsWhateverTheClientAskedFor(Link link, Lab lab) throws Exception {
        Capture capture = lab.capture(link);

        serveLinux(lab, link, "roce");

        assertThat(classesFrom(link.host(), ROCE, capture)).containsExactly(CLASS);
        assertThat(classesFrom(link.guest(), "infiniband.bth.destqp > 1", capture))
                .containsExactly(0);
    }

    @ParameterizedTest
    @EnumSource(names = {"IWARP_IPV4", "IWARP_IPV6"})
    void anIwarpClientMarksItsConnectionFromTheSynOn(Link link, Lab lab) throws Exception {
        Capture capture = lab.capture(link);

        callLinux(lab, link, List.of(), "--provider iwarp");

        assertThat(classesFrom(link.host(), "(tcp.flags.syn == 1 || tcp.len > 0)", capture))
                .containsExactly(CLASS);
    }

    @ParameterizedTest
    @EnumSource(names = {"IWARP_IPV4", "IWARP_IPV6"})
    void anIwarpServerMarksAllItsData(Link link, Lab lab) throws Exception {
        Capture capture = lab.capture(link);

        serveLinux(lab, link, "iwarp");

        assertThat(classesFrom(link.host(), "tcp.len > 0", capture)).containsExactly(CLASS);
    }
}
