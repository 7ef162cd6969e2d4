package dev.verbena.soft.iwarp;

import static dev.verbena.soft.iwarp.IwarpRig.NOTHING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.soft.iwarp.ddp.TxBuffer;
import dev.verbena.soft.sim.SimulatedStream;
import dev.verbena.verbs.Access;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Connection;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.Grant;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.RemoteRegion;
import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Peers that stop reading, stop writing, or die. */
class SlowPeerTest {
    private static final Duration PATIENCE = Duration.ofSeconds(29);
    private static final Duration THE_REST = Duration.ofSeconds(9);

    private IwarpRig rig;
    private MemoryRegion big;

    @BeforeEach
    void open() throws Exception {
        rig = new IwarpRig(DeviceOptions.defaults().withCrc(false));
        big = rig.device.allocate(16 << 20, Access.READ_SINK, Access.REMOTE_READ, Access.GRANT);
        big.memory().fill((byte) 1);
        rig.acceptAndOpen(false);
    }

    @AfterEach
    void close() {
        rig.close();
    }

    private void assertStalls(String fact) {
        rig.simulation.runFor(PATIENCE);
        assertThat(rig.queuePair.failure()).isEmpty();
        rig.simulation.runFor(THE_REST);
        assertThat(rig.failure().toString()).contains("[peer-unreachable]", fact);
    }

    @Test
    void aPeerThatStopsReadingHoldsOneBufferUntilTheStallTimeout() throws Exception {
        rig.queuePair.postWrite(1, big, 0, big.length(), 0, 5);
        rig.queuePair.postWrite(2, big, 0, big.length(), 0, 5);

        assertStalls("took no bytes for 30 s");
        assertThat(rig.queuePair.counters().get("bytes_sent")).isLessThanOrEqualTo(256 * 1024L + TxBuffer.LARGE);
        assertThat(rig.completions()).containsExactly("1 RETRY_EXC_ERR", "2 WR_FLUSH_ERR");
    }

    @Test
    void aPeerThatTricklesAFrameIsNotWaitedForPastTheStallTimeout() throws Exception {
        byte[] frame = IwarpWire.send(1, new byte[100]);
        for (int second = 0; second < 38 && rig.queuePair.failure().isEmpty(); second++) {
            rig.send(new byte[] {frame[second]});
            rig.simulation.runFor(Duration.ofSeconds(1));
        }
        assertThat(rig.failure().toString()).contains("left a frame unfinished for 30 s");
    }

    @Test
    void aReadThatIsNeverAnsweredFails() throws Exception {
        rig.queuePair.postRead(1, big, 0, 8, 0, 5);
        assertStalls("answered no Read for 30 s");
        assertThat(rig.completions()).containsExactly("1 RETRY_EXC_ERR");
    }

    @Test
    void anIdleConnectionIsNotStalled() throws Exception {
        rig.queuePair.postReceive(1, big, 0, 8);
        rig.simulation.runFor(Duration.ofDays(1));
        assertThat(rig.queuePair.state()).isEqualTo(QueuePair.State.READY_TO_SEND);
    }

    @Test
    void aResetCompletesEveryOutstandingRequest() throws Exception {
        rig.queuePair.postRead(1, big, 0, 8, 0, 5);
        rig.queuePair.postWrite(2, big, 0, big.length(), 0, 5);
        rig.queuePair.postReceive(3, big, 0, 8);
        rig.reset();

        assertThat(rig.completions()).containsExactly("1 WR_FLUSH_ERR", "2 WR_FLUSH_ERR", "3 WR_FLUSH_ERR");
        assertThat(rig.failure().cause()).isEqualTo(Cause.PEER_UNREACHABLE);
    }

    @Test
    void aResetThatAWriteMeetsFirstIsNotTakenForAnOrderlyEnd() throws Exception {
        rig.sendAndDie(NOTHING);
        rig.queuePair.postSend(1, big, 0, 8);
        assertThat(rig.failure().cause()).isEqualTo(Cause.PEER_UNREACHABLE);
    }

    @Test
    void aTerminateThatCameBeforeAResetIsStillRead() throws Exception {
        rig.sendAndDie(IwarpWire.terminate(0x20020000, NOTHING));
        rig.queuePair.postSend(1, big, 0, 8);
        assertThat(rig.failure().cause()).isEqualTo(Cause.BAD_CRC);
    }

