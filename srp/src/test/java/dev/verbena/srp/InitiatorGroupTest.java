package dev.verbena.srp;

import static dev.verbena.srp.LoopbackTarget.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbena.srp.client.DiskQueue;
import dev.verbena.srp.client.SrpInitiator;
import dev.verbena.verbs.Device;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An initiator on a shared device that has two progress groups. */
class InitiatorGroupTest {
    private static final int WRITES = 128;

    /** The test does not poll while the target reads the data, so a group's own thread has to send it. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void theThreadOfTheChosenGroupServesTheTargetsReads(int group) throws Exception {
        TestDisk disk = new TestDisk("one", MIB);
        try (LoopbackTarget loopback = new LoopbackTarget("iwarp", disk)) {
            Set<Thread> earlier = Thread.getAllStackTraces().keySet();
            Device shared = openTwoGroups(loopback);
            SrpInitiator initiator =
                    loopback.connect(loopback.options().withDevice(shared).withGroup(group));
            DiskQueue queue = initiator.disk(0).openQueue(1, MIB);
            Thread chosen = newProgressThread(group, earlier);
            Thread other = newProgressThread(1 - group, earlier);
            long chosenBefore = cpuNanos(chosen);
            long otherBefore = cpuNanos(other);

            for (int id = 0; id < WRITES; id++) {
                disk.calls.clear();
                assertThat(queue.write(id, 0, 0, MIB)).isTrue();
                queue.submit();
                LoopbackTarget.await("the write to reach the disk", () -> !disk.calls.isEmpty());
                LoopbackTarget.drain(queue);
            }

            assertThat(cpuNanos(chosen) - chosenBefore).isGreaterThan(2 * (cpuNanos(other) - otherBefore));
        }
    }

    @Test
    void aGroupThatTheDeviceLacksIsNamedInTheErrorAndTheDeviceStaysUsable() throws Exception {
        try (LoopbackTarget loopback = new LoopbackTarget("iwarp", new TestDisk("one", MIB))) {
            var options = loopback.options().withDevice(openTwoGroups(loopback));

            assertThatThrownBy(() -> loopback.connect(options.withGroup(2)))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContainingAll("group is 2", "0 to 1");

            assertThat(loopback.connect(options.withGroup(1)).luns()).containsExactly(0);
        }
    }

    private static Device openTwoGroups(LoopbackTarget loopback) throws IOException {
        return loopback.keep(Device.at(LoopbackTarget.freshHost(), loopback.deviceOptions.withProgressGroups(2)));
    }

    private static Thread newProgressThread(int group, Set<Thread> earlier) {
        var threads = Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> !earlier.contains(thread) && thread.getName().equals("verbena-progress-" + group))
                .toList();
        assertThat(threads).hasSize(1);
        return threads.getFirst();
    }

    private static long cpuNanos(Thread thread) {
        return ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.threadId());
    }
}
