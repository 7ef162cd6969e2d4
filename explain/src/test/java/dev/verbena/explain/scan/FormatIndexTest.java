package dev.verbena.explain.scan;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FormatIndexTest {
    /** A common word in the prefilter would make every large log be parsed line by line, which is far slower. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "GET /v1/jobs/7/status 200 status=ok; request failed, status 500; exited with status 1",
                "Fatal error: connection timed out after a failure; transport error; address in use; resource limit",
                "sshd[9]: Failed password for invalid user test, connection closed, rejected, unreachable, disconnected",
                "node07:31:4107 [3] NCCL INFO Channel 03/0 : 3[3] -> 11[3] [send] via NET/IB/2/GDRDMA, Init COMPLETE",
                "usb: probe of 1-2 failed with error -5; job completed with errors, aborting; failed to open a file",
                "mlx5_core 0000:3b:00.0 ens1f0: Link down, Link up; could not create a handle; no device"
            })
    void ordinaryLinesHoldNoPrefilterKeyword(String line) {
        List<String> found = new ArrayList<>();

        FormatIndex.prefilter().findAll(line, (_, end) -> found.add(line.substring(0, end)));

        assertThat(found).isEmpty();
    }
}
