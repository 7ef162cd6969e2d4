package dev.verbena.soft;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.soft.SimulationShard.Range;
import dev.verbena.soft.SimulationShard.Transport;
import java.lang.reflect.Method;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SimulationShardTest {
    @Test
    void everyTestThatItNamesExists() throws Exception {
        for (Transport transport : SimulationShard.TRANSPORTS) {
            assertThat(transport.type().getDeclaredMethods())
                    .extracting(Method::getName)
                    .containsAll(transport.methods());
        }
    }

    @Test
    void thePartsOfARangeHaveEachSeedOnce() {
        List<Range> parts = IntStream.range(0, 3)
                .mapToObj(index -> new Range(100, 11).part(index, 3))
                .toList();

        assertThat(parts).containsExactly(new Range(100, 3), new Range(103, 4), new Range(107, 4));
    }
}
