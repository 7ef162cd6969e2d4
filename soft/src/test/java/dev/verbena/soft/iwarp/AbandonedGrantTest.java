package dev.verbena.soft.iwarp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbena.verbs.Access;
import dev.verbena.verbs.Connection;
import dev.verbena.verbs.ConnectionOptions;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.Limit;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.RemoteRegion;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A {@link Connection#grant} whose caller stops waiting while it is queued behind a Write that the peer does not read. */
class AbandonedGrantTest {
    private IwarpRig rig;
    private Connection connection;
    private MemoryRegion region;

    @BeforeEach
    void blockTheSendQueue() throws Exception {
        rig = new IwarpRig(DeviceOptions.defaults().withCrc(false));
        region = rig.device.allocate(2 << 20, Access.GRANT);
        rig.call(IwarpWire.request(IwarpWire.ENHANCED, 2, IwarpWire.depths(4, 4, 0)));
        connection = rig.listener
                .take(IwarpRig.LONG)
                .accept(ConnectionOptions.defaults().withTimeout(Duration.ofSeconds(1)));
        rig.received();
        rig.send(IwarpWire.write(1, 0, IwarpRig.NOTHING));
        assertThatThrownBy(() -> connection.write(region, new RemoteRegion(0, 5, region.length())))
                .hasMessageContaining("[timed-out]");
    }

    @AfterEach
    void close() {
        rig.close();
    }

    @Test
    void leavesTheConnectionWorkingAfterATimeout() throws Exception {
        assertThatThrownBy(() -> connection.grant(region, 0, 64, Access.REMOTE_READ))
                .hasMessageContaining("[timed-out]");

        assertThatTheConnectionWorksAndNoGrantIsLeft();
    }

    @Test
    void leavesTheConnectionWorkingAfterAnInterrupt() throws Exception {
        Thread caller = Thread.currentThread();
        rig.simulation
                .newNetwork(1)
                .groups()
                .getFirst()
                .newTimer(caller::interrupt)
                .armIn(1_000_000);
        assertThatThrownBy(() -> connection.grant(region, 0, 64, Access.REMOTE_READ))
                .isInstanceOf(InterruptedException.class);

        assertThatTheConnectionWorksAndNoGrantIsLeft();
    }

    private void assertThatTheConnectionWorksAndNoGrantIsLeft() throws Exception {
        rig.received();
        connection.send(new byte[1]);

        assertThat(connection.failure()).isEmpty();
        long all = rig.device.info().limit(Limit.GRANTS);
        for (int made = 0; made < all; made++) {
            var _ = connection.grant(region, 0, 64, Access.REMOTE_READ);
        }
    }
}
