package dev.verbena.acceptance.contract;

import static dev.verbena.acceptance.contract.KernelFault.RXE_REFUSES_HUGE_REGIONS;
import static dev.verbena.verbs.Access.LOCAL_WRITE;
import static dev.verbena.verbs.Access.READ_SINK;
import static dev.verbena.verbs.Access.REMOTE_READ;
import static dev.verbena.verbs.Access.REMOTE_WRITE;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.Limit;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.RemoteRegion;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RegionTest extends DataContract {
    private static final long TWO_GIB = 1L << 31;

    @TempDir
    Path folder;

    @Test
    void anAllocatedRegionIsZeroedAndOwnsItsMemory() throws Exception {
        MemoryRegion region = fabric.client().allocate(5000, REMOTE_WRITE);

        assertThat(Bytes.of(region)).isEqualTo(new byte[5000]);
        assertThat(region.remote().length()).isEqualTo(5000);
        assertThat(region.access()).containsExactlyInAnyOrder(REMOTE_WRITE, READ_SINK, LOCAL_WRITE);
        region.close();
        assertThat(region.memory().scope().isAlive()).isFalse();
    }

    @Test
    void aRegisteredSliceIsReachedInPlaceAndStaysTheCallers() throws Exception {
        MemorySegment memory = fabric.own(Arena.ofShared()).allocate(LARGE + 10);
        Pair pair = fabric.pair();
        MemoryRegion region = fabric.server().register(memory.asSlice(3, LARGE), REMOTE_WRITE);
        MemoryRegion source = pair.client().random(LARGE);

        pair.client().write(1, source, region.remote());
        pair.client().sent(1);
        pair.client().awaitDelivery();
        region.close();

        assertThat(memory.toArray(JAVA_BYTE)).isEqualTo(Bytes.amidZeros(LARGE + 10, 3, Bytes.of(source)));
    }

    @Test
    void memoryRegisteredTwiceHasTwoKeysThatCloseApart() throws Exception {
        Pair pair = fabric.pair();
        MemoryRegion first = pair.server().random(100, REMOTE_READ);
        MemoryRegion second = fabric.server().register(first.memory(), REMOTE_READ);
        MemoryRegion sink = pair.client().zeros(100, READ_SINK);
        assertThat(second.remote().key()).isNotEqualTo(first.remote().key());

        second.close();
        pair.client().read(1, first.remote(), sink);

        pair.client().sent(1);
        assertThat(Bytes.of(sink)).isEqualTo(Bytes.of(first));
    }

    @Test
    void aFileIsCopiedFromOneMappingToAnother() throws Exception {
        byte[] content = Bytes.random(1, LARGE);
        Path original = Files.write(folder.resolve("original"), content);
        MemorySegment from = map(original, FileChannel.MapMode.READ_ONLY, LARGE);
        MemorySegment read = map(folder.resolve("read"), FileChannel.MapMode.READ_WRITE, LARGE);
        MemorySegment written = map(folder.resolve("written"), FileChannel.MapMode.READ_WRITE, LARGE);
        End client = fabric.pair().client();
        MemoryRegion local = fabric.client().register(read, READ_SINK);

        client.read(1, fabric.server().register(from, REMOTE_READ).remote(), local);
        client.sent(1);
        client.write(2, local, fabric.server().register(written, REMOTE_WRITE).remote());
        client.sent(2);
        client.awaitDelivery();

        read.force();
        written.force();
        assertThat(Files.readAllBytes(folder.resolve("read"))).isEqualTo(content);
        assertThat(Files.readAllBytes(folder.resolve("written"))).isEqualTo(content);
    }

    @Test
    void everyVerbWorksAcrossAndBeyondTheTwoGibMark() throws Exception {
        long lastMark = Long.parseLong(Fabric.property("regionGib", "4")) << 30;
        long size = lastMark + 2 * LARGE;
        MemorySegment sparse = map(folder.resolve("sparse"), FileChannel.MapMode.READ_WRITE, size);
        fabric.assume(Limit.REGION_BYTES, size);
        fabric.assumeNo(RXE_REFUSES_HUGE_REGIONS);
        Pair pair = fabric.pair();
        End client = pair.client();
        End server = pair.server();
        MemoryRegion huge = fabric.server().register(sparse, REMOTE_WRITE, REMOTE_READ);
        MemoryRegion near = client.zeros(LARGE, REMOTE_WRITE, REMOTE_READ);

        for (long offset : new long[] {TWO_GIB - LARGE / 2, TWO_GIB + LARGE, lastMark - 1, size - LARGE}) {
            RemoteRegion far = huge.remote().slice(offset, LARGE);
            client.write(1, Bytes.fill(near, offset), far);
            client.sent(1);
            client.awaitDelivery();
            assertThat(Bytes.of(huge, offset, LARGE))
                    .as("written at %d", offset)
                    .isEqualTo(Bytes.of(near));

            Bytes.put(huge, offset, Bytes.random(offset + 1, LARGE));
            client.read(2, far, near);
            client.sent(2);
            assertThat(Bytes.of(near)).as("read at %d", offset).isEqualTo(Bytes.random(offset + 1, LARGE));

            server.receive(3, huge, offset, LARGE);
            client.send(4, Bytes.fill(near, offset + 2));
            client.sent(4);
            server.received(3);
            client.receive(5, Bytes.fill(near, 0));
            server.send(6, huge, offset, LARGE);
            server.sent(6);
            client.received(5);
            assertThat(Bytes.of(huge, offset, LARGE))
                    .as("sent at %d", offset)
                    .isEqualTo(Bytes.random(offset + 2, LARGE))
                    .isEqualTo(Bytes.of(near));
        }
        assertThat(Bytes.of(huge, 0, 2 * LARGE))
                .as("where 32-bit offsets would land")
                .isEqualTo(new byte[2 * LARGE]);
    }

    /** Call this before a device is opened, so that the mapping outlives it. */
    private MemorySegment map(Path file, FileChannel.MapMode mode, long size) throws IOException {
        try (FileChannel channel =
                FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            return channel.map(mode, 0, size, fabric.own(Arena.ofShared()));
        }
    }
}
