package dev.verbena.srp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbena.srp.block.BlockDevice;
import dev.verbena.srp.client.DiskQueue;
import dev.verbena.srp.client.RemoteDisk;
import dev.verbena.srp.client.SrpInitiator;
import dev.verbena.srp.server.SrpTarget;
import dev.verbena.verbs.Device;
import dev.verbena.verbs.RdmaException;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@ValueSource(strings = {"iwarp", "roce", "shm"})
class ReconnectTest {
    private static final MemorySegment BLOCK = MemorySegment.ofArray(LoopbackTarget.random(1, 512));

    private final TestDisk served = new TestDisk("one", LoopbackTarget.MIB);
    private final LoopbackTarget loopback;

    ReconnectTest(String provider) throws Exception {
        loopback = new LoopbackTarget(provider, served);
        loopback.keep(served);
    }

    @AfterEach
    void close() throws IOException {
        loopback.close();
    }

    private void restartWith(BlockDevice disk) throws RdmaException {
        loopback.keep(new SrpTarget(List.of(disk)))
                .listen(loopback.device, loopback.address.socketAddress().getPort());
    }

    @Test
    void whatWasInFlightFailsOverToTheNextAddressAndLandsAfterItsOldSelf() throws Exception {
        Device second = Device.at(LoopbackTarget.freshHost(), loopback.deviceOptions);
        TargetAddress other = loopback.target.listen(second, 0);
        SrpInitiator initiator =
                loopback.keep(SrpInitiator.connect(List.of(other, loopback.address), loopback.options()));
        DiskQueue queue = initiator.disk(0).openQueue(1, 512);
        queue.memory().copyFrom(BLOCK);
        served.hold("write");
        queue.write(1, 0, 0, 512);
        queue.submit();
        served.awaitHeld(1);

        second.close();
        LoopbackTarget.await("the failover", () -> initiator.counters().get("reconnects") == 1);
        served.release();

        LoopbackTarget.drain(queue);
        assertThat(initiator.address()).isEqualTo(loopback.address);
        assertThat(served.at(0, 512)).isEqualTo(LoopbackTarget.random(1, 512));
    }

    @Test
    void theFirstLoginPassesOverAnAddressThatRefuses() throws Exception {
        TargetAddress wrong = loopback.address.withIdentifiers(1, 2);

        assertThat(loopback.keep(SrpInitiator.connect(List.of(wrong, loopback.address), loopback.options()))
                        .address())
                .isEqualTo(loopback.address);
        assertThatThrownBy(() -> SrpInitiator.connect(List.of(wrong, wrong), loopback.options()))
                .hasMessageContaining("no port with that id_ext")
                .satisfies(failure -> assertThat(failure.getSuppressed()).hasSize(1));
    }

    @Test
    void commandsFailWhileTheTargetStaysAwayAndWorkOnceItIsBack() throws Exception {
        SrpInitiator initiator = loopback.connect(loopback.options().withReconnectTimeout(Duration.ofMillis(50)));
        RemoteDisk disk = initiator.disk(0);
        loopback.target.close();

        assertThatThrownBy(disk::flush)
                .hasMessageContainingAll("SYNCHRONIZE CACHE on LUN 0 failed", "Logging in again has not worked");

        restartWith(served);
        LoopbackTarget.await("the new login", () -> initiator.counters().get("reconnects") == 1);
        disk.flush();
    }

    @Test
    void nothingIsWrittenToAnotherDiskThatTurnsUpAtTheAddress() throws Exception {
        TargetAddress any = TargetAddress.of(loopback.address.socketAddress());
        RemoteDisk disk =
                loopback.keep(SrpInitiator.connect(any, loopback.options())).disk(0);
        TestDisk stranger = new TestDisk("two", LoopbackTarget.MIB);
        loopback.target.close();
        restartWith(stranger);

        assertThatThrownBy(() -> disk.write(0, BLOCK))
                .hasMessageContainingAll("another disk as LUN 0", "'one'", "'two'");
        assertThat(stranger.calls).isEmpty();
    }

    @Test
    void aTargetWhoseDeviceIsGoneSaysSo() {
        loopback.device.close();

        assertThatThrownBy(loopback.target::awaitClose).isInstanceOf(RdmaException.class);
    }
}
