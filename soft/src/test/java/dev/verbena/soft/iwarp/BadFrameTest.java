package dev.verbena.soft.iwarp;

import static dev.verbena.soft.iwarp.IwarpRig.NOTHING;
import static dev.verbena.soft.iwarp.IwarpRig.bytesOf;
import static dev.verbena.soft.iwarp.IwarpWire.filled;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.soft.sim.Seeds;
import dev.verbena.verbs.Access;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Connection;
import dev.verbena.verbs.DeviceOptions;
import dev.verbena.verbs.Grant;
import dev.verbena.verbs.MemoryRegion;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.RemoteRegion;
import dev.verbena.verbs.SendBatch;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Frames that a peer must not send. Each ends that one connection, with the right Terminate. */
class BadFrameTest {
    private static final byte[] DATA = filled(16, 0xEE);

    /** What a bad frame can aim at: 64 bytes each that may be written, only read, or belong to another domain. */
    record Targets(RemoteRegion open, RemoteRegion readOnly, RemoteRegion foreign) {}

    record Case(String name, int reason, Cause cause, Function<Targets, byte[]> frames) {
        @Override
        public String toString() {
            return name;
        }
    }

    private static Case refused(String name, int reason, Function<Targets, byte[]> frames) {
        return new Case(name, reason, Cause.BAD_REMOTE_BUFFER, frames);
    }

    private static Case broken(String name, int reason, byte[] frames) {
        return new Case(name, reason, Cause.PROTOCOL_VIOLATION, _ -> frames);
    }

    private static byte[] write(RemoteRegion region, long offset) {
        return IwarpWire.write(region.key(), region.address() + offset, DATA);
    }

    private static byte[] read(RemoteRegion region, long offset) {
        return IwarpWire.readRequest(1, 16, region.key(), region.address() + offset);
    }

    private static byte[] invalidate(int key) {
        return IwarpWire.untagged(0x41, 0x44, key, 0, 1, 0, NOTHING);
    }

