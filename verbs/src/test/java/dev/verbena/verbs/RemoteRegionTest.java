package dev.verbena.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;

import java.util.Arrays;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;

class RemoteRegionTest {
    private static final RemoteRegion REGION = new RemoteRegion(0x0102030405060708L, 0x890a0b0c, 0x1_0000_0010L);

    @Property(seed = "1")
    void decodingUndoesEncodingWhateverPadsIt(@ForAll long address, @ForAll int key, @ForAll @LongRange long length) {
        RemoteRegion region = new RemoteRegion(address, key, length);

        assertThat(RemoteRegion.decode(region.encode())).isEqualTo(region);
        assertThat(RemoteRegion.decode(Arrays.copyOf(region.encode(), 56))).isEqualTo(region);
    }

    @Test
    void theEncodingIsBigEndian() {
        assertThat(REGION.encode()).asHexString().isEqualTo("0102030405060708" + "890A0B0C" + "0000000100000010");
    }

    @Test
    void shortBytesAndNegativeLengthsAreRefused() {
        byte[] ones = new byte[RemoteRegion.BYTES];
        Arrays.fill(ones, (byte) -1);

        assertThatIllegalArgumentException()
                .isThrownBy(() -> RemoteRegion.decode(new byte[19]))
                .withMessageContaining("19 bytes");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> RemoteRegion.decode(ones))
                .withMessageContaining("length");
    }

    @Test
    void aSliceKeepsTheKeyAndStaysWithinTheRegion() {
        assertThat(REGION.slice(1L << 32, 16)).isEqualTo(new RemoteRegion(0x0102030505060708L, REGION.key(), 16));
        assertThatIndexOutOfBoundsException().isThrownBy(() -> REGION.slice(1L << 32, 17));
        assertThatIndexOutOfBoundsException().isThrownBy(() -> REGION.slice(-1, 1));
        assertThatIndexOutOfBoundsException().isThrownBy(() -> REGION.slice(Long.MAX_VALUE, Long.MAX_VALUE));
    }
}
