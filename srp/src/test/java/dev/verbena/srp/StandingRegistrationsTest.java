package dev.verbena.srp;

import static dev.verbena.srp.ScriptedTarget.code;
import static dev.verbena.srp.ScriptedTarget.response;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbena.srp.client.DiskQueue;
import dev.verbena.srp.client.InitiatorOptions;
import dev.verbena.srp.client.RemoteDisk;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.SendBatch;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An initiator that makes no grants: the keys that its commands carry, and how long those work. */
class StandingRegistrationsTest {
    private static final InitiatorOptions STANDING = InitiatorOptions.defaults().withStandingRegistrations(true);
    private static final InitiatorOptions HASTY =
            STANDING.withCommandTimeout(Duration.ofSeconds(1)).withAbortTimeout(LoopbackTarget.DEADLINE);

    @AutoClose
    private final ScriptedTarget target = new ScriptedTarget();

    private DiskQueue queue;

    StandingRegistrationsTest() throws RdmaException {}

    private void open(InitiatorOptions options) throws Exception {
        queue = target.open(options, 8).openQueue(4, 4 * 512);
    }

    /** Reads into a block of the queue's memory, which is also the command's ID, and returns what the target gets. */
    private ByteBuffer read(int block) throws Exception {
        queue.read(block, 0, block * 512L, 512);
        queue.submit();
        return target.end.receive();
    }

    private static int keyOf(ByteBuffer command) {
        return command.getInt(56);
    }

    private void fill(ByteBuffer command, int value) throws Exception {
        target.end.sendBuffer.memory().fill((byte) value);
        target.writeInto(command, 512);
    }

    private void answer(ByteBuffer command, int value) throws Exception {
        fill(command, value);
        target.end.send(response(command, 0));
    }

    private byte[] block(int block) {
        return queue.memory().asSlice(block * 512L, 512).toArray(JAVA_BYTE);
    }

    private void assertOutOfReach(ByteBuffer command) throws Exception {
        byte[] before = queue.memory().toArray(JAVA_BYTE);
        fill(command, 99);
        target.end.awaitHangUp();
        assertThat(target.end.queuePair.failure().orElseThrow().cause()).isEqualTo(Cause.BAD_REMOTE_BUFFER);
        assertThat(queue.memory().toArray(JAVA_BYTE)).isEqualTo(before);
    }

    @Test
    void allTheCommandsOfAQueueCarryOneKey() throws Exception {
        open(STANDING);
        ByteBuffer first = read(0);
        answer(first, 1);
        LoopbackTarget.drain(queue);
        ByteBuffer second = read(2);
        answer(second, 2);
        LoopbackTarget.drain(queue);

        assertThat(keyOf(second)).isEqualTo(keyOf(first));
        assertThat(block(0)).containsOnly(1);
        assertThat(block(2)).containsOnly(2);
    }

    @Test
    void theTargetCanReachTheCopyOfACallersBufferButNeverTheBuffer() throws Exception {
        RemoteDisk disk = target.open(STANDING, 8);
        byte[] own = new byte[512];
        FutureTask<Void> call = new FutureTask<>(() -> {
            disk.read(0, MemorySegment.ofArray(own));
            return null;
        });
        Thread.startVirtualThread(call);
        ByteBuffer command = target.end.receive();
        answer(command, 1);
        call.get();

        fill(command, 2);
        queue = disk.openQueue(1, 512);
        answer(read(0), 3);
        LoopbackTarget.drain(queue);

        assertThat(target.counters()).containsEntry("reconnects", 0L);
        assertThat(own).containsOnly(1);
    }

    @Test
    void anAbortedCommandsBufferIsOutOfReachOnceItHasFailed() throws Exception {
        open(HASTY);
        ByteBuffer command = read(0);
        target.end.send(code(target.end.receive(), 0));

        assertThatThrownBy(LoopbackTarget.finishOne(queue)::throwIfFailed).hasMessageContaining("aborted");
        assertOutOfReach(command);
    }

