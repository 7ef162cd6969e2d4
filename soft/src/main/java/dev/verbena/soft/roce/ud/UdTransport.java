package dev.verbena.soft.roce.ud;

import static java.util.Objects.requireNonNull;

import dev.verbena.soft.engine.QueuePairContext;
import dev.verbena.soft.engine.QueuePairTransport;
import dev.verbena.soft.engine.ReceiveQueue;
import dev.verbena.soft.engine.SendQueue;
import dev.verbena.soft.loop.Counter;
import dev.verbena.soft.loop.Counters;
import dev.verbena.soft.loop.Timer;
import dev.verbena.soft.memory.RegionUnavailable;
import dev.verbena.soft.memory.SgeCursor;
import dev.verbena.soft.roce.port.PacketHandler;
import dev.verbena.soft.roce.port.PortWorker;
import dev.verbena.soft.roce.wire.AddressVector;
import dev.verbena.soft.roce.wire.BthOpcode;
import dev.verbena.soft.roce.wire.IpHeader;
import dev.verbena.soft.roce.wire.RocePacket;
import dev.verbena.verbs.Cause;
import dev.verbena.verbs.Opcode;
import dev.verbena.verbs.QueuePair;
import dev.verbena.verbs.Status;
import dev.verbena.verbs.queue.Fault;
import dev.verbena.verbs.spi.Completion;
import dev.verbena.verbs.spi.WorkRequest;

/**
 * The unreliable datagram (UD) transport of one queue pair. It drops a packet that it cannot take, so no sender can
 * fail it.
 */
public final class UdTransport implements QueuePairTransport, PacketHandler {
    private static final long SOCKET_FULL_NANOS = 100_000;
    private static final int HEADER = QueuePair.DATAGRAM_HEADER_BYTES;

    private final QueuePairContext queuePair;
    private final PortWorker worker;
    private final SgeCursor cursor = new SgeCursor();
    private final Timer pause;

    public UdTransport(QueuePairContext queuePair, PortWorker worker) {
        this.queuePair = queuePair;
        this.worker = worker;
        pause = worker.newTimer(this::transmit);
        worker.register(queuePair.number(), this);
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
            for (long number = sends.completed(); number < sends.posted(); number++) {
                if (!send(sends, number)) {
                    pause.armIn(SOCKET_FULL_NANOS);
                    return;
                }
                sends.completeBefore(number + 1);
            }
        } catch (Fault e) {
            queuePair.fail(e);
        } finally {
            worker.uncork();
        }
    }

    private boolean send(SendQueue sends, long number) throws Fault {
        WorkRequest request = sends.get(number);
        if (request.opcode != Opcode.SEND) {
            queuePair.runLocally(number);
            return true;
        }
        AddressVector route = (AddressVector) requireNonNull(request.route);
        if (route.isClosed()) {
            throw sends.requestFault(
                    number, Status.LOC_QP_OP_ERR, Cause.MALFORMED_WORK_REQUEST, "Its address handle was closed.");
        }
        int opcode = request.hasImmediate ? BthOpcode.DATAGRAM_SEND_IMMEDIATE : BthOpcode.DATAGRAM_SEND;
        RocePacket packet = worker.outgoing().begin(opcode, request.remoteQueuePair, number, (int) request.length);
        // A Q_Key with its top bit set stands for the sender's own.
        packet.setDeth(request.remoteKey < 0 ? queuePair.queueKey() : request.remoteKey, queuePair.number());
        packet.setLastPacketFields(request);
        try {
            cursor.start(request);
            cursor.gather(packet.memory, packet.payloadAt(), (int) request.length);
        } catch (RegionUnavailable e) {
            throw sends.requestFault(number, Status.LOC_PROT_ERR, Cause.BAD_LOCAL_BUFFER, e.fact());
        }
        if (!worker.send(route, queuePair.counters(), false)) {
            return false;
        }
        queuePair.counters().increment(Counter.SENDS_SENT);
        queuePair.counters().add(Counter.BYTES_SENT, request.length);
        return true;
    }

    @Override
    public void onPacket(RocePacket packet) {
        Counters counters = queuePair.counters();
        ReceiveQueue receives = queuePair.receives();
        int bytes = packet.payloadBytes();
        if (!packet.has(BthOpcode.DETH) || packet.queueKey() != queuePair.queueKey()) {
            counters.increment(Counter.DROPPED_MISADDRESSED);
            return;
        }
        counters.increment(Counter.FRAMES_RECEIVED);
        // A receive that was too short for one datagram is kept for the next.
        if (!receives.begin() || receives.current().length < HEADER + bytes) {
            counters.increment(Counter.DROPPED_NO_ROOM);
            return;
        }
        IpHeader.writeForReceive(packet.bytes, worker.sender(), worker.local(), packet.length());
        try {
            cursor.start(receives.current());
            cursor.scatter(packet.memory, 0, HEADER, bytes > 0);
            cursor.scatter(packet.memory, packet.payloadAt(), bytes);
        } catch (RegionUnavailable e) {
            queuePair.fail(receives.receiveFault(Status.LOC_PROT_ERR, Cause.BAD_LOCAL_BUFFER, e.fact()));
            return;
        }
        counters.increment(Counter.SENDS_RECEIVED);
        counters.add(Counter.BYTES_RECEIVED, bytes);
        Completion completion = receives.complete(HEADER + bytes);
        completion.sourceQueuePair = packet.sourceQueuePair();
        packet.copyLastPacketFields(completion);
        receives.publish(packet.isSolicited());
    }

    @Override
    public void returnLentMemory() {}

    @Override
    public void end(boolean orderly) {
        pause.cancel();
        worker.unregister(queuePair.number());
    }
}
