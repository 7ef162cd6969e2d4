package dev.verbena.acceptance.disasters;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbena.srp.TargetAddress;
import dev.verbena.srp.block.BlockDevice;
import dev.verbena.srp.client.SrpInitiator;
import dev.verbena.srp.server.SrpTarget;
import dev.verbena.srp.server.TargetEvent;
import dev.verbena.srp.server.TargetOptions;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.RdmaException;
import java.net.InetAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What is thrown by mistake on one of our threads is reported as a bug, and never as a close. */
class BugReportTest {
    private final Logger bugs = Logger.getLogger("dev.verbena");
    private final Logger initiatorLog = Logger.getLogger(SrpInitiator.class.getName());
    private final List<Throwable> logged = new CopyOnWriteArrayList<>();
    private final IllegalStateException bug = new IllegalStateException("A broken invariant");

    @BeforeEach
    void keepWhatIsLogged() {
        bugs.setFilter(entry -> !logged.add(entry.getThrown()));
    }

    @AfterEach
    void logAgain() {
        bugs.setFilter(null);
        initiatorLog.setFilter(null);
    }

    @Test
    void anInitiatorWhoseThreadDiesFailsItsCommandsWithTheReason() throws Exception {
        initiatorLog.setFilter(_ -> {
            throw bug;
        });
        try (Device device = Device.at(InetAddress.getLoopbackAddress());
                BlockDevice disk = BlockDevice.memory(1 << 20);
                SrpTarget target = new SrpTarget(List.of(disk));
                SrpInitiator initiator = SrpInitiator.connect(target.listen(device, 0))) {
            target.close();

            assertThatThrownBy(initiator::luns).hasMessageContainingAll("[driver-bug]", "A broken invariant");
            assertThat(logged).containsExactly(bug);
        }
    }

    @Test
    void aTargetWhoseAccessRuleThrowsAnErrorRefusesThatLoginAndTakesTheNext() throws Exception {
        Error error = new StackOverflowError();
        AtomicBoolean first = new AtomicBoolean(true);
        List<TargetEvent> events = new CopyOnWriteArrayList<>();
        TargetOptions options = TargetOptions.defaults()
                .withObserver(events::add)
                .withAllowed(_ -> {
                    if (first.getAndSet(false)) {
                        throw error;
                    }
                    return true;
                });
        try (Device device = Device.at(InetAddress.getLoopbackAddress());
                BlockDevice disk = BlockDevice.memory(1 << 20);
                SrpTarget target = new SrpTarget(List.of(disk), options)) {
            TargetAddress address = target.listen(device, 0);
            assertThatThrownBy(() -> SrpInitiator.connect(address)).isInstanceOf(RdmaException.class);

            assertThat(events).singleElement().asString().contains("refused", "[driver-bug]", "StackOverflowError");
            assertThat(logged).containsExactly(error);
            try (SrpInitiator next = SrpInitiator.connect(address)) {
                assertThat(next.luns()).hasSize(1);
            }
        }
    }
}
