package dev.verbena.acceptance.run;

import static dev.verbena.acceptance.run.PairProgram.FAULTS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** {@code --fault}, {@code --seed} and {@code --pcap}. Strict mode is on where it must not count an injected fault. */
@NativeTest
class InjectedFaultsTest {
    private static final int ROUND_TRIP_BYTES = 2 * 4096;

    @Test
    void lostPacketsAreSentAgainAndTheDataArrivesIntact(NativeRun run) throws Exception {
        Outcome outcome = FAULTS.play(run, "round-trips", "--fault", "loss=2%", "--seed", "1", "--strict");

        assertThat(outcome.assertSuccessAndSent(100 * ROUND_TRIP_BYTES).err()).isEmpty();
        assertThat(outcome.counter("injected_losses")).isPositive();
        assertThat(outcome.counter("retransmissions")).isPositive();
    }

    @Test
    void aFailedRunNamesItsSeedWhichLosesTheSamePacketsAgain(NativeRun run) throws Exception {
        String command = FAULTS.build(run, "datagrams");

        Outcome first = run.run(command + "; exit 3", "--fault", "loss=10%").assertStatus(3);
        String seed = first.report().path("seed").toString();
        Outcome replay = run.run(command, "--fault", "loss=10%", "--seed", seed);
        Outcome one = run.run(command, "--fault", "loss=10%", "--seed", "1");
        Outcome two = run.run(command, "--fault", "loss=10%", "--seed", "2");

        assertThat(first.err()).contains("--seed " + seed + " replays");
        assertThat(replay.assertSuccessAndSent(20 * 8).out()).isEqualTo(first.out());
        assertThat(one.assertStatus(0).out()).isNotEqualTo(two.assertStatus(0).out());
    }

    @Test
    void aDelayAppliesToTheRequestAndToItsAcknowledgement(NativeRun run) throws Exception {
        Outcome outcome = FAULTS.play(run, "time-a-write", "--fault", "delay=50ms");

        long millis = Long.parseLong(
                outcome.assertSuccessAndSent(ROUND_TRIP_BYTES).out().strip());
        assertThat(millis).isGreaterThanOrEqualTo(100);
        assertThat(outcome.counter("injected_delays")).isPositive();
        assertThat(outcome.report().propertyNames()).contains("version", "faults", "findings", "counters", "seed");
    }

    @Test
    void theChosenRequestFailsAfterTheEarlierOnesAndTheLaterOnesAreFlushed(NativeRun run) throws Exception {
        Outcome outcome = FAULTS.play(
                run, "five-writes", "--fault", "send=3:REM_ACCESS_ERR", "--fault", "send=9:GENERAL_ERR", "--strict");

        assertThat(outcome.assertSuccessAndSent(2 * 64).out()).isEqualTo("0 0 10 5 5 ");
        assertOneInjectedFault(outcome, "bad-remote-buffer");
        assertThat(outcome.err()).contains("--fault send=9:GENERAL_ERR never happened");
    }

    @Test
    void theChosenRegistrationFailsWithEnomem(NativeRun run) throws Exception {
        // Each end has registered its buffer before.
        Outcome outcome = FAULTS.play(run, "three-registrations", "--fault", "register=4", "--strict");

        assertThat(outcome.assertSuccessAndSent(ROUND_TRIP_BYTES).out()).isEqualTo("0 12 0 ");
        assertOneInjectedFault(outcome, "memlock-limit");
    }

    @ParameterizedTest
    @ValueSource(strings = {"loss=100%", "port-down=0s.."})
    void aTimeoutThatAFaultCausesCountsAsInjected(String fault, NativeRun run) throws Exception {
        Outcome outcome = FAULTS.play(run, "lose-everything", "--fault", fault, "--strict");

        assertOneInjectedFault(outcome.assertStatus(0), "peer-unreachable");
        assertThat(outcome.counter("frames_sent")).isPositive();
        assertThat(outcome.counter("bytes_received")).isZero();
    }

    @Test
    void anOutageRaisesThePortsEventsAndAConnectionOutlastsIt(NativeRun run) throws Exception {
        // The program may miss the first ones on a busy host.
        String[] outages = IntStream.rangeClosed(1, 100)
                .mapToObj(second -> "--fault=port-down=%1$ds..%1$d.3s".formatted(second))
                .toArray(String[]::new);

        assertThat(FAULTS.play(run, "outage", outages)
                        .assertSuccessAndSent(ROUND_TRIP_BYTES)
                        .err())
                .isEmpty();
    }

    @Test
    void aBadSpecIsRefusedBeforeTheCommandStarts(NativeRun run) throws Exception {
        Outcome outcome =
                run.shell("verbena run --fault loss=2 -- echo started").assertStatus(2);

        assertThat(outcome.out()).isEmpty();
        assertThat(outcome.err()).contains("'loss=2' needs a percentage");
    }

    @Test
    void tsharkDissectsWhatTheCommandsOwnProcessesSentEachOther(NativeRun run) throws Exception {
        Programs.require("tshark", "tshark");
        run.run("""
                rping -s -C 3 -p %1$d &
                await_rdma %1$d
                rping -c -C 3 -p %1$d -a 127.0.0.1
                wait $!
                """.formatted(NativeRun.freePort()), "--pcap", "run.pcap").assertSuccessAndSent(3 * 64);

        String packets = run.shell("tshark -n -r run.pcap --disable-protocol rpcordma --disable-protocol smb_direct")
                .assertStatus(0)
                .out();

        assertThat(packets)
                .contains("CM: ConnectRequest", "CM: ConnectReply", "CM: ReadyToUse", "CM: DisconnectRequest")
                .contains("RC Send Only", "RC RDMA Read Request", "RC RDMA Read Response Only", "RC RDMA Write Only")
                .contains("RC Acknowledge")
                .doesNotContain("Malformed");
    }

    private static void assertOneInjectedFault(Outcome outcome, String cause) {
        JsonNode faults = outcome.report().path("faults");
        assertThat(faults).as("%s", outcome).hasSize(1);
        assertThat(faults.path(0).path("injected").asBoolean()).isTrue();
        assertThat(faults.path(0).path("cause").asString()).isEqualTo(cause);
        assertThat(outcome.err()).contains(faults.path(0).path("text").asString());
    }
}
