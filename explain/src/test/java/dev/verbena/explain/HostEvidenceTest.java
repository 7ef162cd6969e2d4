package dev.verbena.explain;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.doctor.Doctor;
import dev.verbena.doctor.Finding;
import dev.verbena.doctor.Snapshot;
import dev.verbena.verbs.Cause;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HostEvidenceTest {
    private static final String NCCL = "elm:1:2 [0] NCCL WARN ";
    private static final String NO_MEMORY = NCCL + "Call to ibv_reg_mr failed with error Cannot allocate memory";
    private static final String ACCESS_ERROR =
            NCCL + "NET/IB : Got completion from peer 192.0.2.2<4> with error 10, opcode 0, len 0, vendor err 136";

    @TempDir
    Path folder;

    private HostTree elm;
    private HostTree fir;

    @BeforeEach
    void makeHosts() throws IOException {
        elm = new HostTree(folder, "elm", 1);
        fir = new HostTree(folder, "fir", 2);
    }

    private static Incident explain(String log, HostTree... hosts) throws IOException {
        Explainer explainer = new Explainer().read("log", Logs.stream(log));
        for (HostTree host : hosts) {
            explainer.addHost(host.snapshot());
        }
        return explainer.explain().incidents().getFirst();
    }

    private static String retryOn(String device) {
        return "[elm:1:0:1] ib_mlx5_log.c:177  Transport retry count exceeded on " + device
                + ":1/RoCE (synd 0x15 vend 0x81 hw_synd 0/0)";
    }

    private static void assertSettled(Incident incident, Cause cause, String check) {
        assertThat(incident.causes()).singleElement().satisfies(suspect -> {
            assertThat(suspect.cause()).isEqualTo(cause);
            assertThat(suspect.confidence()).isEqualTo(Confidence.CERTAIN);
        });
        assertThat(incident.facts()).containsEntry("host_check", check);
    }

    private static void assertUnsettled(Incident incident) {
        assertThat(incident.facts()).doesNotContainKey("host_check");
        assertThat(incident.findings()).anyMatch(finding -> finding.startsWith("Nothing that the doctor finds"));
    }

    @Test
    void aProblemThatFitsBecomesTheOneCauseWithItsEvidenceAndItsFix() throws IOException {
        Finding finding = Doctor.check(List.of(elm.memlock("65536").snapshot()))
                .findings()
                .getFirst();

        Incident incident = explain(NO_MEMORY, elm);

        assertSettled(incident, Cause.MEMLOCK_LIMIT, "memlock-low");
        assertThat(incident.causes().getFirst().why()).contains("elm", finding.text());
        assertThat(incident.nextSteps()).singleElement().asString().endsWith(finding.fix());
    }

    @Test
    void aLinkThatTheLogNamesByItsInterfaceIsNotRuledOut() throws IOException {
        String log =
                "[ 7.000001] mlx5_core 0000:11:00.0 eth1: Link down\n[ 7.500001] mydrv: send failed: IB_WC_RETRY_EXC_ERR\n";

        assertThat(explain(log, elm.portDown(1), fir).findings())
                .noneMatch(finding -> finding.contains("the port is active"));
    }

    @Test
    void aPeerWithAPortAndADeviceIsMatchedToItsSnapshot() throws IOException {
        String log = "worker_pool.cpp:9] Worker: Process failed for slice (opcode: 1, length: 65536, local_nic: mlx5_0,"
                + " peer_nic: 192.0.2.2:12001@mlx5_0, dest_rkey: 7, retry_cnt: 0): transport retry counter exceeded\n";

        assertThat(explain(log, elm, fir).findings())
                .anyMatch(finding -> finding.startsWith("Ruled out by the snapshots"));
    }

    @Test
    void aProblemThatCannotExplainTheFailureIsNotItsCause() throws IOException {
        elm.memlock("65536");

        assertUnsettled(explain(ACCESS_ERROR, elm));
        assertUnsettled(explain(NCCL + "Call to ibv_reg_mr failed with error Bad address", elm));
        assertUnsettled(explain(NCCL + "Call to ibv_create_qp failed with error Invalid argument", elm));
    }

    @Test
    void thePeersLimitDoesNotExplainALocalRegistration() throws IOException {
        assertUnsettled(explain(NO_MEMORY, elm, fir.memlock("65536")));
    }

    @Test
    void aSnapshotUnderAnotherNameIsNeverCertain() throws IOException {
        Incident incident = explain(NO_MEMORY, fir.memlock("65536"));

        assertThat(incident.causes().getFirst().confidence()).isEqualTo(Confidence.LIKELY);
        assertThat(incident.findings()).anyMatch(finding -> finding.startsWith("No snapshot has the name"));
    }

    @Test
    void aCauseThatIsRuledOutGoesLastWithTheReasonAndLosesItsStep() throws IOException {
        Incident incident = explain(NO_MEMORY, elm);

        assertThat(incident.causes().getFirst().cause()).isEqualTo(Cause.RESOURCE_LIMIT);
        assertThat(incident.causes().getLast().cause()).isEqualTo(Cause.MEMLOCK_LIMIT);
        assertThat(incident.causes().getLast().why()).contains("on elm, locked memory is not limited");
        assertThat(incident.nextSteps()).noneMatch(step -> step.contains("ulimit"));
    }

    @Test
    void neitherAHighLimitNorAnUnknownOneIsRuledOut() throws IOException {
        assertThat(explain(NO_MEMORY, elm.memlock("8589934592"))
                        .causes()
                        .getFirst()
                        .cause())
                .isEqualTo(Cause.MEMLOCK_LIMIT);
        assertThat(explain(NO_MEMORY, elm.without("proc/self/limits"))
                        .causes()
                        .getFirst()
                        .cause())
                .isEqualTo(Cause.MEMLOCK_LIMIT);
    }

    @Test
    void aPortThatIsDownCountsOnlyIfItIsTheOneThatFailed() throws IOException {
        elm.portDown(1);

        assertUnsettled(explain(retryOn("mlx5_0"), elm));
        assertUnsettled(explain(NCCL + "NET/IB : Got completion with error 12, opcode 0, len 0, vendor err 129", elm));
        assertThat(explain(retryOn("mlx5_1"), elm).facts()).containsEntry("host_check", "port-down");
    }

    @Test
    void unequalMtusSettleAnAccessError() throws IOException {
        assertSettled(explain(ACCESS_ERROR, elm, fir.mtu(0, 1500).mtu(1, 1500)), Cause.MTU_MISMATCH, "mtu-differs");
    }

    @Test
    void equalMtusAreRuledOutOnlyWithBothEnds() throws IOException {
        assertThat(explain(ACCESS_ERROR, elm).nextSteps().getFirst()).contains("active_mtu");
        assertThat(explain(ACCESS_ERROR, elm, fir).nextSteps()).noneMatch(step -> step.contains("MTU"));
    }

    @Test
    void aThirdHostsMtuDoesNotExplainAFailureBetweenTwoOthers() throws IOException {
        HostTree oak = new HostTree(folder, "oak", 3).mtu(0, 1500).mtu(1, 1500);

        assertUnsettled(explain(ACCESS_ERROR, elm, fir, oak));
    }

    @Test
    void aSnapshotThatIsNotOfTheNamedPeerNeitherSettlesNorRulesOut() throws IOException {
        HostTree oak = new HostTree(folder, "oak", 3);

        assertThat(explain(ACCESS_ERROR, elm, oak).nextSteps().getFirst()).contains("active_mtu");
        assertThat(explain(ACCESS_ERROR, elm, oak.mtu(0, 1500).mtu(1, 1500))
                        .causes()
                        .getFirst()
                        .confidence())
                .isEqualTo(Confidence.LIKELY);
    }

    @Test
    void anEmptyGidSlotSettlesAFailedMoveToRtr() throws IOException {
        Incident incident = explain(
                NCCL + "Call to ibv_modify_qp failed with error Invalid argument",
                elm.environment("NCCL_IB_GID_INDEX=5"));

        assertSettled(incident, Cause.BAD_ADDRESS_CONFIG, "gid-index-empty");
    }

    @Test
    void withoutSnapshotsTheLastStepAsksForThem() throws IOException {
        assertThat(explain(NO_MEMORY).nextSteps().getLast()).contains("--host .");
        assertThat(explain(ACCESS_ERROR).nextSteps().getLast()).contains("verbena doctor --json");
        assertThat(explain(NO_MEMORY, elm).nextSteps()).noneMatch(step -> step.contains("--host"));
    }

    @Test
    void healthyHostsNeverBecomeTheCause() throws IOException {
        Snapshot first = elm.snapshot();
        Snapshot second = fir.snapshot();

        for (Sample sample : Sample.all()) {
            Explainer explainer = new Explainer().read("log", Logs.stream(sample.log()));
            for (Incident incident :
                    explainer.addHost(first).addHost(second).explain().incidents()) {
                assertThat(incident.facts()).as(sample.name()).doesNotContainKey("host_check");
                assertThat(incident.causes()).as(sample.name()).isNotEmpty();
                assertThat(incident.nextSteps()).as(sample.name()).isNotEmpty();
            }
        }
    }
}
