package dev.verbena.soft.roce.port;

import dev.verbena.soft.capture.PcapWriter;
import dev.verbena.soft.roce.wire.AddressVector;
import dev.verbena.soft.roce.wire.RocePacket;
import dev.verbena.verbs.sync.ProgressLock;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;

/** Copies a port's packets to the capture files of the devices that are open at it. Any thread may use it. */
final class CaptureTap {
    private final ProgressLock lock = new ProgressLock();
    private final InetSocketAddress local;

    /** With one entry for each device. */
    private final List<PcapWriter> users = new ArrayList<>();

    private volatile List<PcapWriter> captures = List.of();

    CaptureTap(InetSocketAddress local) {
        this.local = local;
    }

    void add(PcapWriter capture) {
        try (var _ = lock.hold()) {
            users.add(capture);
            update(capture);
        }
    }

    void remove(PcapWriter capture) {
        try (var _ = lock.hold()) {
            users.remove(capture);
            update(capture);
        }
    }

    private void update(PcapWriter changed) {
        captures = users.stream().distinct().toList();
        changed.setRecorded(local, users.contains(changed));
    }

    /** Called before the packet leaves, so that no answer is recorded ahead of it. */
    void onSending(RocePacket packet, AddressVector to, int trafficClass, int ipId) {
        if (!captures.isEmpty()) {
            captures.forEach(capture -> capture.sent(local, to.port, trafficClass, ipId, packet.toBytes()));
        }
    }

    boolean isRecording() {
        return !captures.isEmpty();
    }

    void onReceived(RocePacket packet, int ipId) {
        for (PcapWriter capture : captures) {
            capture.received(packet.source(), local, ipId, packet.toBytes());
        }
    }
}
