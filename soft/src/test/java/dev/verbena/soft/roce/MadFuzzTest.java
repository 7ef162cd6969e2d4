package dev.verbena.soft.roce;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbena.fuzzing.FuzzTarget;
import dev.verbena.fuzzing.Input;
import dev.verbena.soft.roce.wire.BthOpcode;
import dev.verbena.soft.roce.wire.CmMessage;
import dev.verbena.soft.roce.wire.Mad;
import dev.verbena.soft.sim.Datagram;
import dev.verbena.soft.sim.Simulation;
import dev.verbena.verbs.ConnectionRequest;
import dev.verbena.verbs.Listener;
import dev.verbena.verbs.ManagementAgent;
import dev.verbena.verbs.ManagementDatagram;
import dev.verbena.verbs.PortAddress;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.QueuePairOptions;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.ServiceAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Management datagrams: the connection manager in both roles, and both ends of any other class. */
class MadFuzzTest extends FuzzTarget {
    private static final InetSocketAddress BYSTANDER = new InetSocketAddress(Simulation.host(3), 49_999);
    private static final int PORT = 7471;
    private static final long PORT_SERVICE = 0x0106_0000 + PORT;
    private static final long BARE_SERVICE = 0x5E;
    private static final int CLASS = 6;

    /** Where a packet has its management datagram, and where that has its body. */
    private static final int MAD = 20;

    private static final int BODY = MAD + 24;

    /** Less than it takes for a keep-alive to find that the bystander is silent. */
    private static final Duration LONGEST = Duration.ofSeconds(30);

    @Override
    protected void run(Input input) throws Exception {
        try (RoceRig rig = new RoceRig(QueuePairOptions.defaults())) {
            new Peer(rig, input).converse();
        }
    }

    @Override
    protected List<String> goals() {
        return List.of(
                "accepted",
                "served",
                "answered",
                "connection-rejected",
                "disconnected",
                "sent 17",
                "sent 18",
                "sent 20",
                "sent 22");
    }

    private static byte[] request(InetSocketAddress from, int id, int queuePair, long service) {
        byte[] body = new byte[232];
        ByteBuffer.wrap(body)
                .putInt(0, id)
                .putLong(8, service)
                .putInt(32, queuePair << 8 | 4)
                .putInt(36, 4)
                .put(50, (byte) 0x30)
                .put(56, PortAddress.of(from.getAddress()).gid())
                .put(72, PortAddress.of(RoceRig.DEVICE.getAddress()).gid())
                .putInt(140, 0x0040_0000 | 5555);
        return body;
    }

    private final class Peer {
        private final RoceRig rig;
        private final Input input;
        private final List<Listener> listeners;
        private final ManagementAgent agent;
        private final List<QueuePair> queuePairs = new ArrayList<>();
        private final List<ConnectionRequest> taken = new ArrayList<>();
        private final List<RoceWire.Seen> heard = new ArrayList<>();

        Peer(RoceRig rig, Input input) throws RdmaException {
            this.rig = rig;
            this.input = input;
            listeners = List.of(rig.device.listen(PORT, 2), rig.device.listenOnService(BARE_SERVICE, 2));
            agent = rig.device.serveManagement(CLASS);
            rig.simulation.datagrams().setFilter(datagram -> !datagram.from().equals(RoceRig.DEVICE) || hear(datagram));
        }

        void converse() throws Exception {
            connectBystander();
            while (rig.simulation.elapsed().compareTo(LONGEST) < 0 && input.nextMove()) {
                try {
                    move();
                } catch (RdmaException e) {
                    reach(e.failure());
                }
                if (!input.flip()) {
                    rig.after(Duration.ofNanos(100_000));
                }
            }
            rig.after(Duration.ofSeconds(3));
            assertThat(rig.queuePair.failure())
                    .as("the failure of another host's connection")
                    .isEmpty();
            for (QueuePair queuePair : queuePairs) {
                assertThat(queuePair.state()).as("a call past its deadline").isNotEqualTo(QueuePair.State.CONNECTING);
                queuePair.failure().ifPresent(MadFuzzTest.this::reach);
            }
            assertThat(rig.bytes(0, 4096)).isEqualTo(new byte[4096]);
        }

        /** The fuzzed peer gets to know its identifiers too. */
        private void connectBystander() throws Exception {
            rig.send(RoceWire.seal(
                    BYSTANDER, RoceRig.DEVICE, 0, RoceWire.cm(CmMessage.REQ, request(BYSTANDER, 1, 17, PORT_SERVICE))));
            listeners.getFirst().take(LONGEST).accept(rig.queuePair, RoceRig.NOTHING);
            rig.send(RoceWire.seal(
                    BYSTANDER,
                    RoceRig.DEVICE,
                    0,
                    RoceWire.cm(CmMessage.RTU, RoceWire.words(1, heard.getLast().body(0)))));
        }

