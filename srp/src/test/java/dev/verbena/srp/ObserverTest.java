package dev.verbena.srp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.srp.server.SrpTarget;
import dev.verbena.srp.server.TargetEvent;
import dev.verbena.srp.server.TargetOptions;
import dev.verbena.verbs.Device;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

class ObserverTest {
    /** Under a channel's lock, an observer that called the target could deadlock with a login. */
    @Test
    void oneThatIsBusyWithADisksErrorHoldsUpNoCommand() throws Exception {
        TestDisk disk = new TestDisk("one", LoopbackTarget.MIB);
        disk.error = new IOException("the platter fell off");
        Semaphore answered = new Semaphore(0);
        TargetOptions options = TargetOptions.defaults().withObserver(event -> {
            if (event.kind() == TargetEvent.Kind.DISK_ERROR) {
                answered.acquireUninterruptibly();
            }
        });
        try (Device device = Device.at(LoopbackTarget.freshHost());
                SrpTarget target = new SrpTarget(List.of(disk), options);
                RawInitiator raw = new RawInitiator(Device.at(LoopbackTarget.freshHost()))) {
            raw.connect(target.listen(device, 0), RawInitiator.login(1, 0));
            try {
                assertThat(raw.call(RawInitiator.immediate(1, 0, new byte[512])).sense())
                        .isEqualTo("3/0c/00");
            } finally {
                answered.release();
            }
        }
    }
}
