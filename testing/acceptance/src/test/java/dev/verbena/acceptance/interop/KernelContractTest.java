package dev.verbena.acceptance.interop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.acceptance.adapter.Kit;
import dev.verbena.acceptance.adapter.WrittenReport;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/**
 * {@code scripts/test-adapter}, and so the contract suite and the benchmark, inside the guest, on each of the kernel's
 * devices. It runs from a kit and with no root, and writes {@code report.txt} in the lab's shared folder, under
 * {@code contract-DEVICE}. What it may skip is listed in the resource {@code DEVICE.skips}.
 */
@Interop
@Lengthy
class KernelContractTest {
    private static final Duration LONGEST_RUN = Duration.ofMinutes(20);

    /** perftest is left out on iWARP, where its own two ends race as they connect. */
    @ParameterizedTest(name = "{0}", quoteTextArguments = false)
    @CsvSource({"rxe0, 198.18.0.2, 198.18.0.2, rxe, 3", "siw0, 198.18.1.2, siw0 --no-perftest, siw, 1"})
    @Timeout(1500)
    void theSuiteAndTheBenchmarkPassAndOnlyWhatIsListedIsSkipped(
            String device, String address, String argument, String driver, int figures, Lab lab) throws Exception {
        WrittenReport report = runCommand(lab, Lab.SHARE.resolve("contract-" + device), argument);

        assertThat(report.fact("Result")).isEqualTo("PASSED");
        assertThat(report.fact("Device")).startsWith(device + " at " + address + " ");
        assertThat(report.fact("Driver")).startsWith(driver);
        assertThat(report.fact("Kernel log")).endsWith(", 0 warnings");
        assertThat(report.tests("passed")).hasSizeGreaterThan(400);
        assertThat(report.section("Tests")).allMatch(line -> line.matches("(passed|skipped) .*"));
        assertThat(report.tests("skipped")).containsExactlyInAnyOrderElementsOf(listedSkips(device));

        JsonNode bench = report.json("Benchmark on this host: JSON");
        assertThat(bench.path("provider").asString()).isEqualTo("ibverbs");
        assertThat(bench.path("peer").asString()).startsWith(address + ":");
        assertThat(bench.has("crc")).isFalse();
        assertThat(report.section("Benchmark on this host").stream().skip(1))
                .as("the rows, each with Verbena's figure, and with perftest's and their ratio if it ran")
                .hasSize(8)
                .allMatch(row ->
                        row.matches("(send|write|read) .*( +[0-9,.]+){%d}( +-){%d}".formatted(figures, 3 - figures)));
    }

    private static WrittenReport runCommand(Lab lab, Path folder, String argument) throws Exception {
        lab.host("rm", "-rf", folder.toString()).awaitSuccess();
        var _ = Kit.pack(Lab.CHECKOUT, folder.resolve("kit"));
        // The shared folder is not cached, so the guest runs from a copy. It has no udev to open the device files to
        // users.
        Files.writeString(folder.resolve("run"), """
                rm -rf /run/contract && cp -r kit /run/contract && chmod -R a+rX /run/contract
                mount -o remount,size=2200m /dev/shm
                restricted=$(sysctl -n kernel.dmesg_restrict)
                modes=$(stat -c 'chmod %%a %%n;' /dev/infiniband/*)
                sysctl -q kernel.dmesg_restrict=0
                chmod a+rw /dev/infiniband/{uverbs*,rdma_cm}
                chmod a+rwx .
                export JAVA_HOME=%s
                export VERBENA_JAVA_OPTS='-XX:TieredStopAtLevel=1 -XX:CompileThresholdScaling=5 -Xmx256m -XX:-UsePerfData'
                timeout -k 60 %d setpriv --reuid 65534 --regid 65534 --clear-groups \\
                  /run/contract/test-adapter %s --output report.txt --effort 20 --region-gib 2 --seconds 0.05
                status=$?
                eval "$modes"
                sysctl -q kernel.dmesg_restrict="$restricted"
                echo $status >status
                """.formatted(
                        System.getProperty("java.home"), LONGEST_RUN.toSeconds(), argument));

        // Detached, since it outlasts the deadline of a guest's command.
        lab.guest("cd " + folder + " && setsid -f bash run >output 2>&1").awaitSuccess();
        Path status = folder.resolve("status");
        while (!Lab.await(() -> Files.exists(status) && Files.size(status) > 0)) {
            lab.guest("echo the guest is alive").awaitSuccess();
        }

        assertThat(Files.readString(status).strip())
                .as("the status of the command, which printed:%n%s", Files.readString(folder.resolve("output")))
                .isEqualTo("0");
        return WrittenReport.read(folder.resolve("report.txt"));
    }

    private static List<String> listedSkips(String device) throws IOException {
        try (InputStream list = KernelContractTest.class.getResourceAsStream(device + ".skips")) {
            return new String(list.readAllBytes(), StandardCharsets.UTF_8)
                    .lines()
                    .toList();
        }
    }
}
