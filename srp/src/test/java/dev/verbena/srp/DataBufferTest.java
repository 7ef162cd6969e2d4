package dev.verbena.srp;

import static dev.verbena.srp.RawInitiator.IN_DIRECT;
import static dev.verbena.srp.RawInitiator.IN_INDIRECT;
import static dev.verbena.srp.RawInitiator.OUT_DIRECT;
import static dev.verbena.srp.RawInitiator.OUT_IMMEDIATE;
import static dev.verbena.srp.RawInitiator.OUT_INDIRECT;
import static dev.verbena.srp.RawInitiator.command;
import static dev.verbena.srp.RawInitiator.describe;
import static dev.verbena.srp.RawInitiator.direct;
import static dev.verbena.srp.RawInitiator.immediate;
import static dev.verbena.srp.RawInitiator.login;
import static dev.verbena.srp.RawInitiator.management;
import static dev.verbena.srp.RawInitiator.read;
import static dev.verbena.srp.RawInitiator.write;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.MemoryRegion;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@ValueSource(strings = {"iwarp", "roce", "shm"})
class DataBufferTest {
    private final TestDisk disk = new TestDisk("one", 16 * LoopbackTarget.MIB);
    private final TestDisk other = new TestDisk("two", 8 * LoopbackTarget.MIB);
    private final LoopbackTarget loopback;
    private final RawInitiator raw;

    DataBufferTest(String provider) throws Exception {
        loopback = new LoopbackTarget(provider, disk, other);
        loopback.keep(disk);
        raw = loopback.raw();
    }

    @AfterEach
    void close() throws IOException {
        loopback.close();
    }

    @ParameterizedTest
    @ValueSource(ints = {512, 8192, 8704, 8 << 20})
    void aDirectBufferIsWrittenAndReadBack(int bytes) throws Exception {
        byte[] data = LoopbackTarget.random(bytes, bytes);
        MemoryRegion back = raw.expose(new byte[bytes]);

        assertThat(raw.call(direct(1, 0, write(3, bytes / 512), OUT_DIRECT, raw.expose(data)))
                        .flags())
                .isZero();
        assertThat(raw.call(direct(1, 0, read(3, bytes / 512), IN_DIRECT, back)).flags())
                .isZero();

        assertThat(Arrays.mismatch(disk.at(3 * 512, bytes), data)).isEqualTo(-1);
        assertThat(back.memory().mismatch(MemorySegment.ofArray(data))).isEqualTo(-1);
    }

    /** The largest needs eight times the requests that the send queue holds. */
    @ParameterizedTest
    @CsvSource({"1, 1", "4, 4", "255, 255", "4, 0", "20, 3", "2048, 12"})
    void anIndirectBufferIsGatheredAndScatteredInTheTablesOrder(int pieces, int inline) throws Exception {
        byte[] data = LoopbackTarget.random(pieces, pieces * 512);
        MemoryRegion back = raw.expose(new byte[data.length]);

        assertThat(raw.call(backwards(write(0, pieces), OUT_INDIRECT, raw.expose(data), inline))
                        .flags())
                .isZero();
        assertThat(raw.call(backwards(read(0, pieces), IN_INDIRECT, back, inline))
                        .flags())
                .isZero();

        assertThat(disk.at(0, 512)).isEqualTo(Arrays.copyOfRange(data, data.length - 512, data.length));
        assertThat(back.memory().mismatch(MemorySegment.ofArray(data))).isEqualTo(-1);
    }

    private ByteBuffer backwards(byte[] cdb, int format, MemoryRegion buffer, int inline) throws Exception {
        int pieces = (int) buffer.length() / 512;
        ByteBuffer table = ByteBuffer.allocate(pieces * 16);
        for (int piece = pieces - 1; piece >= 0; piece--) {
            describe(table, buffer, piece * 512, 512);
        }
        ByteBuffer unit =
                command(1, 0, cdb, format, 20 + inline * 16).put(format == OUT_INDIRECT ? 6 : 7, (byte) inline);
        return describe(unit, raw.expose(table.array()), 0, table.capacity())
                .putInt(pieces * 512)
                .put(table.array(), 0, inline * 16);
    }

