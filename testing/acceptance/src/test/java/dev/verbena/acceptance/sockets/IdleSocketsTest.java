package dev.verbena.acceptance.sockets;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.acceptance.footprint.ChildJvm;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Tag("extended")
class IdleSocketsTest {
    @Test
    @Timeout(value = 5, unit = TimeUnit.MINUTES)
    void twoThousandIdleSocketsHaveNoThreadEachAndUseAlmostNoCpuEvenWithBlockedReaders() throws Exception {
        // The carriers count as threads, so their number must not depend on the machine.
        List<String> flags = List.of("-Djdk.virtualThreadScheduler.parallelism=2");
        try (ChildJvm child = new ChildJvm(IdleSocketsProbe.class, flags, "iwarp", "20")) {
            Map<String, Double> cost = Pattern.compile("(?m)^(.+) = (\\S+)$")
                    .matcher(child.finish())
                    .results()
                    .collect(Collectors.toMap(line -> line.group(1), line -> Double.valueOf(line.group(2))));
            System.out.println("IdleSocketsProbe: " + cost);

            for (String phase : List.of("idle", "reading")) {
                assertThat(cost.get(phase + " threads")).as("%s threads", phase).isBetween(2.0, 16.0);
                assertThat(cost.get(phase + " CPU ms a second"))
                        .as("%s CPU", phase)
                        .isLessThan(IdleSocketsProbe.CPU_LIMIT);
            }
        }
    }
}
