package dev.verbena.acceptance.footprint;

import static dev.verbena.verbs.Access.READ_SINK;
import static dev.verbena.verbs.Access.REMOTE_READ;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.acceptance.contract.Done;
import dev.verbena.acceptance.contract.Fabric;
import dev.verbena.acceptance.contract.Pair;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.Status;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.SplittableRandom;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

/** Large Reads of a mapped file. It is sent from the page cache only over TCP with no CRC, and is otherwise copied. */
@ParameterizedClass(name = "{0}, crc {1}")
@CsvSource({"iwarp, true", "iwarp, false", "shm, false"})
class MappedReadTest {
    private static final int MIB = 1 << 20;
    private static final int LENGTH = 5 * MIB + 123;

    @RegisterExtension
    final Fabric fabric = new Fabric(Loopback.IWARP);

    @Parameter(0)
    String provider;

    @Parameter(1)
    boolean crc;

    @TempDir
    Path folder;

    private final byte[] expected = new byte[LENGTH];
    private FileChannel file;
    private MemoryRegion mapped;

    /** Only the third MiB and the last bytes are written. The rest are holes, which no page cache holds yet. */
    @BeforeEach
    void mapASparseFile() throws Exception {
        fabric.configure(options -> options.withProvider(provider).withCrc(crc));
        file = fabric.own(FileChannel.open(folder.resolve("mapped"), CREATE, READ, WRITE));
        fill(2 * MIB, MIB);
        fill(5 * MIB, 123);
        MemorySegment memory = file.map(FileChannel.MapMode.READ_WRITE, 0, LENGTH, fabric.own(Arena.ofShared()));
        mapped = fabric.server().register(memory, REMOTE_READ);
    }

    private void fill(int offset, int length) throws Exception {
        byte[] bytes = new byte[length];
        new SplittableRandom(offset).nextBytes(bytes);
        System.arraycopy(bytes, 0, expected, offset, length);
        assertThat(file.write(ByteBuffer.wrap(bytes), offset)).isEqualTo(length);
    }

    @Test
    void theDataArrivesWhetherItsPagesAreCachedOrNot() throws Exception {
        Pair pair = fabric.pair();
        for (int id = 0; id < 2; id++) {
            MemoryRegion sink = pair.client().random(LENGTH, READ_SINK);
            pair.client().read(id, mapped.remote(), sink);

            Done.next(pair.client().sends()).assertIs(id, Status.SUCCESS);
            assertThat(sink.memory().mismatch(MemorySegment.ofArray(expected))).isEqualTo(-1);
        }
        pair.assertWorks();
    }

    @Test
    void aTruncationFailsTheReadThatReachesPastItAndNotTheOneBefore() throws Exception {
        Pair pair = fabric.pair();
        MemoryRegion first = pair.client().zeros(MIB, READ_SINK);
        MemoryRegion second = pair.client().zeros(LENGTH, READ_SINK);
        file.truncate(3 * MIB);

        pair.client().read(1, mapped.remote().slice(2 * MIB, MIB), first);
        pair.client().read(2, mapped.remote(), second);

        Done.next(pair.client().sends()).assertIs(1, Status.SUCCESS);
        assertThat(Done.next(pair.client().sends()).status()).isNotEqualTo(Status.SUCCESS);
        pair.server().assertEnds(Cause.BAD_LOCAL_BUFFER);
        fabric.pair().assertWorks();
    }

    /** The truncation meets the Reads at any stage, which includes frames that wait for room in the socket. */
    @Test
    void aTruncationDuringReadsNeverYieldsWrongData() throws Exception {
        for (int round = 0; round < 10; round++) {
            fill(0, LENGTH);
            Pair pair = fabric.pair();
            MemoryRegion sink = pair.client().zeros(LENGTH, READ_SINK);
            for (int id = 0; id < 4; id++) {
                pair.client().read(id, mapped.remote(), sink);
            }
            Done.next(pair.client().sends()).assertIs(0, Status.SUCCESS);

            file.truncate(0);
            pair.client().read(4, mapped.remote(), sink);

            assertThat(Done.next(pair.client().sends(), 4).getLast().status()).isNotEqualTo(Status.SUCCESS);
            pair.server().assertEnds(Cause.BAD_LOCAL_BUFFER);
            assertThat(sink.memory().mismatch(MemorySegment.ofArray(expected))).isEqualTo(-1);
        }
    }
}
