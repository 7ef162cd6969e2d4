package dev.verbena.soft.roce;

import dev.verbena.soft.engine.Counter;
import dev.verbena.verbs.ManagementDatagram;
import org.jspecify.annotations.Nullable;

/** Finds out whether a peer's host still answers management datagrams while its queue pair is silent. */
final class HostProbe implements MadRecipient {
    /** The first vendor class. Linux answers a Get for a class that it does not serve, and any answer will do. */
    private static final int VENDOR_CLASS = 0x09;

    private static final int CLASS_PORT_INFO = 0x0001;
    private static final int LEAST_ANSWERS = 2;

    private final ReliableLink link;
    private Directory.@Nullable Key key;
    private long framesReceived;
    private int answers;

    HostProbe(ReliableLink link) {
        this.link = link;
    }

    @Override
    public Station station() {
        return link.station;
    }

    void send() {
        Route peer = link.path.peer();
        if (key == null) {
            int transaction = link.station.port.directory.addAtRandom(Directory.Kind.TRANSACTION, peer, this);
            key = Directory.Key.of(Directory.Kind.TRANSACTION, peer, transaction);
        }
        ManagementDatagram get = ManagementDatagram.of(VENDOR_CLASS, 1, ManagementDatagram.GET, CLASS_PORT_INFO);
        link.station.send(Mad.of(get, key.number()), peer);
    }

    @Override
    public void onMad(Mad mad, Route from) {
        answers = hasHeardQueuePair() ? 1 : answers + 1;
        framesReceived = link.queuePair.counters().get(Counter.FRAMES_RECEIVED);
    }

    boolean isOnlyQueuePairSilent() {
        return answers >= LEAST_ANSWERS && !hasHeardQueuePair();
    }

    private boolean hasHeardQueuePair() {
        return link.queuePair.counters().get(Counter.FRAMES_RECEIVED) != framesReceived;
    }

    void stop() {
        if (key != null) {
            link.station.port.directory.remove(key, this);
        }
    }
}
