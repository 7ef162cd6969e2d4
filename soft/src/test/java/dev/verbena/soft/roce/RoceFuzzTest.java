package dev.verbena.soft.roce;

import static java.util.Objects.requireNonNullElse;

import dev.verbena.fuzzing.FuzzTarget;
import dev.verbena.fuzzing.Input;
import dev.verbena.soft.roce.wire.BthOpcode;
import dev.verbena.soft.roce.wire.Psn;
import dev.verbena.soft.sim.Datagram;
import dev.verbena.soft.sim.FuzzedProgram;
import dev.verbena.verbs.PortAddress;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.RemoteRegion;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** RoCE's packets, to a reliable or a datagram queue pair. */
class RoceFuzzTest extends FuzzTarget {
    private static final int REGION_BYTES = 8192;
    private static final int QUEUE_KEY = 9;
    private static final int ACK = 0x1F;

    /** The rest of the response to a Read or an atomic. */
    private record Owed(int psn, int bytes, boolean first, boolean atomic) {}

    @Override
    protected void run(Input input) throws Exception {
        QueuePairOptions options = QueuePairOptions.defaults().withScatterEntries(2);
        boolean datagrams = input.rarely();
        try (RoceRig rig = new RoceRig(datagrams ? options.withDatagrams(QUEUE_KEY) : options.withReadDepths(2, 2))) {
            int first = input.flip() ? Psn.MASK - 2 : RoceRig.FIRST;
            if (!datagrams) {
                RoceRig.join(
                        rig.queuePair,
                        PortAddress.of(RoceRig.PEER.getAddress()),
                        RoceRig.PEERS_QUEUE_PAIR,
                        first,
                        RoceRig.MTU);
            }
            rig.simulation.datagrams().setRefusals(input.rarely() ? 0.3 : 0);
            new Peer(rig, input, first).converse();
        }
    }

    @Override
    protected List<String> goals() {
        return List.of(
                "RECEIVE",
                "RECEIVE_WRITE",
                "READ",
                "FETCH_ADD",
                "SEND",
                "invalidated",
                "written by the peer",
                "sent opcode 14",
                "sent opcode 18",
                "bad-remote-buffer",
                "message-too-long",
                "peer-unreachable");
    }

    private final class Peer {
        private final RoceRig rig;
        private final Input input;
        private final FuzzedProgram program;
        private final Deque<Owed> owed = new ArrayDeque<>();
        private final List<byte[]> sent = new ArrayList<>();
        private int nextPsn;
        private int heardPsn;

        Peer(RoceRig rig, Input input, int first) throws RdmaException {
            this.rig = rig;
            this.input = input;
            program = new FuzzedProgram(rig.queuePair, rig.queue, REGION_BYTES, RoceFuzzTest.this::reach);
            nextPsn = first;
            heardPsn = first;
        }

        void converse() throws RdmaException {
            program.postReceive(input);
            while (rig.queuePair.failure().isEmpty() && input.nextMove()) {
                move();
                // With no wait, several packets are taken in one turn.
                if (!input.flip()) {
                    hear(Duration.ofNanos(100_000));
                    program.check();
                }
            }
            hear(Duration.ofMillis(1));
            reach(program.finish(rig.simulation));
        }

        private void move() throws RdmaException {
            switch (input.below(14)) {
                case 0 -> program.postReceive(input);
                case 1, 2 -> program.act(input);
                case 3 -> message(BthOpcode.SEND_FIRST);
                case 4 -> message(BthOpcode.WRITE_FIRST);
                case 5 -> read();
                case 6 ->
                    send(
                            BthOpcode.COMPARE_SWAP + input.below(2),
                            nextPsn++,
                            RoceWire.atomic(program.aim(input), input.near(0), 5, 1));
                case 7, 8 -> respond();
                case 9 ->
                    send(
                            BthOpcode.ACKNOWLEDGE,
                            heardPsn - input.below(4),
                            RoceWire.words((ACK ^ input.below(128)) << 24));
                case 10 ->
                    send(
                            BthOpcode.DATAGRAM_SEND + input.below(2),
                            0,
                            RoceWire.words(QUEUE_KEY, 3),
                            RoceWire.filled(input.size(REGION_BYTES), 7));
                case 11 ->
                    send(
                            input.below(0x18),
                            nextPsn++,
                            range(program.aim(input), RoceRig.MTU),
                            RoceWire.filled(input.size(2 * RoceRig.MTU), 7));
                case 12 -> seal(input.spoil(sent.isEmpty() ? RoceRig.NOTHING : input.oneOf(sent)));
                default -> hear(Duration.ofMillis(1L << input.below(18)));
            }
        }

