package dev.verbena.acceptance.interop;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetSocketAddress;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** {@code verbena ping} against Linux's {@code rping} on siw, with tshark looking on. */
@Interop
class PingTest {
    private static final int ROUNDS = 100;
    private static final int CONNECTIONS = 50;

    record Run(Link link, int size, boolean crc) {
        String flags() {
            return " --size " + size + (crc ? "" : " --no-crc");
        }

        @Override
        public String toString() {
            return link + ", " + size + " bytes, " + (crc ? "CRC" : "no CRC");
        }
    }

    static Stream<Run> runs() {
        return Stream.of(Link.IWARP_IPV4, Link.IWARP_IPV6)
                .flatMap(link -> Stream.of(64, 60_000)
                        .flatMap(size -> Stream.of(new Run(link, size, true), new Run(link, size, false))));
    }

    @ParameterizedTest
    @MethodSource("runs")
    void callsLinux(Run run, Lab lab) throws Exception {
        InetSocketAddress address = lab.freshPort(run.link.guest());
        Capture capture = lab.capture(run.link);
        Command rping = Rping.serve(lab, address, run.size);

        lab.verbena("ping " + Rping.text(address) + " --count " + ROUNDS + run.flags())
                .awaitSuccess();

        Rping.assertRounds(rping, ROUNDS);
        assertDecodes(capture, run);
    }

    @ParameterizedTest
    @MethodSource("runs")
    void servesLinux(Run run, Lab lab) throws Exception {
        InetSocketAddress address = lab.freshPort(run.link.host());
        Capture capture = lab.capture(run.link);
        Command server = lab.verbena("ping --listen " + Rping.text(address) + run.flags());
        server.awaitOutput("listening on");

        Rping.assertRounds(lab.guest(Rping.clientScript(address, run.size, ROUNDS)), ROUNDS);

        assertServed(server, 1, ROUNDS);
        assertDecodes(capture, run);
    }

    @Test
    @Lengthy
    void callsLinuxFiftyTimesInARow(Lab lab) throws Exception {
        InetSocketAddress address = lab.freshPort(Link.IWARP_IPV4.guest());
        Capture capture = lab.capture(Link.IWARP_IPV4);
        lab.guestServer(address, Rping.script("-s -P", address, 64));

        for (int call = 0; call < CONNECTIONS; call++) {
            lab.verbena("ping " + Rping.text(address) + " --count 2").awaitSuccess();
        }

        assertRoundsWithCrc(IwarpTraffic.in(capture), 2 * CONNECTIONS, 64);
    }

    @Test
    void servesLinuxFiftyTimesInARow(Lab lab) throws Exception {
        InetSocketAddress address = lab.freshPort(Link.IWARP_IPV4.host());
        Command server = lab.verbena("ping --listen " + Rping.text(address));
        server.awaitOutput("listening on");

        Command calls = lab.guest(
                "for _ in {1..%d}; do %s || exit; done".formatted(CONNECTIONS, Rping.clientScript(address, 64, 2)));

        Rping.assertRounds(calls, 2 * CONNECTIONS);
        assertServed(server, CONNECTIONS, 2);
    }

    /** The server prints a line when it listens, and one for each caller that has gone. */
    private static void assertServed(Command server, int callers, int rounds) throws Exception {
        Lab.await(() -> server.output().lines().count() > callers);
        assertThat(server.output().lines().skip(1))
                .hasSize(callers)
                .allMatch(line -> line.endsWith(" " + rounds + " rounds"));
    }

    private static void assertDecodes(Capture capture, Run run) throws Exception {
        IwarpTraffic traffic = IwarpTraffic.in(capture);
        if (run.crc) {
            assertRoundsWithCrc(traffic, ROUNDS, run.size);
        } else {
            assertRounds(traffic, ROUNDS, run.size);
            assertThat(traffic.crcRequests())
                    .as("start-up frames that ask for CRCs")
                    .isZero();
        }
    }

    static void assertRoundsWithCrc(IwarpTraffic traffic, int rounds, int size) {
        assertRounds(traffic, rounds, size);
        assertThat(traffic.goodCrcs())
                .as("good CRCs")
                .isEqualTo(traffic.frames().size());
    }

    static void assertRounds(IwarpTraffic traffic, int rounds, int size) {
        assertThat(traffic.complaints()).isEmpty();
        assertThat(traffic.count(IwarpTraffic.SEND)).as("Sends").isEqualTo(4L * rounds);
        assertThat(traffic.count(IwarpTraffic.READ_REQUEST)).as("Read Requests").isEqualTo(rounds);
        assertThat(traffic.taggedBytes(IwarpTraffic.READ_RESPONSE))
                .as("bytes read")
                .isEqualTo((long) rounds * size);
        assertThat(traffic.taggedBytes(IwarpTraffic.WRITE)).as("bytes written").isEqualTo((long) rounds * size);
        assertThat(traffic.count(IwarpTraffic.TERMINATE)).as("Terminates").isZero();
    }
}
