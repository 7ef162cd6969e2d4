package dev.verbena.acceptance.interop;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** libiscsi's whole SCSI family, through Linux's {@code ib_srp}. */
@Interop
class ScsiConformanceTest {
    /** The emulated guest gets through a command sooner with rxe than with siw. */
    private static final Link LINK = Link.ROCE_IPV4;

    private static final int TESTS = 215;

    /** The figure in {@code docs/scsi.md}. */
    private static final int WITH_NO_SKIP_NOTICE = 147;

    /** Some skip notices appear only with {@code -V}, among megabytes of other lines. */
    private static final String RUN = """
            iscsi-test-cu -d -v -V -t SCSI $SG >/run/scsi-report || echo FAILED
            grep -aE '^Suite: |  Test: |\\[SKIP|FAILED' /run/scsi-report
            rm /run/scsi-report""";

    @Test
    @Lengthy
    @Timeout(720) // Its 49,000 commands take the emulated guest three minutes.
    void noTestFailsAndThoseThatApplyPassWithNoSkipNotice(Lab lab, @TempDir Path folder) throws Exception {
        String report;
        try (var served = new ServedImage(lab, LINK, folder, 256 << 20);
                var linux = new LinuxInitiator(lab, LINK, served.address.toString())) {
            report = linux.start(RUN, Duration.ofMinutes(10)).awaitSuccess();
        }

        // The tool counts a skip as a pass, and some of its checks report a failure without failing their test.
        assertThat(report).doesNotContain("FAILED");
        List<String> tests = Stream.of(report.split("  Test: ", -1)).skip(1).toList();
        assertThat(tests).hasSize(TESTS);
        assertThat(tests.stream().filter(test -> !test.contains("[SKIP")))
                .hasSizeGreaterThanOrEqualTo(WITH_NO_SKIP_NOTICE);
    }
}
