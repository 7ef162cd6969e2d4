package dev.verbena.soft.io.shm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.verbs.Access;
import dev.verbena.verbs.Completions;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.RdmaException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** How the two ends of a connection share an extension, and give it up. */
class RingExtensionsTest {
    private static final int BULK = 3 << 20;

    @AutoClose
    private final ShmRig rig = new ShmRig();

    RingExtensionsTest() throws RdmaException {}

    @Test
    @Tag("extended")
    void anIdleConnectionGivesItsExtensionBackAndTakesAnotherWhenItIsBusyAgain() throws Exception {
        ShmRig.Pair pair = rig.connect();

        sendBulk(pair, 1);
        assertThat(extensionMappings()).as("one at each end").isEqualTo(2);
        await(() -> extensionMappings() == 0);
        sendBulk(pair, 2);

        assertThat(extensionMappings()).isEqualTo(2);
    }

    @Test
    void aClosedConnectionUnmapsItsExtension() throws Exception {
        ShmRig.Pair pair = rig.connect();
        sendBulk(pair, 1);
        assertThat(extensionMappings()).isEqualTo(2);

        pair.client().queuePair().close();

        await(() -> extensionMappings() == 0);
    }

    @Test
    void anInterruptedThreadStillConnectsAndStaysInterrupted() throws Exception {
        ShmRig.End client = rig.newEnd();
        Thread.currentThread().interrupt();
        client.queuePair().beginConnect(rig.listener.address(), new byte[] {7}, ShmRig.PATIENCE);

        assertThat(Thread.interrupted()).isTrue();
        assertThat(rig.listener.take(ShmRig.PATIENCE).privateData()).containsExactly(7);
    }

    @Test
    void anOfferOfAMissingOrShortFileIsDeclined() throws Exception {
        try (RawShmPeer peer = new RawShmPeer(rig.listener.address())) {
            var _ = rig.accept(peer);

            peer.say(PeerNotification.EXTENSION_OFFERED.code());
            assertThat(peer.nextNotification()).isEqualTo(PeerNotification.EXTENSION_DECLINED);

            Files.write(peer.extensionName(0), new byte[Ring.PAGE]);
            peer.say(PeerNotification.EXTENSION_OFFERED.code());
            assertThat(peer.nextNotification()).isEqualTo(PeerNotification.EXTENSION_DECLINED);
            assertThat(peer.extensionName(0)).doesNotExist();
        }
    }

    @Test
    void aWriterWhoseOfferIsDeclinedRemovesTheFileAndSendsThroughTheSmallArea() throws Exception {
        try (RawShmPeer peer = new RawShmPeer(rig.listener.address())) {
            int length = 10_000;
            ShmRig.End end = startSend(peer, length);

            peer.say(PeerNotification.EXTENSION_DECLINED.code());

            RingReader reader = new RingReader(peer.inbound, () -> peer.say(PeerNotification.DOORBELL.code()));
            ByteBuffer received = ByteBuffer.allocate(2 * length);
            long deadline = System.nanoTime() + ShmRig.PATIENCE.toNanos();
            while (received.position() < length || Files.exists(peer.extensionName(1))) {
                assertThat(deadline - System.nanoTime()).isPositive();
                reader.read(received);
                Thread.sleep(1);
            }
            assertThat(end.queuePair().failure()).isEmpty();
        }
    }

    @Test
    void aPeerThatDiesDuringOffersInBothDirectionsLeavesNoFile() throws Exception {
        try (RawShmPeer peer = new RawShmPeer(rig.listener.address())) {
            var _ = startSend(peer, 10_000);
            Files.createFile(peer.extensionName(0));

            peer.hangUp();

            await(() -> Files.notExists(peer.extensionName(0)) && Files.notExists(peer.extensionName(1)));
        }
    }

    /** Has the server send more than its small area holds, and waits for its offer. */
    private ShmRig.End startSend(RawShmPeer peer, int length) throws Exception {
        ShmRig.End end = rig.accept(peer);
        MemoryRegion region = rig.device.allocate(length, Access.LOCAL_WRITE);
        assertThat(end.queuePair().postReceive(1, region, 0, 0)).isTrue();
        // With MPA revision 1, the client sends first.
        peer.send(0);
        assertThat(end.queuePair().postSend(2, region, 0, length)).isTrue();
        assertThat(peer.nextNotification()).isEqualTo(PeerNotification.EXTENSION_OFFERED);
        assertThat(Files.getPosixFilePermissions(peer.extensionName(1))).isEqualTo(PortSpace.OWNER_ONLY);
        return end;
    }

    private void sendBulk(ShmRig.Pair pair, long seed) throws Exception {
        byte[] data = new byte[BULK];
        new SplittableRandom(seed).nextBytes(data);
        try (MemoryRegion message = rig.device.allocate(BULK);
                MemoryRegion inbox = rig.device.allocate(BULK, Access.LOCAL_WRITE)) {
            message.memory().copyFrom(MemorySegment.ofArray(data));
            assertThat(pair.server().queuePair().postReceive(1, inbox, 0, BULK)).isTrue();
            assertThat(pair.client().queuePair().postSend(2, message, 0, BULK)).isTrue();
            for (ShmRig.End end : List.of(pair.client(), pair.server())) {
                Completions done = new Completions(1);
                assertThat(end.queue().await(done, ShmRig.PATIENCE)).isOne();
                assertThat(done.next()).isTrue();
                done.throwIfFailed();
            }
            assertThat(inbox.memory().mismatch(message.memory())).isEqualTo(-1);
        }
    }

    /** Of the connections to the rig's listener. */
    private long extensionMappings() {
        String name = ".*/verbena-\\d+-" + rig.listener.address().getPort() + "-\\S+\\.[01]( .*)?";
        try (Stream<String> mappings = Files.lines(Path.of("/proc/self/maps"))) {
            return mappings.filter(line -> line.matches(name)).count();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void await(BooleanSupplier condition) throws InterruptedException {
        long deadline = System.nanoTime() + ShmRig.PATIENCE.toNanos();
        while (!condition.getAsBoolean()) {
            assertThat(deadline - System.nanoTime()).as("the time left").isPositive();
            Thread.sleep(10);
        }
    }
}