    @Test
    void immediateDataStartsWhereTheLoginSaid() throws Exception {
        byte[] login = login(2, 0);
        login[49] = 52;
        byte[] data = LoopbackTarget.random(1, 8192);

        raw.call(immediate(1, 0, data));
        loopback.raw(login)
                .call(command(1, 0, write(16, 16), OUT_IMMEDIATE, 4 + 8192)
                        .putInt(8192)
                        .put(data));

        assertThat(disk.at(0, 8192)).isEqualTo(data);
        assertThat(disk.at(8192, 8192)).isEqualTo(data);
    }

    @Test
    void aShortAnswerReportsWhatWasLeftOfTheBuffer() throws Exception {
        byte[] readCapacity = {0x25, 0, 0, 0, 0, 0, 0, 0, 0, 0};

        var response = raw.call(direct(1, 0, readCapacity, IN_DIRECT, raw.expose(new byte[100])));

        assertThat(response.flags()).isEqualTo(0x20);
        assertThat(response.unit().getInt(24)).isEqualTo(92);
    }

    @Test
    void aBufferThatDisagreesWithItsCommandIsRefusedAndChangesNothing() throws Exception {
        var response = raw.call(direct(1, 0, write(0, 4), OUT_DIRECT, raw.expose(LoopbackTarget.random(1, 512))));

        assertThat(response.sense()).isEqualTo("5/24/00");
        assertThat(response.flags()).as("sense, and an overflow").isEqualTo(0x06);
        assertThat(response.unit().getInt(20)).isEqualTo(1536);
        assertThat(raw.call(direct(1, 0, write(0, 1), IN_DIRECT, raw.expose(new byte[512])))
                        .status())
                .isEqualTo(2);
        assertThat(raw.call(immediate(1, 32_768, new byte[512])).sense()).isEqualTo("5/21/00");
        assertThat(disk.calls).isEmpty();
    }

    @Test
    void everyCreditComesBackWhenAllAreUsedAtOnce() throws Exception {
        for (int round = 0; round < 3; round++) {
            disk.hold("write");
            for (int tag = 0; tag < 128; tag++) {
                raw.send(immediate(tag, tag, LoopbackTarget.random(tag, 512)));
            }
            disk.release();
            int credits = 0;
            for (int count = 0; count < 128; count++) {
                credits += raw.response().credits();
            }
            assertThat(credits).isEqualTo(128);
        }
    }

    @Test
    void aStalledDiskWithAllItsMemoryInUseHoldsUpNoOtherLun() throws Exception {
        MemoryRegion huge = raw.expose(new byte[8 * LoopbackTarget.MIB]);
        disk.hold("read");
        for (int tag = 1; tag <= 6; tag++) {
            raw.send(direct(tag, 0, read(0, 16_384), IN_DIRECT, huge));
        }
        disk.awaitHeld(1);

        assertThat(raw.call(direct(7, 1, read(0, 16_384), IN_DIRECT, huge)).status())
                .isZero();
    }

    @Test
    void anOrderedCommandWaitsForEarlierOnesAndHoldsLaterOnes() throws Exception {
        disk.hold("write 0");
        raw.send(immediate(1, 0, new byte[512]));
        raw.send(immediate(2, 1, new byte[512]).put(29, (byte) 2));
        raw.send(immediate(3, 2, new byte[512]));
        raw.call(management(4, 1, 1, 99));
        disk.release();

        assertThat(List.of(
                        raw.response().tag(),
                        raw.response().tag(),
                        raw.response().tag()))
                .containsExactly(1L, 2L, 3L);
        assertThat(disk.calls).containsExactly("write 0", "write 512", "write 1024");
    }
}