    static List<Case> cases() {
        return List.of(
                refused(
                        "a Write with a wrong key",
                        0x1100,
                        t -> IwarpWire.write(t.open.key() ^ 0x100, t.open.address(), DATA)),
                refused("a Write with key 0", 0x1100, t -> IwarpWire.write(0, t.open.address(), DATA)),
                refused("a Write past the end", 0x1101, t -> write(t.open, 49)),
                refused("a Write before the start", 0x1101, t -> write(t.open, -1)),
                refused("a Write to another domain", 0x1102, t -> write(t.foreign, 0)),
                refused("a Write that wraps", 0x1103, t -> IwarpWire.write(t.open.key(), -8, DATA)),
                refused("a Write with no right", 0x0102, t -> write(t.readOnly, 0)),
                refused("a Read with a wrong key", 0x0100, t -> IwarpWire.readRequest(1, 16, ~t.open.key(), 0)),
                refused("a Read past the end", 0x0101, t -> read(t.readOnly, 49)),
                refused(
                        "a Read of 4 GiB",
                        0x0101,
                        t -> IwarpWire.readRequest(1, -1, t.readOnly.key(), t.readOnly.address())),
                refused("a Read with no right", 0x0102, t -> read(t.open, 0)),
                refused("a Read of another domain", 0x0103, t -> read(t.foreign, 0)),
                refused("a Read that wraps", 0x0104, t -> IwarpWire.readRequest(1, 16, t.readOnly.key(), -8)),
                refused("invalidating no key", 0x0100, _ -> invalidate(0x12345)),
                refused("invalidating a region", 0x0109, t -> invalidate(t.open.key())),
                new Case(
                        "a Send that is too long",
                        0x1205,
                        Cause.MESSAGE_TOO_LONG,
                        _ -> IwarpWire.send(1, filled(65, 1))),
                new Case(
                        "a Send with no receive",
                        0x1202,
                        Cause.NO_RECEIVE_POSTED,
                        _ -> IwarpWire.join(IwarpWire.send(1, NOTHING), IwarpWire.send(2, DATA))),
                new Case("a bad CRC", 0x2002, Cause.BAD_CRC, t -> {
                    byte[] frame = write(t.open, 0);
                    frame[20] ^= 1;
                    return frame;
                }),
                broken("a Send out of sequence", 0x1203, IwarpWire.send(2, DATA)),
                broken("a Read out of sequence", 0x1203, IwarpWire.readRequest(0, 0, 1, 0)),
                broken("a Send that starts in its middle", 0x1204, IwarpWire.untagged(0x41, 0x43, 0, 0, 1, 8, DATA)),
                broken("a Send on the wrong queue", 0x1201, IwarpWire.untagged(0x41, 0x43, 0, 1, 1, 0, DATA)),
                broken("a tagged frame of DDP 0", 0x1104, IwarpWire.tagged(0xC0, 0x40, 1, 0, NOTHING)),
                broken("an untagged frame of DDP 2", 0x1206, IwarpWire.untagged(0x42, 0x43, 0, 0, 1, 0, DATA)),
                broken("a frame of RDMAP 0", 0x0205, IwarpWire.untagged(0x41, 0x03, 0, 0, 1, 0, DATA)),
                broken("an atomic request", 0x0206, IwarpWire.untagged(0x41, 0x4A, 0, 1, 1, 0, new byte[52])),
                broken("a tagged Send", 0x0206, IwarpWire.tagged(0xC1, 0x43, 1, 0, DATA)),
                broken("a response to no Read", 0x0206, IwarpWire.readResponse(1, 0, DATA)),
                broken("a short Read request", 0x02FF, IwarpWire.untagged(0x41, 0x41, 0, 1, 1, 0, DATA)),
                broken("an empty frame", 0x02FF, IwarpWire.frame(NOTHING)),
                broken(
                        "half a header",
                        0x02FF,
                        IwarpWire.frame(Arrays.copyOf(IwarpWire.ulpdu(IwarpWire.send(1, DATA)), 15))));
    }

    @ParameterizedTest
    @MethodSource("cases")
    void aBadFrameEndsOneConnectionAndChangesNoMemory(Case bad) throws Exception {
        try (IwarpRig rig = new IwarpRig()) {
            MemoryRegion open = rig.device.allocate(64, Access.REMOTE_WRITE);
            MemoryRegion readOnly = rig.device.allocate(64, Access.REMOTE_READ);
            MemoryRegion foreign = rig.device.createDomain().allocate(64, Access.REMOTE_READ, Access.REMOTE_WRITE);
            MemoryRegion inbox = rig.device.allocate(128, Access.LOCAL_WRITE);
            QueuePair bystander = rig.device.domain().createQueuePair(rig.device.createCompletionQueue(1));
            bystander.beginConnect(rig.listener.address(), NOTHING, IwarpRig.LONG);
            Connection bystandersPeer = rig.listener.take(IwarpRig.LONG).accept();
            rig.queuePair.postReceive(1, inbox, 0, 64);
            rig.acceptAndOpen(true);

            rig.send(bad.frames.apply(new Targets(open.remote(), readOnly.remote(), foreign.remote())));

            byte[] terminate = rig.received();
            assertThat(IwarpWire.frame(IwarpWire.ulpdu(terminate)))
                    .as("one frame with a good CRC")
                    .isEqualTo(terminate);
            assertThat(IwarpWire.reason(terminate)).isEqualTo(bad.reason);
            assertThat(rig.hasEnded()).isTrue();
            assertThat(rig.failure().cause()).isEqualTo(bad.cause);
            assertThat(rig.completions()).hasSize(1);
            assertThat(List.of(open, readOnly, foreign, inbox))
                    .allSatisfy(region -> assertThat(bytesOf(region)).containsOnly(0));
            bystander.postSend(1, readOnly, 0, 8);
            assertThat(bystandersPeer.receive()).hasSize(8);
        }
    }

