package dev.verbena.soft.roce;

import dev.verbena.soft.capture.Capture;
import dev.verbena.verbs.sync.ProgressLock;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;

/** Shows a port's packets to the captures of the devices that are open at it. Any thread may use it. */
final class Tap {
    private final ProgressLock lock = new ProgressLock();
    private final InetSocketAddress local;

    /** With one entry for each device. */
    private final List<Capture> users = new ArrayList<>();

    private volatile List<Capture> captures = List.of();

    Tap(InetSocketAddress local) {
        this.local = local;
    }

    void add(Capture capture) {
        try (var _ = lock.hold()) {
            users.add(capture);
            update(capture);
        }
    }

    void remove(Capture capture) {
        try (var _ = lock.hold()) {
            users.remove(capture);
            update(capture);
        }
    }

    private void update(Capture changed) {
        captures = users.stream().distinct().toList();
        changed.setRecorded(local, users.contains(changed));
    }

    /** Called before the packet leaves, so that no answer is recorded ahead of it. */
    void onSending(Packet packet, Route to) {
        if (!captures.isEmpty()) {
            captures.forEach(capture -> capture.sent(local, to.port, packet.toBytes()));
        }
    }

    void onReceived(Packet packet) {
        if (!captures.isEmpty()) {
            captures.forEach(capture -> capture.received(packet.source(), local, packet.toBytes()));
        }
    }
}
