package dev.verbena.srp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbena.srp.block.BlockDevice;
import dev.verbena.srp.block.BlockOptions;
import dev.verbena.srp.client.SrpInitiator;
import dev.verbena.srp.server.SrpTarget;
import dev.verbena.srp.server.TargetOptions;
import dev.verbena.verbs.Device;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LunNumbersTest {
    @Test
    void withGapsAndNoLunZeroEachNumberReachesItsOwnDisk() throws Exception {
        try (BlockDevice low = disk("low");
                BlockDevice flat = disk("flat");
                BlockDevice last = disk("last");
                Device device = Device.at(LoopbackTarget.freshHost());
                var target = new SrpTarget(Map.of(16_383, last, 2, low, 256, flat), TargetOptions.defaults());
                var initiator = SrpInitiator.connect(target.listen(device, 0))) {
            assertThat(initiator.luns()).containsExactly(2, 256, 16_383);
            assertThat(initiator.address().iocGuid()).isEqualTo(SrpTarget.guidFor("low"));
            assertThatThrownBy(() -> initiator.disk(0)).hasMessage("The target has no LUN 0");
            assertThatThrownBy(() -> initiator.disk(1)).hasMessage("The target has no LUN 1");
            assertThat(initiator.disk(16_383).serial()).isEqualTo("last");

            initiator.disk(256).write(0, MemorySegment.ofArray(LoopbackTarget.random(1, 512)));

            assertThat(firstBlock(flat)).isEqualTo(LoopbackTarget.random(1, 512));
            assertThat(firstBlock(low)).containsOnly(0);
            assertThat(firstBlock(last)).containsOnly(0);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, 16_384})
    void aNumberThatCannotBeAddressedIsRefused(int lun) throws Exception {
        try (BlockDevice disk = disk("one")) {
            assertThatThrownBy(() -> new SrpTarget(Map.of(lun, disk), TargetOptions.defaults()))
                    .hasMessage("a LUN must be from 0 to 16383, not " + lun);
        }
    }

    private static BlockDevice disk(String serial) {
        return BlockDevice.memory(4096, BlockOptions.defaults().withSerial(serial));
    }

    private static byte[] firstBlock(BlockDevice disk) throws Exception {
        byte[] block = new byte[512];
        disk.read(0, MemorySegment.ofArray(block));
        return block;
    }
}
