package dev.verbena.acceptance.adapter;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LargeRegionTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            9000 | 9000 | 9000 | regionGib=4
            4096 | 9000 | 9000 | regionGib=2
            9000 | 3000 | 9000 | regionGib=2
            9000 | 9000 | 5000 | regionGib=2
            2048 | 9000 | 9000 | TwoGibMark=It pins over 2 GiB, but the limit on locked memory is
            9000 |   64 | 9000 | TwoGibMark=It pins over 2 GiB, but the folder for its file has room for
            9000 | 9000 | 3000 | TwoGibMark=It pins over 2 GiB, but that is over half of the available memory
            """)
    void theRegionIsTheLargestThatFitsOrItsTestIsSkippedWithTheReason(
            long memlockMib, long spaceMib, long memoryMib, String flag) {
        assertThat(new LargeRegion(memlockMib << 20, spaceMib << 20, memoryMib << 20).flag())
                .contains(flag);
    }
}
