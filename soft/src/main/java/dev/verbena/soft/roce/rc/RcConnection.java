package dev.verbena.soft.roce.rc;

import dev.verbena.soft.engine.QueuePairContext;
import dev.verbena.soft.engine.QueuePairTransport;
import dev.verbena.soft.engine.SendQueue;
import dev.verbena.soft.engine.TransportFaults;
import dev.verbena.soft.loop.Counter;
import dev.verbena.soft.loop.Counters;
import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.soft.loop.Timer;
import dev.verbena.soft.roce.port.PacketHandler;
import dev.verbena.soft.roce.port.PortWorker;
import dev.verbena.soft.roce.port.SharedSendWindow;
import dev.verbena.soft.roce.wire.AddressVector;
import dev.verbena.soft.roce.wire.BthOpcode;
import dev.verbena.soft.roce.wire.PathMtus;
import dev.verbena.soft.roce.wire.RocePacket;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Retries;
import dev.verbena.verbs.queue.Fault;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The reliable connected (RC) transport of one queue pair. It passes requests from the peer to its responder, and
 * responses to its requester.
 */
public final class RcConnection implements QueuePairTransport, PacketHandler {
    /** Told of what a connection manager needs to know. */
    public interface Owner {
        /** Whether the peer sent the REQ, and so chose the path MTU. */
        boolean isAccepted();

        /** The first packet has come from the peer. */
        void onFirstPacket();

        /** The queue pair has stopped, perhaps just after it refused one of the peer's requests. */
        void onEnded(boolean refused);
    }

    private final QueuePairContext queuePair;
    private final PortWorker worker;
    private final RcAttributes path;
    private final @Nullable Owner owner;
    private final RcResponder responder;
    private @Nullable RcRequester requester;
    private @Nullable MtuBlackHoleDetector blackHoles;
    private @Nullable MtuMismatch mismatch;
    private int outboundReadDepth;
    private int longestReceived;
    private boolean peerIsVerbena;
    private boolean peerTakesAnyIpId;
    private boolean heard;
    private boolean inBatch;
    private boolean ended;

    /** The responder runs from now on. The requester waits for {@link #startSending}. */
    public RcConnection(QueuePairContext queuePair, PortWorker worker, RcAttributes path, @Nullable Owner owner) {
        this.queuePair = queuePair;
        this.worker = worker;
        this.path = path;
        this.owner = owner;
        outboundReadDepth = path.outboundReadDepth();
        responder = new RcResponder(this);
        worker.register(queuePair.number(), this);
    }

    public void startSending(int firstPsn) {
        startSending(firstPsn, path.outboundReadDepth());
    }

    /** Linux gives the outbound read depth only with the step to RTS. */
    public void startSending(int firstPsn, int readDepth) {
        outboundReadDepth = readDepth;
        requester = new RcRequester(this, firstPsn);
        transmit();
    }

    @Override
    public PortWorker worker() {
        return worker;
    }

    /** A queue pair that is connected by hand may be ready long before its peer is. */
    boolean hasMetPeer() {
        return heard || owner != null;
    }

    boolean isPeerVerbena() {
        return peerIsVerbena;
    }

