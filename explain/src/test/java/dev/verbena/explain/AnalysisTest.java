package dev.verbena.explain;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.explain.analysis.Results;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class AnalysisTest {
    private static String retry(String host, String peer) {
        return host + ":1:2 [0] NCCL WARN NET/IB : Got completion from peer " + peer
                + "<4> with error 12, opcode 0, len 0, vendor err 129\n";
    }

    @Test
    void flushesAndEventsAreConsequencesEvenWhenAFlushPrintedFirst() throws IOException {
        Incident incident = Logs.only(
                Sample.named("SCST's target, with a flush that printed first").log());

        assertThat(incident.timeline())
                .extracting(Moment::kind)
                .containsExactly(Moment.Kind.CONSEQUENCE, Moment.Kind.FAULT, Moment.Kind.CONSEQUENCE);
        assertThat(incident.findings()).anyMatch(finding -> finding.contains("line 1 only printed first"));
    }

    @Test
    void aFaultThatReturnsIsFoldedAndAPortThatDropsLaterIsNotItsCause() throws IOException {
        List<Incident> incidents = Logs.explain("""
                [  100.000000] local QP operation err (QPN 00004a, WQE index 1, vendor syndrome 6f, opcode = 5e)
                [  400.000000] ib_srpt: ASYNC event= 10 on device= mlx4_0
                [  490.000000] ib_srpt: ASYNC event= 9 on device= mlx4_0
                [ 2100.000000] local QP operation err (QPN 00004b, WQE index 9, vendor syndrome 6f, opcode = 5e)
                """).incidents();

        assertThat(incidents).hasSize(2);
        assertThat(incidents.getFirst().findings())
                .contains("It recurs 2000 s later, at line 4, on a new queue pair, 0x4b.");
        assertThat(incidents.getFirst().fields())
                .contains(new Results.OfField("vendor code", "0x6f (111)", "unknown: it has no public meaning"));
        assertThat(String.join(" ", incidents.getLast().findings()))
                .contains("came back 90 s later", "300 s after the fault at line 1, so it did not cause that");
    }

    @Test
    void differentFaultsOnDifferentQueuePairsAreDifferentIncidentsWithTheirOwnFlushes() throws IOException {
        List<Incident> incidents = Logs.explain("""
                poll: qp_num=17 wc.status=4
                poll: qp_num=18 wc.status=1
                poll: qp_num=17 wc.status=5
                poll: qp_num=17 wc.status=5
                """).incidents();

        assertThat(incidents)
                .extracting(incident -> incident.facts().get("qpn") + " " + incident.count(Moment.Kind.CONSEQUENCE))
                .containsExactly("0x11 2", "0x12 0");
    }

    @Test
    void hostsAreMergedByTheirClocksInWhateverZone() throws IOException {
        Incident incident = new Explainer()
                .read(
                        "client",
                        Logs.stream("2024-02-09T04:05:09+00:00 elm app[1]: send: transport retry counter exceeded"))
                .read("server", Logs.stream("2024-02-09T05:05:06+01:00 fir app[1]: async event: IBV_EVENT_PORT_ERR"))
                .explain()
                .incidents()
                .getFirst();

        assertThat(incident.firstFault().file()).isEqualTo("server");
        assertThat(incident.findings()).anyMatch(finding -> finding.startsWith("fir failed first, 3 s before elm"));
    }

    @Test
    void withNoClocksTheEndThatHasTheFaultComesFirst() throws IOException {
        List<Incident> incidents = new Explainer()
                .read("client", Logs.stream("send: IBV_WC_REM_OP_ERR"))
                .read("server", Logs.stream("receive: IBV_WC_LOC_PROT_ERR"))
                .explain()
                .incidents();

        assertThat(incidents)
                .extracting(incident -> incident.firstFault().file())
                .containsExactly("server");
        assertThat(incidents.getFirst().findings()).anyMatch(finding -> finding.startsWith("server failed first"));
    }

    @Test
    void thePeerThatAllTheOthersComplainOfIsNamed() throws IOException {
        Incident incident = Logs.only(retry("elm", "192.0.2.9")
                + retry("fir", "192.0.2.9")
                + retry("oak", "192.0.2.1")
                + retry("ash", "192.0.2.9"));

        assertThat(incident.findings())
                .anyMatch(finding -> finding.startsWith("3 hosts complain of the same peer, 192.0.2.9"));
        assertThat(incident.nextSteps().getFirst()).startsWith("Start with 192.0.2.9");
        assertThat(Logs.only(retry("elm", "192.0.2.9") + retry("fir", "192.0.2.8"))
                        .findings())
                .noneMatch(finding -> finding.contains("same peer"));
    }

    @Test
    void theLinesOfInterleavedRanksKeepTheirOwnQueuePairs() throws IOException {
        Incident incident = Logs.explain("""
                [elm:1:0:1] ib_mlx5_log.c:177  Local protection on mlx5_0:1/IB (synd 0x4 vend 0x51 hw_synd 0/2)
                [fir:2:0:2] ib_mlx5_log.c:177  RC QP 0x222 wqe[7]: RDMA_READ s--
                [elm:1:0:1] ib_mlx5_log.c:177  RC QP 0x111 wqe[7]: SEND s--
                """).incidents().getFirst();

        assertThat(incident.facts()).containsEntry("qpn", "0x111");
    }

    @Test
    void aBadPointerIsTracedToTheGoodOneThatSharesItsLowHalf() throws IOException {
        Incident incident =
                Logs.only(Sample.named("a pointer with a damaged upper half").log());

        assertThat(String.join(" ", incident.findings()))
                .contains("rcx + 0x40", "probably fffffa8073a51c20", "replaced by 0x2");
        assertThat(incident.fields())
                .extracting(Field::value)
                .contains("ipoib!recv_done+0x30", "d:\\src\\ipoib\\port.c:412");
    }

    @Test
    void aFreedAddressIsTracedToItsRegistrationUnlessItWasDeregistered() throws IOException {
        String log = Sample.named("memory freed while it is registered").log();

        assertThat(String.join(" ", Logs.only(log).findings()))
                .contains(
                        "freeing 86c10000, which line 1 had registered",
                        "by ibal!cep_cleanup",
                        "trigger came earlier, at line 2");
        assertThat(Logs.only(log.replace("BugCheck", "Deregister buffer 86c10000\nBugCheck"))
                        .findings())
                .noneMatch(finding -> finding.contains("freeing"));
    }

    @Test
    void aLogThatCannotAnswerSaysWhichWould() throws IOException {
        Explanation explanation = Logs.explain("The other host shows a blue screen.\nib_srpt: failed send status= 5\n");

        assertThat(explanation.incidents().getFirst().nextSteps()).anyMatch(step -> step.contains("log of the peer"));
        assertThat(explanation.notes()).singleElement().asString().contains("!analyze -v");
    }

    @Test
    void aVendorCodeIsDecodedOnlyWithItsStatusAndFolkloreIsMarked() {
        assertThat(Explainer.decode(Map.of("status", "4", "vendor", "81"))
                        .fields()
                        .getLast()
                        .meaning())
                .contains("folklore");
        assertThat(Explainer.decode(Map.of("status", "IBV_WC_RETRY_EXC_ERR", "vendor", "0xa"))
                        .fields()
                        .getLast()
                        .meaning())
                .contains("Broadcom", "header");
        assertThat(Explainer.decode(Map.of("vendor", "0x51")).fields().getLast().meaning())
                .startsWith("unknown");
    }
}
