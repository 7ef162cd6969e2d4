package dev.verbena.acceptance.interop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.acceptance.run.NativeRun;
import dev.verbena.acceptance.run.Outcome;
import dev.verbena.acceptance.run.RunningScript;
import java.net.InetSocketAddress;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Native programs under {@code verbena run}, against the same programs on Linux's rxe. */
@Interop
class RunTest {
    private static final Link LINK = Link.ROCE_IPV4;
    private static final String OURS = LINK.host().getHostAddress();
    private static final String THEIRS = LINK.guest().getHostAddress();

    private static final int ROUNDS = 100;

    /**
     * Fewer than the four packets a round that rping and the pingpong send each way, so that their last packets arrive.
     * A loss of 2% among these strikes in all but one run in a million.
     */
    private static final int LOSSY_PACKETS = 350;

    @AutoClose
    private final NativeRun run = new NativeRun();

    RunTest() throws Exception {}

    /** What the two ends printed. */
    private record Ends(Outcome ours, Command linux) {}

    private RunningScript start(Link link, String script) throws Exception {
        return run.start(script, "--yield", "--bind", link.host().getHostAddress());
    }

    /** @param await the function of our scripts that waits for the server */
    private Ends weServe(Lab lab, Link link, String await, String server, String client) throws Exception {
        RunningScript ours = start(link, server + " &\n" + await + "\necho listening\nwait $!");
        ours.awaitOutput("listening");
        Command linux = lab.guest(client);
        linux.awaitSuccess();
        return new Ends(ours.finish(), linux);
    }

    private Ends weCall(Link link, Command linux, String client) throws Exception {
        Outcome ours = start(link, client).finish().assertStatus(0);
        linux.awaitSuccess();
        return new Ends(ours, linux);
    }

    /** For programs that exchange their addresses over TCP, and differ only in the index of their GID. */
    private Ends overTcp(Lab lab, boolean weCall, String command) throws Exception {
        int port = lab.freshPort(LINK.host()).getPort();
        String ours = command.formatted(0, port);
        String theirs = command.formatted(1, port);
        if (!weCall) {
            return weServe(lab, LINK, "await_tcp " + port, ours, theirs + " " + OURS);
        }
        Command linux = lab.guest(theirs);
        lab.guest("until ss -Hltn sport = :" + port + " | grep -q .; do sleep 0.1; done")
                .awaitSuccess();
        return weCall(LINK, linux, ours + " " + THEIRS);
    }

    private static void assertLoss(Loss loss, int percent) throws Exception {
        assertThat(loss.dropped().stream().anyMatch(count -> count > 0)).isEqualTo(percent > 0);
    }

    @ParameterizedTest(name = "{0}, we call: {1}, {2}% loss")
    @CsvSource({
        "ROCE_IPV4, true, 0", "ROCE_IPV4, false, 0",
        "ROCE_IPV4, true, 2", "ROCE_IPV4, false, 2",
        "ROCE_IPV6, true, 0", "ROCE_IPV6, false, 0"
    })
    void rpingValidatesEveryRound(Link link, boolean weCall, int percent, Lab lab) throws Exception {
        InetSocketAddress address = lab.freshPort(weCall ? link.guest() : link.host());
        String client = Rping.clientScript(address, 4000, ROUNDS);
        try (Loss loss = Loss.amongFirst(lab, LOSSY_PACKETS, percent)) {
            Ends ends = weCall
                    ? weCall(link, Rping.serve(lab, address, 4000), client)
                    : weServe(lab, link, "await_rdma " + address.getPort(), Rping.script("-s", address, 4000), client);

            Rping.assertRounds(ends.linux(), ROUNDS);
            assertThat(ends.ours().assertSuccessAndSent(ROUNDS * 4000).out().lines())
                    .filteredOn(line -> line.contains("ping data: "))
                    .hasSize(ROUNDS);
            assertLoss(loss, percent);
        }
    }

    @ParameterizedTest(name = "we call: {0}, {1}% loss")
    @CsvSource({"true, 0", "false, 0", "true, 2", "false, 2"})
    void thePingpongChecksItsData(boolean weCall, int percent, Lab lab) throws Exception {
        try (Loss loss = Loss.amongFirst(lab, LOSSY_PACKETS, percent)) {
            Ends ends = overTcp(lab, weCall, "ibv_rc_pingpong -d rxe0 -g %d -p %d -c -e -n " + ROUNDS);

            assertThat(ends.ours().assertSuccessAndSent(ROUNDS * 4096).out()
                            + ends.linux().output())
                    .contains(ROUNDS + " iters")
                    .doesNotContain("invalid data");
            assertLoss(loss, percent);
        }
    }

    @ParameterizedTest(name = "we call: {0}, {1}% loss")
    @CsvSource({"true, 0", "false, 0", "true, 2", "false, 2"})
    void perftestWritesEveryMessage(boolean weCall, int percent, Lab lab) throws Exception {
        try (Loss loss = new Loss(lab, percent)) {
            Ends ends =
                    overTcp(lab, weCall, "ib_write_bw -d rxe0 -x %d -p %d -F -m 1024 -s 16384 -t 8 -u 17 -n " + ROUNDS);

            assertThat(ends.ours().assertStatus(0).counter(weCall ? "bytes_sent" : "bytes_received"))
                    .isGreaterThanOrEqualTo(ROUNDS * 16_384);
            assertLoss(loss, percent);
        }
    }

    @Test
    void sidrIsUnderstoodInBothDirections(Lab lab) throws Exception {
        // Its port is fixed.
        InetSocketAddress address = new InetSocketAddress(LINK.guest(), 7174);
        String udaddy = "udaddy -c 2 -C 5 -S 500";

        weCall(LINK, lab.guestServer(address, udaddy + " -b " + THEIRS), udaddy + " -s " + THEIRS)
                .ours()
                .assertSuccessAndSent(2 * 5 * 500);
        weServe(lab, LINK, "await_rdma " + address.getPort() + " 111", udaddy, udaddy + " -s " + OURS)
                .ours()
                .assertSuccessAndSent(2 * 5 * 500);
    }
}