    @Test
    void aRegionThatIsClosedUnderAStalledWriteEndsTheStreamBetweenFrames() throws Exception {
        rig.queuePair.postWrite(1, big, 0, big.length(), 0, 5);
        rig.simulation.settle();
        big.close();

        List<byte[]> frames = rig.frames();
        assertThat(IwarpWire.reason(frames.removeLast())).isZero();
        assertThat(frames).allSatisfy(frame -> assertThat(payload(frame)).containsOnly(1));
        assertThat(rig.completions()).containsExactly("1 LOC_PROT_ERR");
    }

    @Test
    void nothingWrittenAfterAGrantIsClosedReachesAPeerThatWasSlowToRead() throws Exception {
        Grant grant = rig.queuePair.createGrant();
        rig.queuePair
                .sendBatch(1)
                .grant(1, grant, big, 0, big.length(), Access.REMOTE_READ)
                .post();
        rig.send(IwarpWire.readRequest(1, (int) big.length(), grant.key(), grant.address()));
        grant.close();
        big.memory().fill((byte) 2);

        List<byte[]> frames = rig.frames();
        assertThat(IwarpWire.reason(frames.removeLast())).isEqualTo(0x0100);
        assertThat(frames)
                .isNotEmpty()
                .allSatisfy(frame -> assertThat(payload(frame)).containsOnly(1));
    }

    @Test
    void aPeerThatNeverClosesItsHalfIsLetGo() {
        rig.queuePair.disconnect();
        assertThat(rig.simulation.openStreams()).isEqualTo(2);
        rig.simulation.runFor(Duration.ofSeconds(11));
        assertThat(rig.simulation.openStreams()).isEqualTo(1);
    }

    private static byte[] payload(byte[] frame) {
        byte[] ulpdu = IwarpWire.ulpdu(frame);
        return Arrays.copyOfRange(ulpdu, 14, ulpdu.length);
    }

    @Test
    void emptyFramesDoNotKeepAnUnansweredReadAlive() throws Exception {
        rig.queuePair.postRead(1, big, 0, 8, 0, 5);
        for (int second = 0; second < 38 && rig.queuePair.failure().isEmpty(); second++) {
            rig.send(IwarpWire.write(1, 0, NOTHING));
            rig.simulation.runFor(Duration.ofSeconds(1));
        }
        assertThat(rig.failure().toString()).contains("answered no Read for 30 s");
    }

    @Test
    void aMessageThatStopsBetweenFramesDoesNotKeepItsReceive() throws Exception {
        rig.queuePair.postReceive(1, big, 0, 64);
        rig.send(IwarpWire.untagged(0x01, 0x43, 0, 0, 1, 0, new byte[8]));
        assertStalls("left a message unfinished for 30 s");
        assertThat(rig.completions()).containsExactly("1 WR_FLUSH_ERR");
    }

    @Test
    void aPeerThatShutsItsHalfStillGetsTheTerminate() throws Exception {
        rig.queuePair.postWrite(1, big, 0, big.length(), 0, 5);
        rig.send(IwarpWire.send(9, NOTHING));
        rig.shutOutput();
        assertThat(IwarpWire.reason(rig.frames().getLast())).isEqualTo(0x1203);
    }

    @Test
    void anArenaClosedUnderAStalledWriteIsBlamedOnThatWrite() throws Exception {
        rig.queuePair.postRead(1, big, 0, 8, 0, 5);
        try (Arena arena = Arena.ofShared()) {
            rig.queuePair.postWrite(2, rig.device.register(arena.allocate(1 << 20)), 0, 1 << 20, 0, 5);
        }
        rig.received();
        assertThat(rig.completions()).containsExactly("1 WR_FLUSH_ERR", "2 LOC_PROT_ERR");
    }

    @Test
    void manyPeersThatStopReadingCostOneFrameEach() throws Exception {
        long framed = 0;
        for (int peer = 0; peer < 12; peer++) {
            SimulatedStream stream = rig.simulation.call(rig.listener.address());
            stream.write(new ByteBuffer[] {ByteBuffer.wrap(IwarpWire.request(0, 1, NOTHING))}, 1);
            Connection connection = rig.listener.take(IwarpRig.LONG).accept();
            RemoteRegion all = big.remote();
            stream.write(
                    new ByteBuffer[] {ByteBuffer.wrap(IwarpWire.readRequest(1, 16 << 20, all.key(), all.address()))},
                    1);
            rig.simulation.settle();
            framed = connection.counters().get("bytes_sent");
        }
        assertThat(framed).isBetween(256 * 1024L - 1024, 256 * 1024L + TxBuffer.SMALL);
    }
}
