package dev.verbena.soft.roce.uc;

import dev.verbena.soft.engine.QueuePairContext;
import dev.verbena.soft.engine.QueuePairTransport;
import dev.verbena.soft.engine.SendQueue;
import dev.verbena.soft.loop.Counter;
import dev.verbena.soft.loop.Timer;
import dev.verbena.soft.memory.RegionUnavailable;
import dev.verbena.soft.memory.SgeCursor;
import dev.verbena.soft.roce.port.PacketHandler;
import dev.verbena.soft.roce.port.PortWorker;
import dev.verbena.soft.roce.rc.NakException;
import dev.verbena.soft.roce.rc.PayloadPlacement;
import dev.verbena.soft.roce.rc.RcAttributes;
import dev.verbena.soft.roce.wire.BthOpcode;
import dev.verbena.soft.roce.wire.Psn;
import dev.verbena.soft.roce.wire.RocePacket;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.Status;
import dev.verbena.verbs.queue.Fault;
import dev.verbena.verbs.spi.WorkRequest;

/**
 * The unreliable connected (UC) transport of one queue pair. A request completes once it is sent. The responder drops a
 * message that has lost a packet or is refused, and keeps its receive for the next one.
 */
public final class UcTransport implements QueuePairTransport, PacketHandler {
    private static final long SOCKET_FULL_NANOS = 100_000;
    /** No window limits the sender, so after this many packets it lets the group receive. */
    private static final int BURST = 64;

    private final QueuePairContext queuePair;
    private final PortWorker worker;
    private final RcAttributes path;
    private final Runnable onFirstPacket;
    private final PayloadPlacement placement;
    private final SgeCursor source = new SgeCursor();
    private final Timer pause;

    private int nextPsn;
    /** How much of the oldest request has been sent. */
    private long sentBytes;

    private int expectedPsn;
    private boolean heard;
    private boolean ended;

    /** The path's read depths are not used. */
    public UcTransport(QueuePairContext queuePair, PortWorker worker, RcAttributes path, Runnable onFirstPacket) {
        this.queuePair = queuePair;
        this.worker = worker;
        this.path = path;
        this.onFirstPacket = onFirstPacket;
        placement = new PayloadPlacement(queuePair, path.mtu());
        pause = worker.newTimer(this::transmit);
        worker.register(queuePair.number(), this);
    }

    public void startSending(int firstPsn) {
        nextPsn = firstPsn;
    }

    @Override
    public PortWorker worker() {
        return worker;
    }

    @Override
    public void transmit() {
        SendQueue sends = queuePair.sends();
        worker.cork();
        try {
            for (int packets = 0; sends.completed() < sends.posted(); packets++) {
                if (packets == BURST || !sendNext(sends)) {
                    pause.armIn(packets == BURST ? 0 : SOCKET_FULL_NANOS);
                    return;
                }
            }
        } catch (Fault e) {
            queuePair.fail(e);
        } finally {
            worker.uncork();
        }
    }

    /** Returns false if the socket is full. */
    private boolean sendNext(SendQueue sends) throws Fault {
        long number = sends.completed();
        WorkRequest request = sends.get(number);
        if (request.opcode != Opcode.SEND && request.opcode != Opcode.WRITE) {
            queuePair.runLocally(number);
            sends.completeBefore(number + 1);
            return true;
        }
        int bytes = (int) Math.min(path.mtu(), request.length - sentBytes);
        boolean last = sentBytes + bytes == request.length;
        int opcode = BthOpcode.UC + BthOpcode.of(request, sentBytes == 0, last);
        RocePacket packet = worker.outgoing()
                .begin(opcode, path.remoteQueuePair(), nextPsn, bytes)
                .setMigReq();
        if (packet.has(BthOpcode.RETH)) {
            packet.setReth(request.remoteAddress, request.remoteKey, request.length);
        }
        if (last) {
            packet.setLastPacketFields(request);
        }
        try {
            source.start(request, sentBytes);
            source.gather(packet.memory, packet.payloadAt(), bytes);
        } catch (RegionUnavailable e) {
            throw sends.requestFault(number, Status.LOC_PROT_ERR, Cause.BAD_LOCAL_BUFFER, e.fact());
        }
        if (!worker.send(path.peer(), queuePair.counters(), queuePair.isLoopback())) {
            return false;
        }
        nextPsn++;
        sentBytes = last ? 0 : sentBytes + bytes;
        queuePair.counters().add(Counter.BYTES_SENT, bytes);
        if (last) {
            queuePair.counters().increment(request.opcode == Opcode.SEND ? Counter.SENDS_SENT : Counter.WRITES_SENT);
            sends.completeBefore(number + 1);
        }
        return true;
    }

    @Override
    public void onPacket(RocePacket packet) {
        if (!packet.has(BthOpcode.UNRELIABLE_CONNECTED) || !worker.sender().host.equals(path.peer().host)) {
            queuePair.counters().increment(Counter.DROPPED_MISADDRESSED);
            return;
        }
        queuePair.counters().increment(Counter.FRAMES_RECEIVED);
        if (!heard) {
            heard = true;
            onFirstPacket.run();
        }
        if (ended) {
            return;
        }
        // The first packet of a message is taken whatever its PSN, which is how the responder recovers from a loss.
        if (packet.has(BthOpcode.FIRST)) {
            placement.abandonMessage();
        } else if (packet.psn() != expectedPsn || !placement.isInMessage()) {
            drop(Counter.OUT_OF_SEQUENCE);
            return;
        }
        expectedPsn = (packet.psn() + 1) & Psn.MASK;
        place(packet);
    }

    private void place(RocePacket packet) {
        try {
            placement.checkOrder(packet);
            if (!placement.place(packet)) {
                drop(Counter.DROPPED_NO_ROOM);
            }
        } catch (NakException e) {
            if (e.fault().receive() == Fault.NO_REQUEST) {
                drop(Counter.DROPPED_MISADDRESSED);
            } else {
                queuePair.fail(e.fault());
            }
        }
    }

    private void drop(Counter reason) {
        placement.abandonMessage();
        queuePair.counters().increment(reason);
    }

    /** Nothing is ever lent: every packet is a copy. */
    @Override
    public void returnLentMemory() {}

    @Override
    public void end(boolean orderly) {
        ended = true;
        pause.cancel();
        worker.unregister(queuePair.number());
    }
}
