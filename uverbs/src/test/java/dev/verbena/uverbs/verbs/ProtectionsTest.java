package dev.verbena.uverbs.verbs;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.StringReader;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProtectionsTest {
    private static final String MAPS = """
            1000-2000 rw-p 00000000 00:00 0
            2000-3000 r--p 00000000 08:01 42 /a file-with spaces
            3000-4000 ---p 00000000 00:00 0
            5000-6000 rw-s 00000000 00:01 7 /memfd:x (deleted)
            ffffffffff600000-ffffffffff601000 --xp 00000000 00:00 0 [vsyscall]
            """;

    private static void check(long start, long end, boolean writing) throws IOException {
        Protections.check(new BufferedReader(new StringReader(MAPS)), start, end, writing);
    }

    @ParameterizedTest
    @CsvSource({"0x1000, 0x2000, true", "0x1fff, 0x3000, false", "0x5000, 0x5001, true"})
    void aRangeWhosePagesAllHaveTheRightIsAccepted(long start, long end, boolean writing) {
        assertThatCode(() -> check(start, end, writing)).doesNotThrowAnyException();
    }

    @ParameterizedTest
    @CsvSource({
        "0xfff, 0x2000, false, 0xfff is not mapped",
        "0x1000, 0x2001, true, 0x2000 is not writable",
        "0x2000, 0x3001, false, 0x3000 is not readable",
        "0x4000, 0x6000, false, 0x4000 is not mapped",
        "0x5000, 0x6001, true, 0x6000 is not mapped"
    })
    void anyOtherIsRefusedAtItsFirstBadAddress(long start, long end, boolean writing, String reason) {
        assertThatThrownBy(() -> check(start, end, writing)).hasMessageContaining(reason);
    }
}