    @Test
    void aTerminateQuotesTheHeadersOfTheReadThatDrewIt() throws Exception {
        try (IwarpRig rig = new IwarpRig()) {
            rig.acceptAndOpen(true);
            byte[] read = IwarpWire.readRequest(1, 16, 0x4242, 0x99);
            rig.send(read);
            assertThat(rig.received()).isEqualTo(IwarpWire.terminate(0x0100E000, Arrays.copyOf(read, 48)));
        }
    }

    @Test
    void aReadBeyondTheDepthIsRefused() throws Exception {
        try (IwarpRig rig = new IwarpRig()) {
            RemoteRegion big = rig.device.allocate(8 << 20, Access.REMOTE_READ).remote();
            rig.acceptAndOpen(true);
            for (int sequence = 1; sequence <= 5; sequence++) {
                rig.send(IwarpWire.readRequest(sequence, 8 << 20, big.key(), big.address()));
            }
            assertThat(IwarpWire.reason(rig.frames().getLast())).isEqualTo(0x1202);
            assertThat(rig.failure().toString()).contains("inbound read depth of 4");
        }
    }

    @ParameterizedTest
    @CsvSource({"1,0,16", "0,1,16", "0,0,15", "0,0,17"})
    void aResponseThatIsNotWhatWasAskedForIsNotPlaced(int keyError, int addressError, int length) throws Exception {
        try (IwarpRig rig = new IwarpRig()) {
            MemoryRegion sink = rig.device.allocate(64, Access.READ_SINK);
            rig.acceptAndOpen(true);
            rig.queuePair.postRead(3, sink, 0, 16, 0, 5);
            RemoteRegion asked = sink.remote();
            rig.send(IwarpWire.readResponse(asked.key() + keyError, asked.address() + addressError, filled(length, 1)));

            assertThat(rig.completions()).containsExactly("3 BAD_RESP_ERR");
            assertThat(IwarpWire.reason(rig.frames().getLast())).isEqualTo(keyError == 1 ? 0x1100 : 0x1101);
            assertThat(bytesOf(sink)).containsOnly(0);
        }
    }

    @Test
    void aFrameWithTheLongestLengthIsTaken() throws Exception {
        try (IwarpRig rig = new IwarpRig()) {
            MemoryRegion sink = rig.device.allocate(65_535 - 14, Access.REMOTE_WRITE);
            rig.acceptAndOpen(true);
            rig.send(IwarpWire.write(sink.remote().key(), sink.remote().address(), filled(65_535 - 14, 7)));
            assertThat(bytesOf(sink)).containsOnly(7);
        }
    }

    @Test
    void aCutFrameIsNotPlacedWhenCrcsAreOn() throws Exception {
        try (IwarpRig rig = new IwarpRig()) {
            MemoryRegion sink = rig.device.allocate(60_000, Access.REMOTE_WRITE);
            rig.acceptAndOpen(true);
            rig.send(Arrays.copyOf(
                    IwarpWire.write(sink.remote().key(), sink.remote().address(), filled(60_000, 7)), 60_019));
            rig.hangUp();

            assertThat(rig.failure().cause()).isEqualTo(Cause.TRUNCATED_FRAME);
            assertThat(bytesOf(sink)).containsOnly(0);
        }
    }