        private void move() throws Exception {
            switch (input.below(12)) {
                case 0, 1 ->
                    send(RoceWire.cm(
                            CmMessage.REQ,
                            request(
                                    RoceRig.PEER,
                                    input.below(4),
                                    17 + input.below(3),
                                    input.flip() ? BARE_SERVICE : PORT_SERVICE)));
                case 2, 3, 4 -> send(followUp(heard.reversed().get(input.below(Math.min(256, heard.size())))));
                case 5 -> take(input.oneOf(listeners));
                case 6 -> decide();
                case 7 -> dial();
                case 8 -> use();
                case 9 -> serve();
                case 10 -> {
                    ManagementDatagram question = ManagementDatagram.of(CLASS, 1, ManagementDatagram.GET, 0x10);
                    assertThat(rig.device
                                    .askManagement(RoceRig.PEER.getAddress(), question, Duration.ofMillis(200))
                                    .managementClass())
                            .isEqualTo(CLASS);
                    reach("answered");
                }
                default -> rig.after(Duration.ofMillis(1L << input.below(15)));
            }
        }

        /** Any message of the connection manager's, about the connection that one of the device's was about. */
        private byte[] followUp(RoceWire.Seen earlier) {
            int attribute = CmMessage.MRA + input.below(6);
            int ownId = earlier.attribute() == CmMessage.REQ ? 1 + input.below(3) : earlier.body(4);
            int third = attribute == CmMessage.DREQ ? anyQueuePair().number() << 8 : (int) input.number(4);
            byte[] packet = RoceWire.cm(
                    attribute,
                    RoceWire.words(
                            ownId,
                            input.nearInt(earlier.body(0)),
                            third,
                            17 << 8,
                            0,
                            900 << 8,
                            (int) input.number(2) << 16));
            ByteBuffer.wrap(packet).putLong(MAD + 8, earlier.doubleWord(MAD + 8));
            return packet;
        }

        private QueuePair anyQueuePair() {
            return queuePairs.isEmpty() ? rig.queuePair : input.oneOf(queuePairs);
        }

        private QueuePair newQueuePair() throws RdmaException {
            queuePairs.add(rig.device
                    .domain()
                    .createQueuePair(
                            rig.queue,
                            QueuePairOptions.defaults().withSendDepth(2).withReceiveDepth(2)));
            return queuePairs.getLast();
        }

        private void take(Listener listener) throws Exception {
            listener.poll(Duration.ZERO).ifPresent(taken::add);
            if (input.rarely()) {
                listener.close();
            } else if (!input.flip()) {
                decide();
            }
        }

        private void decide() throws Exception {
            if (taken.isEmpty()) {
                return;
            }
            try (ConnectionRequest request = taken.removeFirst()) {
                if (!input.flip()) {
                    request.accept(newQueuePair(), RoceRig.NOTHING);
                    reach("accepted");
                }
            } catch (IllegalStateException e) {
                assertThat(e).as("only its listener's end closes a request").hasMessageContaining("closed");
            }
        }

        private void dial() throws RdmaException {
            if (input.flip()) {
                newQueuePair()
                        .beginConnect(
                                new ServiceAddress(RoceRig.PEER.getAddress(), BARE_SERVICE),
                                RoceRig.NOTHING,
                                Duration.ofSeconds(2));
            } else {
                newQueuePair()
                        .beginConnect(
                                new InetSocketAddress(RoceRig.PEER.getAddress(), PORT),
                                RoceRig.NOTHING,
                                Duration.ofSeconds(2));
            }
        }

        /** Has a connection work under the terms that it was given, or ends it. */
        private void use() {
            if (queuePairs.isEmpty()) {
                return;
            }
            QueuePair queuePair = anyQueuePair();
            int kind = input.below(3);
            if (kind == 0) {
                queuePair.disconnect();
            } else if (kind == 1 && queuePair.state() == QueuePair.State.READY_TO_SEND) {
                queuePair.postSend(1, rig.memory, 0, 600);
            } else {
                send(RoceWire.packet(BthOpcode.WRITE_ONLY, queuePair.number(), RoceWire.ASKS, new byte[16]));
            }
        }

        private void serve() throws Exception {
            send(RoceWire.mad(0x0106_0101 ^ (int) input.number(3), 0x10, RoceRig.NOTHING));
            if (!input.flip()) {
                agent.poll(Duration.ofMillis(1)).ifPresent(request -> {
                    request.respond(0, request.datagram().data());
                    reach("served");
                });
            }
        }

        private void send(byte[] packet) {
            rig.simulation.datagrams().send(RoceWire.seal(RoceRig.PEER, RoceRig.DEVICE, 1, input.spoil(packet)));
        }

        /** Answers the device's questions as they leave, since it waits for them. Nothing else goes further. */
        private boolean hear(Datagram datagram) {
            RoceWire.Seen packet = new RoceWire.Seen(datagram.payload());
            if (packet.opcode() == BthOpcode.DATAGRAM_SEND && packet.bytes()[MAD + 1] == CmMessage.CLASS) {
                heard.add(packet);
                reach("sent " + packet.attribute());
            } else if (packet.opcode() == BthOpcode.DATAGRAM_SEND
                    && packet.bytes()[MAD + 3] == ManagementDatagram.GET) {
                byte[] response = Arrays.copyOf(packet.bytes(), BODY + 232);
                response[MAD + 3] |= (byte) Mad.RESPONSE;
                send(response);
            }
            return false;
        }
    }
}
