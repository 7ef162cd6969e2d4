package dev.verbena.soft.iwarp;

import static java.util.Objects.requireNonNullElse;

import dev.verbena.fuzzing.Input;
import dev.verbena.soft.sim.FuzzedProgram;
import dev.verbena.verbs.Failure;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.RemoteRegion;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.function.Consumer;

/** The far end of an iWARP stream after start-up. Its frames are mostly right, and nearly always have a good CRC. */
final class FuzzedIwarpPeer {
    private static final int REGION_BYTES = 40_000;
    private static final int LAST = 0x40;

    final FuzzedProgram program;
    private final IwarpRig rig;
    private final Input input;
    private final Consumer<String> reached;
    private final ByteArrayOutputStream unsent = new ByteArrayOutputStream();
    private final Deque<RemoteRegion> readSinks = new ArrayDeque<>();
    private byte[] lastHeard = IwarpRig.NOTHING;
    private int sendSequence = 1;
    private int sendOffset;
    private int readSequence = 1;

    FuzzedIwarpPeer(IwarpRig rig, Input input, Consumer<String> reached) throws RdmaException {
        this.rig = rig;
        this.input = input;
        this.reached = reached;
        program = new FuzzedProgram(rig.queuePair, rig.queue, REGION_BYTES, reached);
    }

    /** Plays the rest of the input, and returns how the connection ended. */
    Failure converse() throws RdmaException {
        try {
            while (rig.queuePair.failure().isEmpty() && input.nextMove()) {
                move();
                program.check();
            }
            flush(unsent.size());
        } catch (RdmaException e) {
            throw e;
        } catch (IOException e) {
            reached.accept("reset");
        }
        hear();
        switch (input.below(4)) {
            case 0 -> rig.hangUp();
            case 1 -> rig.shutOutput();
            case 2 -> rig.reset();
            default -> {}
        }
        return program.finish(rig.simulation);
    }

    private void move() throws IOException {
        switch (input.below(12)) {
            case 0 -> program.postReceive(input);
            case 1, 2 -> program.act(input);
            case 3, 4 -> add(send());
            case 5, 6 -> add(write());
            case 7 -> add(readRequest());
            case 8, 9 -> add(readResponse());
            case 10 -> flush(input.size(unsent.size()));
            default -> {
                if (input.flip()) {
                    add(IwarpWire.terminate((int) input.number(3) << 8, Arrays.copyOf(lastHeard, input.below(64))));
                } else {
                    rig.simulation.runFor(Duration.ofMillis(1L << input.below(18)));
                }
            }
        }
    }

    private byte[] send() {
        boolean last = !input.flip();
        byte[] data = IwarpWire.filled(input.size(REGION_BYTES), 7);
        int rdmap = 0x43 + input.below(4);
        byte[] frame = IwarpWire.untagged(
                last ? 1 | LAST : 1,
                rdmap,
                input.nearInt(program.lastKey()),
                0,
                input.nearInt(sendSequence),
                input.nearInt(sendOffset),
                data);
        sendSequence += last ? 1 : 0;
        sendOffset = last ? 0 : sendOffset + data.length;
        return frame;
    }

    private byte[] write() {
        RemoteRegion aim = program.aim(input);
        int length = input.size((int) aim.length());
        return IwarpWire.tagged(
                input.flip() ? 0x81 : 0x81 | LAST,
                0x40,
                input.nearInt(aim.key()),
                addressIn(aim, length),
                IwarpWire.filled(length, 8));
    }

    private byte[] readRequest() {
        RemoteRegion aim = program.aim(input);
        int length = input.size((int) aim.length());
        return IwarpWire.readRequest(
                input.nearInt(readSequence++), input.nearInt(length), input.nearInt(aim.key()), addressIn(aim, length));
    }

    private long addressIn(RemoteRegion aim, int length) {
        return input.near(aim.address() + (input.flip() ? aim.length() - length : 0));
    }

    private byte[] readResponse() {
        hear();
        RemoteRegion sink = requireNonNullElse(readSinks.poll(), new RemoteRegion(0, 1, 0));
        int left = input.size((int) sink.length());
        int length = (int) sink.length() - left;
        if (left > 0) {
            readSinks.addFirst(new RemoteRegion(sink.address() + length, sink.key(), left));
        }
        return IwarpWire.tagged(
                left > 0 ? 0x81 : 0x81 | LAST,
                0x42,
                input.nearInt(sink.key()),
                input.near(sink.address()),
                IwarpWire.filled(length, 9));
    }

    /** Spoils the frame under its CRC, and now and then over it. It may wait, to leave with the next or in pieces. */
    private void add(byte[] frame) throws IOException {
        byte[] sealed = IwarpWire.frame(input.spoil(IwarpWire.ulpdu(frame)));
        unsent.writeBytes(input.rarely() ? input.spoil(sealed) : sealed);
        if (!input.flip()) {
            flush(unsent.size());
        }
    }

    private void flush(int count) throws IOException {
        byte[] all = unsent.toByteArray();
        unsent.reset();
        unsent.write(all, count, all.length - count);
        rig.send(Arrays.copyOf(all, count));
    }

    private void hear() {
        ByteBuffer heard = ByteBuffer.wrap(rig.received());
        // A stream that was reset may end inside a frame.
        while (heard.remaining() > 2 && heard.remaining() >= heard.getChar(heard.position()) + 6) {
            byte[] frame = new byte[Math.min(heard.remaining(), (heard.getChar(heard.position()) + 5) / 4 * 4 + 4)];
            heard.get(frame);
            program.checkSent(frame);
            reached.accept("sent opcode " + IwarpWire.opcode(frame));
            lastHeard = frame;
            if (IwarpWire.opcode(frame) == 1) {
                ByteBuffer request = ByteBuffer.wrap(frame);
                readSinks.add(new RemoteRegion(request.getLong(24), request.getInt(20), request.getInt(32)));
            }
        }
    }
}