    @Test
    void anAbortedCommandWaitsForTheOthersWithItsKeyWhileNewOnesGetAnother() throws Exception {
        open(HASTY);
        ByteBuffer aborted = read(0);
        ByteBuffer abort = target.end.receive();
        ByteBuffer neighbour = read(1);
        ByteBuffer marker = read(2);
        target.end.send(code(abort, 0));
        answer(marker, 2);
        assertThat(LoopbackTarget.finishOne(queue).id()).isEqualTo(2);

        ByteBuffer later = read(3);
        answer(later, 3);
        assertThat(LoopbackTarget.finishOne(queue).id()).isEqualTo(3);
        answer(neighbour, 1);

        assertThat(keyOf(later)).isNotEqualTo(keyOf(aborted));
        assertThatThrownBy(LoopbackTarget.finishOne(queue)::throwIfFailed).hasMessageContaining("aborted");
        assertThat(LoopbackTarget.finishOne(queue).succeeded()).isTrue();
        assertThat(block(1)).containsOnly(1);
        assertOutOfReach(aborted);
    }

    @Test
    void aCommandThatALunResetEndedIsSentAgainWithANewKey() throws Exception {
        open(HASTY);
        read(0);
        ByteBuffer abort = target.end.receive();
        ByteBuffer bystander = read(1);
        target.end.send(code(abort, 5));
        target.end.send(code(target.end.receive(), 0));

        assertThatThrownBy(LoopbackTarget.finishOne(queue)::throwIfFailed).hasMessageContaining("The LUN was reset");
        ByteBuffer again = target.end.receive();
        answer(again, 1);

        assertThat(LoopbackTarget.finishOne(queue).succeeded()).isTrue();
        assertThat(keyOf(again)).isNotEqualTo(keyOf(bystander));
        assertOutOfReach(bystander);
    }

    @Test
    void aLostConnectionEndsAnAbortedCommandsWaitAndItsKeyDoesNotWorkAfterTheNextLogin() throws Exception {
        open(HASTY);
        ByteBuffer aborted = read(0);
        ByteBuffer abort = target.end.receive();
        read(1);
        ByteBuffer marker = read(2);
        target.end.send(code(abort, 0));
        answer(marker, 2);
        assertThat(LoopbackTarget.finishOne(queue).id()).isEqualTo(2);

        target.end.queuePair.disconnect();
        assertThatThrownBy(LoopbackTarget.finishOne(queue)::throwIfFailed).hasMessageContaining("aborted");
        target.takeLogin(8);
        answer(target.end.receive(), 1);

        assertThat(LoopbackTarget.finishOne(queue).succeeded()).isTrue();
        assertThat(block(1)).containsOnly(1);
        assertOutOfReach(aborted);
    }

    @Test
    void aTargetThatInvalidatesTheKeyLosesTheConnectionAndTheCommandIsSentAgain() throws Exception {
        open(STANDING);
        ByteBuffer command = read(0);
        ByteBuffer response = response(command, 0);
        target.end.sendBuffer.memory().asByteBuffer().put(response);
        SendBatch batch = target.end.queuePair.sendBatch(1);
        batch.sendInvalidating(0, keyOf(command)).from(target.end.sendBuffer, 0, response.capacity());
        assertThat(batch.post()).isTrue();

        target.end.awaitHangUp();
        target.takeLogin(8);
        answer(target.end.receive(), 1);

        LoopbackTarget.drain(queue);
        assertThat(block(0)).containsOnly(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"iwarp", "roce", "shm"})
    void smallAndLargeWritesAreReadBackFromOurTarget(String provider) throws Exception {
        try (TestDisk served = new TestDisk("one", LoopbackTarget.MIB);
                LoopbackTarget loopback = new LoopbackTarget(provider, served)) {
            RemoteDisk disk = loopback.connect(loopback.options().withStandingRegistrations(true))
                    .disk(0);
            for (int length : new int[] {512, LoopbackTarget.MIB}) {
                byte[] data = LoopbackTarget.random(length, length);
                byte[] back = new byte[length];

                disk.write(0, MemorySegment.ofArray(data));
                disk.read(0, MemorySegment.ofArray(back));

                assertThat(back).isEqualTo(data);
            }
        }
    }
}
