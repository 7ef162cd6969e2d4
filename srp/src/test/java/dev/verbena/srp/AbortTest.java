package dev.verbena.srp;

import static dev.verbena.srp.RawInitiator.IN_DIRECT;
import static dev.verbena.srp.RawInitiator.OUT_DIRECT;
import static dev.verbena.srp.RawInitiator.direct;
import static dev.verbena.srp.RawInitiator.immediate;
import static dev.verbena.srp.RawInitiator.login;
import static dev.verbena.srp.RawInitiator.management;
import static dev.verbena.srp.RawInitiator.read;
import static dev.verbena.srp.RawInitiator.testUnitReady;
import static dev.verbena.srp.RawInitiator.write;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.MemoryRegion;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@ValueSource(strings = {"iwarp", "roce", "shm"})
class AbortTest {
    private static final int ABORT_TASK = 1;
    private static final int ABORT_TASK_SET = 2;
    private static final int CLEAR_TASK_SET = 4;
    private static final int LUN_RESET = 8;
    private static final int TASK_ABORTED = 0x40;

    private final TestDisk disk = new TestDisk("one", 8 * LoopbackTarget.MIB);
    private final LoopbackTarget loopback;
    private final RawInitiator raw;

    AbortTest(String provider) throws Exception {
        loopback = new LoopbackTarget(provider, disk, new TestDisk("two", LoopbackTarget.MIB));
        loopback.keep(disk);
        raw = loopback.raw();
    }

    @AfterEach
    void close() throws IOException {
        loopback.close();
    }

    @Test
    void anAbortedReadNeverTouchesItsBufferAndItsCreditComesBack() throws Exception {
        MemoryRegion buffer = raw.expose(new byte[512]);
        disk.hold("read");
        raw.send(direct(1, 0, read(0, 1), IN_DIRECT, buffer));
        disk.awaitHeld(1);

        var answer = raw.call(management(2, 0, ABORT_TASK, 1));
        buffer.close();
        disk.release();
        disk.awaitHeld(0);

        assertThat(answer.code()).isZero();
        assertThat(answer.credits()).isEqualTo(2);
        assertThat(raw.call(immediate(1, 0, new byte[512])).status()).isZero();
    }

    /** Any RDMA after the answer would meet a closed region, and end the connection. */
    @Test
    void noRdmaFollowsTheAnswerAtWhateverStageTheAbortStrikes() throws Exception {
        SplittableRandom random = new SplittableRandom(1);
        for (int round = 0; round < 150; round++) {
            int blocks = 1 << random.nextInt(12);
            MemoryRegion buffer = raw.expose(new byte[blocks * 512]);
            raw.send(
                    random.nextBoolean()
                            ? direct(1, 0, read(0, blocks), IN_DIRECT, buffer)
                            : direct(1, 0, write(0, blocks), OUT_DIRECT, buffer));
            LockSupport.parkNanos(random.nextInt(3) * random.nextLong(100_000));
            raw.send(management(2, 0, ABORT_TASK, 1));

            if (raw.response().tag() == 1) {
                assertThat(raw.response().tag()).isEqualTo(2);
            }
            buffer.close();
        }
        assertThat(raw.call(immediate(3, 0, new byte[512])).status()).isZero();
    }

    @Test
    void anAbortedWriteThatIsStuckInTheDiskNeverLandsOnALaterOne() throws Exception {
        disk.hold("write");
        raw.send(immediate(1, 0, LoopbackTarget.random(1, 512)));
        disk.awaitHeld(1);
        disk.holdNoMore();
        raw.call(management(2, 0, ABORT_TASK, 1));

        raw.send(immediate(1, 0, LoopbackTarget.random(2, 512)));
        raw.call(direct(3, 1, read(0, 1), IN_DIRECT, raw.expose(new byte[512])));
        disk.release();

        assertThat(raw.response().status()).isZero();
        assertThat(disk.calls).hasSize(2);
        assertThat(disk.at(0, 512)).isEqualTo(LoopbackTarget.random(2, 512));
    }

    @ParameterizedTest
    @ValueSource(ints = {ABORT_TASK_SET, CLEAR_TASK_SET})
    void abortingTheTaskSetDropsThisInitiatorsCommandsAlone(int function) throws Exception {
        RawInitiator stranger = loopback.raw(login(2, 0));
        disk.hold("write");
        stranger.send(immediate(1, 100, new byte[512]));
        disk.awaitHeld(1);
        for (int tag = 1; tag <= 20; tag++) {
            raw.send(immediate(tag, tag, new byte[512]));
        }

        assertThat(raw.call(management(21, 0, function, 0)).credits()).isEqualTo(21);
        disk.release();

        assertThat(stranger.response().status()).isZero();
        assertThat(raw.call(immediate(22, 0, new byte[512])).status()).isZero();
        assertThat(disk.calls).as("only those that had started").hasSizeLessThanOrEqualTo(9);
    }

    @Test
    void aResetEndsEveryonesCommandsAndTellsThemOnce() throws Exception {
        RawInitiator stranger = loopback.raw(login(2, 0));
        disk.hold("write");
        raw.send(immediate(1, 0, new byte[512]));
        stranger.send(immediate(1, 1, new byte[512]));
        disk.awaitHeld(2);

        raw.send(management(2, 0, LUN_RESET, 0));

        assertThat(raw.response().status()).isEqualTo(TASK_ABORTED);
        assertThat(raw.response().code()).isZero();
        assertThat(stranger.response().status()).isEqualTo(TASK_ABORTED);
        assertThat(stranger.call(testUnitReady(3, 1)).status()).isZero();
        assertThat(stranger.call(testUnitReady(3, 0)).sense()).isEqualTo("6/29/03");
        assertThat(stranger.call(testUnitReady(3, 0)).status()).isZero();
    }

    @ParameterizedTest
    @CsvSource({"0, 1, 0", "0, 64, 4", "9, 8, 5"})
    void aRequestWithNothingToDoIsAnswered(int lun, int function, int code) throws Exception {
        assertThat(raw.call(management(1, lun, function, 99)).code()).isEqualTo(code);
    }

    @Test
    void aCachedReadIsAnsweredAtOnceButNotPastAnAbortedWrite() throws Exception {
        MemoryRegion buffer = raw.expose(new byte[512]);
        disk.cached = true;
        disk.hold("write");
        raw.send(immediate(1, 0, LoopbackTarget.random(1, 512)));
        disk.awaitHeld(1);
        assertThat(raw.call(direct(2, 0, read(1, 1), IN_DIRECT, buffer)).status())
                .isZero();
        assertThat(disk.calls).as("the calls that may block").isEmpty();

        raw.call(management(3, 0, ABORT_TASK, 1));
        raw.send(direct(4, 0, read(0, 1), IN_DIRECT, buffer));
        raw.call(testUnitReady(5, 0));
        disk.release();

        assertThat(raw.response().status()).isZero();
        assertThat(buffer.memory().mismatch(MemorySegment.ofArray(LoopbackTarget.random(1, 512))))
                .isEqualTo(-1);
    }
}