    /** Made at the first loss, since most connections never need one. */
    MtuBlackHoleDetector blackHoles() {
        if (blackHoles == null) {
            blackHoles = new MtuBlackHoleDetector(this);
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
    public boolean mayExceedPeersInterface() {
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
            RocePacket probe = begin(BthOpcode.WRITE_ONLY, requester.lastAcknowledged(), payloadBytes);
            probe.clearBody();
            probe.setReth(0, 0, payloadBytes);
            probe.setAckReq();
            send();
        }
    }

    /** The fault of a connection that ends for its path MTU, with no request to blame. */
    public Fault fault(MtuMismatch found) {
        return adopt(found, Fault.of(Cause.MTU_MISMATCH, TransportFaults.connectionFailed(queuePair), found.fact()));
    }

    /** Keeps the smaller path MTU for the DREQ and for later connections, and advises it in the fault. */
    Fault adopt(MtuMismatch found, Fault fault) {
        mismatch = found;
        worker.pathMtuCache().learn(path.peer().host, found.mtuToTry());
        boolean linuxChose = owner != null && owner.isAccepted() && !peerIsVerbena;
        return fault.advise(
                linuxChose ? PathMtus.adviceForLinux(found.mtuToTry()) : PathMtus.advice(found.mtuToTry(), path.mtu()));
    }

    /** The private data for this end's DREQ. */
    public byte[] disconnectData() {
        return mismatch == null ? new byte[0] : PathMtus.notice(mismatch.mtuToTry());
    }

    /** Starts a packet to the peer in the worker's transmit buffer. */
    RocePacket begin(int opcode, long psn, int payloadBytes) {
        return worker.outgoing()
                .begin(opcode, path.remoteQueuePair(), psn, payloadBytes)
                .setMigReq();
    }

    /** Sends it, and returns false if the socket has no room. */
    boolean send() {
        return worker.send(path.peer(), queuePair.counters(), peerTakesAnyIpId);
    }

    void count(Counter counter) {
        queuePair.counters().increment(counter);
    }

    /** A timer whose action may fail the queue pair. */
    Timer newTimer(Work work) {
        return worker.newTimer(() -> {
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
    public void onPacket(RocePacket packet) {
        if (packet.has(BthOpcode.UNRELIABLE_CONNECTED)) {
            count(Counter.DROPPED_MALFORMED);
            return;
        }
        if (packet.has(BthOpcode.DETH) || !worker.sender().host.equals(path.peer().host)) {
            count(Counter.DROPPED_MISADDRESSED);
            return;
        }
        count(Counter.FRAMES_RECEIVED);
        longestReceived = Math.max(longestReceived, packet.length());
        if (!heard) {
            heard = true;
            // Linux and adapters use the source port for flow entropy, and never send from 4791.
            peerIsVerbena = packet.source().getPort() == AddressVector.UDP_PORT;
            // Release 0.1.0 holds packets from port 4791 to IP ID 0. It differs from later ones in leaving MigReq
            // clear.
            peerTakesAnyIpId = !peerIsVerbena || packet.hasMigReq();
            if (owner != null) {
                owner.onFirstPacket();
            }
        }
        if (!inBatch) {
            inBatch = true;
            worker.deferToEndOfBatch(this);
        }
        try {
            if (ended) {
                count(Counter.DROPPED_MISADDRESSED);
            } else if (!packet.has(BthOpcode.RESPONSE)) {
                responder.onRequest(packet);
            } else if (requester != null) {
                requester.onResponse(packet);
            }
        } catch (Fault | RuntimeException | Error e) {
            fail(e);
        }
    }

    /** Sends the ACK and the requests that a batch of received packets has made due. */
    @Override
    public void endBatch() {
        inBatch = false;
        if (!ended) {
            responder.endBatch();
            sendRequests();
        }
    }

    @Override
    public void transmit() {
        sendRequests();
        if (!ended) {
            responder.onPosted();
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
                error instanceof Fault fault
                        ? fault
                        : TransportFaults.unexpected(TransportFaults.connectionFailed(queuePair), error));
    }

    /** Nothing is ever lent: every packet is a copy. */
    @Override
    public void returnLentMemory() {}

    @Override
    public void end(boolean orderly) {
        ended = true;
        worker.unregister(queuePair.number());
        responder.stop();
        if (requester != null) {
            requester.stop();
        }
        if (blackHoles != null) {
            blackHoles.stop();
        }
        if (owner != null) {
            owner.onEnded(responder.hasRefused());
        }
    }

    QueuePairContext queuePair() {
        return queuePair;
    }

    public RcAttributes path() {
        return path;
    }

    public int mtu() {
        return path.mtu();
    }

    public int inboundReadDepth() {
        return path.inboundReadDepth();
    }

    public int outboundReadDepth() {
        return outboundReadDepth;
    }

    SendQueue sends() {
        return queuePair.sends();
    }

    Counters counters() {
        return queuePair.counters();
    }

    Retries retries() {
        return queuePair.retries();
    }

    ProgressGroup group() {
        return worker.group();
    }

    long now() {
        return worker.now();
    }

    long stallTimeout() {
        return worker.stallTimeout();
    }

    Optional<String> adviceOnSilence() {
        return worker.adviceOnSilence(path.peer());
    }

    String[] explainSilence(String fact) {
        return worker.explainSilence(path.peer(), fact);
    }

    SharedSendWindow.Share joinSendWindow() {
        return worker.joinSendWindow(path.peer().host, path.mtu(), this::sendRequests);
    }

    /** The MTU mismatch that made the peer send a DREQ with this private data, if there is one. */
    public @Nullable MtuMismatch mismatchOnDisconnect(byte[] privateData) {
        return blackHoles().onDisconnect(privateData);
    }
}
