package dev.verbena.soft.roce;

import dev.verbena.soft.engine.Counter;
import dev.verbena.soft.engine.Fault;
import dev.verbena.soft.engine.Faults;
import dev.verbena.soft.engine.Link;
import dev.verbena.soft.engine.SoftQueuePair;
import dev.verbena.soft.engine.Timer;
import dev.verbena.verbs.Cause;
import org.jspecify.annotations.Nullable;

/** A queue pair's reliable connection: its requester, its responder, and whose turn it is. */
final class ReliableLink implements Link, Recipient {
    /** Told of what a connection manager needs to know. */
    interface Owner {
        /** Whether the peer sent the REQ, and so chose the path MTU. */
        boolean isAccepted();

        /** The first packet has come from the peer. */
        void onHeard();

        /** The queue pair has stopped, perhaps just after it refused one of the peer's requests. */
        void onEnded(boolean refused);
    }

    final SoftQueuePair queuePair;
    final Station station;
    final Path path;
    private final @Nullable Owner owner;
    private final Responder responder;
    private @Nullable Requester requester;
    private @Nullable BlackHoleDetector blackHoles;
    private @Nullable MtuMismatch mismatch;
    private int longestReceived;
    private boolean peerIsVerbena;
    private boolean heard;
    private boolean touched;
    private boolean ended;

    /** A link that answers its peer from now on, and holds its own requests until it is told to start. */
    ReliableLink(SoftQueuePair queuePair, Station station, Path path, @Nullable Owner owner) {
        this.queuePair = queuePair;
        this.station = station;
        this.path = path;
        this.owner = owner;
        responder = new Responder(this);
        station.port.list(queuePair.number(), this);
    }

    void startSending(int firstPsn) {
        requester = new Requester(this, firstPsn);
        transmit();
    }

    @Override
    public Station station() {
        return station;
    }

    /** A queue pair that is connected by hand may be ready long before its peer is. */
    boolean hasMetPeer() {
        return heard || owner != null;
    }

    /** Made at the first loss, since most connections never need one. */
    BlackHoleDetector blackHoles() {
        if (blackHoles == null) {
            blackHoles = new BlackHoleDetector(this);
        }
        return blackHoles;
    }

    /** An ACK has come that acknowledged nothing new, as the answer to a probe does. */
    void onRepeatedAck() {
        if (blackHoles != null) {
            blackHoles.onRepeatedAck();
        }
    }

    /**
     * Whether the peer may have accepted a path MTU that its own interface does not carry. Linux accepts any, and a
     * Verbena listener checks. Every Ethernet interface carries 1,024.
     */
    boolean mayExceedPeersInterface() {
        return heard
                && owner != null
                && !owner.isAccepted()
                && !peerIsVerbena
                && path.mtu() > PathMtus.OF_ETHERNET
                && longestReceived <= PathMtus.ETHERNET_UDP_PAYLOAD;
    }

    /**
     * Sends a Write of zeros with a sequence number that is already acknowledged. Any responder takes it for a
     * duplicate, executes nothing, and acknowledges it.
     */
    void sendProbe(int payloadBytes) {
        if (requester != null) {
            Packet probe = begin(Op.WRITE_ONLY, requester.lastAcknowledged(), payloadBytes);
            probe.clearBody();
            probe.setRange(0, 0, payloadBytes);
            probe.askForAck();
            send();
        }
    }

    /** The fault of a connection that ends for its path MTU, with no request to blame. */
    Fault fault(MtuMismatch found) {
        return adopt(found, Fault.of(Cause.MTU_MISMATCH, Faults.connectionFailed(queuePair), found.fact()));
    }

    /** Keeps the smaller path MTU for the DREQ and for later connections, and advises it in the fault. */
    Fault adopt(MtuMismatch found, Fault fault) {
        mismatch = found;
        station.port.learnedMtus.learn(path.peer().host, found.mtuToTry());
        boolean linuxChose = owner != null && owner.isAccepted() && !peerIsVerbena;
        return fault.advise(
                linuxChose ? PathMtus.adviceForLinux(found.mtuToTry()) : PathMtus.advice(found.mtuToTry(), path.mtu()));
    }

    /** The private data for this end's DREQ. */
    byte[] disconnectData() {
        return mismatch == null ? new byte[0] : PathMtus.notice(mismatch.mtuToTry());
    }

    /** Begins the station's outgoing packet, as one for the peer. */
    Packet begin(int opcode, long psn, int payloadBytes) {
        return station.outgoing.begin(opcode, path.remoteQueuePair(), psn, payloadBytes);
    }

    /** Sends it, and returns false if the socket has no room. */
    boolean send() {
        return station.send(path.peer(), queuePair.counters());
    }

    void count(Counter counter) {
        queuePair.counters().increment(counter);
    }

    /** A timer whose action may fail the queue pair. */
    Timer newTimer(Work work) {
        return station.group.newTimer(() -> {
            try {
                work.run();
            } catch (Fault | RuntimeException | Error e) {
                fail(e);
            }
        });
    }

    /** What a timer does. */
    interface Work {
        void run() throws Fault;
    }

    @Override
    public void onPacket(Packet packet) {
        if (packet.has(Op.DETH) || !station.sender().host.equals(path.peer().host)) {
            count(Counter.DROPPED_MISADDRESSED);
            return;
        }
        count(Counter.FRAMES_RECEIVED);
        longestReceived = Math.max(longestReceived, packet.length());
        if (!heard) {
            heard = true;
            // Linux and adapters use the source port for flow entropy, and never send from 4791.
            peerIsVerbena = packet.source().getPort() == Route.UDP_PORT;
            if (owner != null) {
                owner.onHeard();
            }
        }
        if (!touched) {
            touched = true;
            station.touch(this);
        }
        try {
            if (ended) {
                count(Counter.DROPPED_MISADDRESSED);
            } else if (!packet.has(Op.RESPONSE)) {
                responder.onRequest(packet);
            } else if (requester != null) {
                requester.onResponse(packet);
            }
        } catch (Fault | RuntimeException | Error e) {
            fail(e);
        }
    }

    /** Sends what the packets of one turn have made due. */
    void endTurn() {
        touched = false;
        if (!ended) {
            responder.acknowledger.endTurn();
            sendRequests();
        }
    }

    @Override
    public void transmit() {
        sendRequests();
        if (!ended) {
            responder.acknowledger.onPosted();
        }
    }

    void sendRequests() {
        try {
            if (requester != null) {
                requester.transmit();
            }
        } catch (Fault | RuntimeException | Error e) {
            fail(e);
        }
    }

    private void fail(Throwable error) {
        queuePair.fail(
                error instanceof Fault fault ? fault : Faults.unexpected(Faults.connectionFailed(queuePair), error));
    }

    /** Nothing is ever lent: every packet is a copy. */
    @Override
    public void returnLentMemory() {}

    @Override
    public void end(boolean orderly) {
        ended = true;
        station.port.list(queuePair.number(), null);
        responder.stop();
        if (requester != null) {
            requester.stop();
        }
        if (blackHoles != null) {
            blackHoles.stop();
        }
        if (owner != null) {
            owner.onEnded(responder.acknowledger.hasRefused());
        }
    }
}
