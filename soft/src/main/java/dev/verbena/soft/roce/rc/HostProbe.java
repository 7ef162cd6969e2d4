package dev.verbena.soft.roce.rc;

import dev.verbena.soft.loop.Counter;
import dev.verbena.soft.roce.port.MadDemux;
import dev.verbena.soft.roce.port.MadHandler;
import dev.verbena.soft.roce.port.PortWorker;
import dev.verbena.soft.roce.wire.AddressVector;
import dev.verbena.soft.roce.wire.Mad;
import dev.verbena.verbs.ManagementDatagram;
import org.jspecify.annotations.Nullable;

/** Finds out whether a peer's host still answers management datagrams while its queue pair is silent. */
final class HostProbe implements MadHandler {
    /** The first vendor class. Linux answers a Get for a class that it does not serve, and any answer will do. */
    private static final int VENDOR_CLASS = 0x09;

    private static final int CLASS_PORT_INFO = 0x0001;
    private static final int LEAST_ANSWERS = 2;

    private final RcConnection connection;
    private MadDemux.@Nullable Key key;
    private long framesReceived;
    private int answers;

    HostProbe(RcConnection connection) {
        this.connection = connection;
    }

    @Override
    public PortWorker worker() {
        return connection.worker();
    }

    void send() {
        AddressVector peer = connection.path().peer();
        if (key == null) {
            int transaction = worker().madDemux().addAtRandom(MadDemux.Kind.TRANSACTION, peer, this);
            key = MadDemux.Key.of(MadDemux.Kind.TRANSACTION, peer, transaction);
        }
        ManagementDatagram get = ManagementDatagram.of(VENDOR_CLASS, 1, ManagementDatagram.GET, CLASS_PORT_INFO);
        worker().send(Mad.of(get, key.number()), peer);
    }

    @Override
    public void onMad(Mad mad, AddressVector from) {
        answers = hasHeardQueuePair() ? 1 : answers + 1;
        framesReceived = connection.counters().get(Counter.FRAMES_RECEIVED);
    }

    boolean isOnlyQueuePairSilent() {
        return answers >= LEAST_ANSWERS && !hasHeardQueuePair();
    }

    private boolean hasHeardQueuePair() {
        return connection.counters().get(Counter.FRAMES_RECEIVED) != framesReceived;
    }

    void stop() {
        if (key != null) {
            worker().madDemux().remove(key, this);
        }
    }
}
