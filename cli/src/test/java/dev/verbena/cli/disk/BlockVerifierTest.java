package dev.verbena.cli.disk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.junit.jupiter.api.Test;

class BlockVerifierTest {
    private final byte[] bytes = new byte[1024];
    private final MemorySegment buffer = MemorySegment.ofArray(bytes);
    private final BlockVerifier verifier = new BlockVerifier(buffer, 100, 512, 2, 3);

    @Test
    void aChangeToAnyByteIsFoundAlsoByALaterRun() throws IOException {
        verifier.stamp(1, 0);
        BlockVerifier later = new BlockVerifier(buffer, 100, 512, 2, 3);
        later.check(1, 0);

        for (int i = 0; i < bytes.length; i++) {
            bytes[i] ^= 0x40;
            assertThatThrownBy(() -> later.check(1, 0)).hasMessageContaining("Block " + (102 + i / 512));
            bytes[i] ^= 0x40;
        }
    }

    @Test
    void anOlderGenerationIsALostWrite() {
        verifier.stamp(0, 0);
        byte[] old = bytes.clone();
        verifier.stamp(0, 0);
        buffer.copyFrom(MemorySegment.ofArray(old));

        assertThatThrownBy(() -> verifier.check(0, 0)).hasMessageContaining("has generation");
    }

    @Test
    void anotherBlocksDataIsNamed() {
        verifier.stamp(2, 0);

        assertThatThrownBy(() -> verifier.check(0, 0)).hasMessageContaining("holds the data of block 104");
    }

    @Test
    void aPieceHasOneRequestAtATime() {
        assertThat(List.of(verifier.claim(1), verifier.claim(1), verifier.claim(1)))
                .containsExactly(1, 2, 0);

        verifier.release(2);

        assertThat(verifier.claim(0)).isEqualTo(2);
    }
}
