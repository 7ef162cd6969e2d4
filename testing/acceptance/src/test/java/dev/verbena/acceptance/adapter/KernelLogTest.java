package dev.verbena.acceptance.adapter;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class KernelLogTest {
    @Test
    void onlyTheLinesAfterTheLastOldOneAreNewEvenOnceTheRingHasWrapped() {
        List<String> before = List.of("[1] a", "[2] b");

        assertThat(KernelLog.newLines(before, before)).isEmpty();
        assertThat(KernelLog.newLines(before, List.of("[2] b", "[3] a"))).containsExactly("[3] a");
        assertThat(KernelLog.newLines(before, List.of("[8] c", "[9] d"))).containsExactly("[8] c", "[9] d");
        assertThat(KernelLog.newLines(List.of(), before)).isEqualTo(before);
    }
}