        private byte[] range(RemoteRegion aim, int length) {
            return RoceWire.range(aim, input.near(input.flip() ? aim.length() - length : 0), input.nearInt(length));
        }

        private void read() {
            RemoteRegion aim = program.aim(input);
            int length = input.size((int) aim.length());
            send(BthOpcode.READ_REQUEST, nextPsn, range(aim, length));
            nextPsn += Math.max(1, Math.ceilDiv(length, RoceRig.MTU));
        }

        /** A whole Send or Write, unless it breaks off. */
        private void message(int firstOpcode) throws RdmaException {
            RemoteRegion aim = program.aim(input);
            int left = input.size((int) Math.min(aim.length(), 20L * RoceRig.MTU));
            boolean isSend = firstOpcode == BthOpcode.SEND_FIRST;
            byte[] header = isSend ? RoceRig.NOTHING : range(aim, left);
            boolean first = true;
            for (; left > RoceRig.MTU; left -= RoceRig.MTU, first = false, header = RoceRig.NOTHING) {
                send(first ? firstOpcode : firstOpcode + 1, nextPsn++, header, RoceWire.filled(RoceRig.MTU, 8));
                if (input.rarely()) {
                    hear(Duration.ofNanos(100_000));
                    if (input.flip()) {
                        return;
                    }
                    program.act(input);
                }
            }
            int ending = input.below(isSend ? 3 : 2);
            int invalidating = first ? BthOpcode.SEND_ONLY_INVALIDATE : BthOpcode.SEND_LAST_INVALIDATE;
            send(
                    ending == 2 ? invalidating : firstOpcode + (first ? 4 : 2) + ending,
                    nextPsn++,
                    header,
                    ending == 0 ? RoceRig.NOTHING : RoceWire.words(program.lastKey()),
                    RoceWire.filled(left, 8));
        }

        private void respond() {
            Owed next = requireNonNullElse(owed.poll(), new Owed(heardPsn, 0, true, false));
            byte[] acknowledgement = RoceWire.words(ACK << 24);
            if (next.atomic()) {
                send(BthOpcode.ATOMIC_ACKNOWLEDGE, next.psn(), acknowledgement, RoceWire.words(1, 2));
                return;
            }
            boolean last = next.bytes() <= RoceRig.MTU;
            send(
                    BthOpcode.ofResponse(next.first(), last),
                    next.psn(),
                    next.first() || last ? acknowledgement : RoceRig.NOTHING,
                    RoceWire.filled(Math.min(next.bytes(), RoceRig.MTU), 9));
            if (!last) {
                owed.addFirst(new Owed(next.psn() + 1, next.bytes() - RoceRig.MTU, false, false));
            }
        }

        private void send(int opcode, int psn, byte[]... parts) {
            int word = (input.nearInt(psn) & Psn.MASK) | (input.flip() ? 0 : RoceWire.ASKS);
            sent.add(input.spoil(rig.packet(opcode, word, parts)));
            seal(sent.getLast());
        }

        private void seal(byte[] packet) {
            byte[] sealed = RoceWire.seal(RoceRig.PEER, RoceRig.DEVICE, sent.size(), packet)
                    .payload();
            rig.simulation
                    .datagrams()
                    .send(new Datagram(RoceRig.PEER, RoceRig.DEVICE, input.rarely() ? input.spoil(sealed) : sealed));
        }

        private void hear(Duration time) {
            for (RoceWire.Seen packet : rig.after(time)) {
                program.checkSent(packet.bytes());
                reach("sent opcode " + packet.opcode());
                if (!BthOpcode.has(packet.opcode(), BthOpcode.RESPONSE)) {
                    heardPsn = packet.psn();
                }
                boolean atomic = BthOpcode.has(packet.opcode(), BthOpcode.ATOMIC);
                if (atomic || packet.opcode() == BthOpcode.READ_REQUEST) {
                    owed.removeIf(earlier -> earlier.psn() == packet.psn());
                    owed.add(new Owed(packet.psn(), packet.word(24), true, atomic));
                }
            }
        }
    }
}
