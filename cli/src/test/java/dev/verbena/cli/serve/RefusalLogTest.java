package dev.verbena.cli.serve;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbena.cli.Run;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Device;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class RefusalLogTest {
    private final List<String> lines = new ArrayList<>();

    @Test
    void aFloodIsCountedAndHidesNoOtherKindOfRefusal() {
        AtomicLong now = new AtomicLong();
        RefusalLog log = new RefusalLog(lines::add, now::get);
        for (int i = 1; i <= 5000; i++) {
            log.add(Cause.INCOMPATIBLE_PEER, "caller " + i);
        }
        log.add(Cause.RESOURCE_LIMIT, "no\n  descriptors");
        assertThat(lines).hasSize(RefusalLog.LINES + 1).endsWith("caller 10", "no descriptors");
        lines.clear();

        now.set(RefusalLog.INTERVAL.toNanos());
        log.add(Cause.INCOMPATIBLE_PEER, "later");
        log.close();

        assertThat(lines)
                .containsExactly("4,990 more refusals of this kind within a minute. The last: caller 5000", "later");
    }

    @Test
    void anErrorOnTheThreadThatLogsStopsTheServerAndIsThrown() throws Exception {
        RefusalLog broken = new RefusalLog(lines::add, () -> {
            throw new OutOfMemoryError("injected");
        });
        CountDownLatch stopped = new CountDownLatch(1);
        try (Device device = Device.at(InetAddress.getLoopbackAddress())) {
            DroppedCallers dropped = new DroppedCallers(broken, stopped::countDown);
            dropped.watch(device);

            assertThat(stopped.await(Run.DEADLINE.toSeconds(), TimeUnit.SECONDS))
                    .isTrue();
            assertThatThrownBy(dropped::close).hasMessageContaining("OutOfMemoryError: injected");
        }
    }
}
