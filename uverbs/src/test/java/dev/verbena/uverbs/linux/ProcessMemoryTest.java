package dev.verbena.uverbs.linux;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The process is our own. One id is refused by the system, so that only the descriptor works. */
class ProcessMemoryTest {
    private static final int O_RDWR = 2;
    private static final int NO_SUCH_PROCESS = Integer.MAX_VALUE;
    private static final int OURS = (int) ProcessHandle.current().pid();

    private final Arena arena = Arena.ofAuto();

    private ProcessMemory open(int pid) throws ErrnoException {
        MemorySegment path = arena.allocateFrom("/proc/self/mem");
        return new ProcessMemory(pid, (int) Syscall.OPEN.check(path.address(), O_RDWR));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 8, 13, 4096, 65_535})
    void copiesExactlyTheRangeWithOrWithoutTheBulkCalls(int bytes) throws Exception {
        byte[] data = new byte[bytes];
        new Random(bytes).nextBytes(data);
        for (int pid : new int[] {OURS, NO_SUCH_PROCESS}) {
            MemorySegment theirs = arena.allocate(bytes + 4L, Long.BYTES);
            MemorySegment back = arena.allocate(bytes);
            try (ProcessMemory memory = open(pid)) {
                assertThat(memory.write(theirs.address() + 3, arena.allocateFrom(JAVA_BYTE, data), 0, bytes))
                        .isTrue();
                assertThat(memory.read(theirs.address() + 3, back, 0, bytes)).isTrue();
            }
            assertThat(back.toArray(JAVA_BYTE)).isEqualTo(data);
            assertThat(theirs.get(JAVA_BYTE, 2)).isZero();
            assertThat(theirs.get(JAVA_BYTE, bytes + 3L)).isZero();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {8, 16_384})
    void failsForUnmappedMemoryAndOnceItIsClosed(int bytes) throws Exception {
        MemorySegment ours = arena.allocate(bytes);
        ProcessMemory memory = open(OURS);
        assertThat(memory.read(0, ours, 0, bytes)).isFalse();
        assertThat(memory.write(0, ours, 0, bytes)).isFalse();
        memory.close();
        assertThat(memory.read(ours.address(), ours, 0, bytes)).isFalse();
    }
}
