package dev.verbena.acceptance.interop;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The contract suite, inside the guest, on each of the kernel's devices. It reports to {@code report.tsv} in
 * the lab's shared folder, under {@code contract-DEVICE}. What it may skip is listed in the resource {@code DEVICE.skips}.
 */
@Interop
@Lengthy
class KernelContractTest {
    private static final Duration LONGEST_RUN = Duration.ofMinutes(20);

    @ParameterizedTest(name = "{0}", quoteTextArguments = false)
    @CsvSource({"rxe0, 198.18.0.2, fd00::2", "siw0, 198.18.1.2, fd00:1::2"})
    @Timeout(1500)
    void theSuitePassesAndSkipsOnlyWhatIsListed(String device, String ipv4, String ipv6, Lab lab) throws Exception {
        Path folder = Lab.SHARE.resolve("contract-" + device);
        lab.host("rm", "-rf", folder.toString()).awaitSuccess();
        packClassPath(Files.createDirectories(folder.resolve("jars")));
        // The shared folder is not cached, so the guest runs from a copy.
        Files.writeString(folder.resolve("run"), """
                rm -rf /run/contract && cp -r jars /run/contract
                mount -o remount,size=2200m /dev/shm
                timeout -k 5 %d %s/bin/java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xms256m -Xmx256m \\
                  -XX:CompileThresholdScaling=5 -XX:-UsePerfData \\
                  --enable-native-access=ALL-UNNAMED -cp '/run/contract/*' -Djava.io.tmpdir=/dev/shm \\
                  -Dverbena.contract.provider=ibverbs -Dverbena.contract.crc=true -Dverbena.contract.effort=20 \\
                  -Dverbena.contract.regionGib=2 \\
                  -Dverbena.contract.client=%s -Dverbena.contract.server=%3$s -Dverbena.contract.ipv6=%s \\
                  %s report.tsv .
                echo $? >status
                """.formatted(
                LONGEST_RUN.toSeconds(), System.getProperty("java.home"), ipv4, ipv6, SuiteLauncher.class.getName()));

        // Detached, since it outlasts the deadline of a guest's command.
        lab.guest("cd " + folder + " && setsid -f bash run >output 2>&1").awaitSuccess();
        Path status = folder.resolve("status");
        while (!Lab.await(() -> Files.exists(status) && Files.size(status) > 0)) {
            lab.guest("echo the guest is alive").awaitSuccess();
        }

        assertThat(Files.readString(status).strip())
                .as("the status of the JVM, which printed:%n%s", Files.readString(folder.resolve("output")))
                .isEqualTo("0");
        List<String> report = Files.readAllLines(folder.resolve("report.tsv"));
        assertThat(report).anyMatch(line -> line.startsWith(SuiteLauncher.PASSED));
        assertThat(report)
                .filteredOn(line -> !line.startsWith(SuiteLauncher.PASSED) && !line.startsWith(SuiteLauncher.SKIPPED))
                .isEmpty();
        assertThat(report)
                .filteredOn(line -> line.startsWith(SuiteLauncher.SKIPPED))
                .map(line -> line.split("\t", 3)[2].replace("\t", ": "))
                .containsExactlyInAnyOrderElementsOf(listedSkips(device));
    }

    private static void packClassPath(Path jars) throws IOException {
        int count = 0;
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            Path jar = jars.resolve(count++ + ".jar");
            if (entry.endsWith(".jar")) {
                Files.copy(Path.of(entry), jar);
            } else if (!entry.isEmpty() && Files.isDirectory(Path.of(entry))) {
                ToolProvider tool = ToolProvider.findFirst("jar").orElseThrow();
                assertThat(tool.run(System.out, System.err, "-c0f", jar.toString(), "-C", entry, "."))
                        .isZero();
            }
        }
    }

    private static List<String> listedSkips(String device) throws IOException {
        try (InputStream list = KernelContractTest.class.getResourceAsStream(device + ".skips")) {
            return new String(list.readAllBytes(), StandardCharsets.UTF_8)
                    .lines()
                    .toList();
        }
    }
}