    @Test
    void aGrantThatIsClosedInTheMiddleOfAFrameTakesNoMoreOfIt() throws Exception {
        try (IwarpRig rig = new IwarpRig(DeviceOptions.defaults().withCrc(false))) {
            MemoryRegion sink = rig.device.allocate(60_000, Access.LOCAL_WRITE, Access.GRANT);
            rig.acceptAndOpen(false);
            Grant grant = rig.queuePair.createGrant();
            rig.queuePair
                    .sendBatch(1)
                    .grant(1, grant, sink, 0, 60_000, Access.REMOTE_WRITE)
                    .post();
            byte[] frame = IwarpWire.write(grant.key(), grant.address(), filled(60_000, 7));
            rig.send(Arrays.copyOf(frame, 16 + 1000));
            grant.close();
            rig.send(Arrays.copyOfRange(frame, 16 + 1000, frame.length));

            assertThat(bytesOf(sink)).isEqualTo(Arrays.copyOf(filled(1000, 7), 60_000));
            assertThat(IwarpWire.reason(rig.received())).isEqualTo(0x1100);
        }
    }

    @Test
    void noMutationOfGoodFramesCrashesOrTouchesMemoryOutsideAGrant() {
        Seeds.forEach(1500, seed -> {
            boolean crc = seed % 2 == 0;
            try (IwarpRig rig = new IwarpRig(seed, DeviceOptions.defaults().withCrc(crc))) {
                MemoryRegion memory = rig.device.allocate(1024, Access.READ_SINK, Access.GRANT);
                rig.queuePair.postReceive(1, memory, 256, 64);
                rig.acceptAndOpen(crc);
                Grant grant = rig.queuePair.createGrant();
                SendBatch batch = rig.queuePair.sendBatch(2);
                batch.grant(2, grant, memory, 320, 64, Access.REMOTE_READ, Access.REMOTE_WRITE);
                batch.read(3, 0, 9).into(memory, 384, 64).post();
                byte[][] frames = {
                    IwarpWire.write(grant.key(), grant.address(), filled(64, 1)),
                    IwarpWire.readRequest(1, 64, grant.key(), grant.address()),
                    IwarpWire.readResponse(
                            memory.remote().key(), memory.remote().address() + 384, filled(64, 1)),
                    IwarpWire.untagged(0x41, 0x44, grant.key(), 0, 1, 0, filled(64, 1)),
                    IwarpWire.terminate(0x0100E000, Arrays.copyOf(IwarpWire.readRequest(1, 64, 9, 0), 48))
                };
                mutateOne(frames, new SplittableRandom(seed));
                rig.send(frames);
                rig.hangUp();

                assertThat(rig.failure().cause()).isNotEqualTo(Cause.DRIVER_BUG);
                assertThat(rig.completions()).hasSize(3);
                assertThat(Arrays.copyOf(bytesOf(memory), 256)).containsOnly(0);
                assertThat(Arrays.copyOfRange(bytesOf(memory), 448, 1024)).containsOnly(0);
            }
        });
    }

    /** Changes a frame's length or some of its header, and gives it a good CRC again. */
    private static void mutateOne(byte[][] frames, SplittableRandom random) {
        int victim = random.nextInt(frames.length);
        byte[] ulpdu = IwarpWire.ulpdu(frames[victim]);
        if (random.nextInt(4) == 0) {
            ulpdu = Arrays.copyOf(ulpdu, random.nextInt(1, 100));
        }
        for (int flips = random.nextInt(3); flips > 0; flips--) {
            ulpdu[random.nextInt(Math.min(ulpdu.length, 46))] ^= (byte) (1 << random.nextInt(8));
        }
        frames[victim] = IwarpWire.frame(ulpdu);
    }

    @Test
    void readsAheadOfABadOneAreAnsweredAndNothingBehindItTakesEffect() throws Exception {
        try (IwarpRig rig = new IwarpRig()) {
            MemoryRegion open = rig.device.allocate(64, Access.REMOTE_READ, Access.REMOTE_WRITE);
            rig.acceptAndOpen(true);
            rig.sendAtOnce(read(open.remote(), 0), IwarpWire.readRequest(2, 16, 0x4242, 0), write(open.remote(), 0));

            assertThat(rig.frames()).extracting(IwarpWire::opcode).containsExactly(2, 7);
            assertThat(bytesOf(open)).containsOnly(0);
        }
    }
}
