package dev.verbena.soft.roce.port;

import static java.util.Objects.requireNonNull;

import dev.verbena.soft.loop.Counter;
import dev.verbena.soft.loop.Counters;
import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.soft.loop.Timer;
import dev.verbena.soft.net.DatagramBatch;
import dev.verbena.soft.net.DatagramPort;
import dev.verbena.soft.net.SegmentationException;
import dev.verbena.soft.roce.wire.AddressVector;
import dev.verbena.soft.roce.wire.Icrc;
import dev.verbena.soft.roce.wire.RocePacket;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.net.InetAddress;
import org.jspecify.annotations.Nullable;

/**
 * The packets that a worker has built and the socket has not yet taken. They lie end to end in one buffer, so that a run
 * of one queue pair's packets of one size can leave as one GSO message.
 *
 * <p>A packet's IP ID is its place in its message, and the ICRC covers it. So packets are sealed only as the messages
 * are formed, and again if a refused message has to be split.
 */
final class TransmitQueue {
    private static final long SOCKET_FULL_NANOS = 100_000;

    /** How long GSO is left alone after a route or a device has refused it. */
    private static final long GSO_PAUSE_NANOS = 10_000_000_000L;

    private static final int MOST_PACKETS = DatagramPort.MAX_SEGMENTS;

    private final ProgressGroup group;
    private final RocePort port;
    private final DatagramBatch batch;
    private final RocePacket building;
    private final RocePacket sealing;
    private final Icrc icrc = new Icrc();
    private final Timer retry;

    /** Where each packet starts, and after the last of them, where the next one will. */
    private final int[] offsets = new int[MOST_PACKETS + 1];

    private final @Nullable AddressVector[] routes = new AddressVector[MOST_PACKETS];
    private final @Nullable Counters[] owners = new Counters[MOST_PACKETS];
    private final boolean[] maySegment = new boolean[MOST_PACKETS];
    private int size;
    private int sent;
    private int captured;
    private int corks;
    private boolean socketFull;
    private long gsoPausedUntil = Long.MIN_VALUE;
    private @Nullable IOException error;
    private @Nullable InetAddress errorHost;

    TransmitQueue(ProgressGroup group, RocePort port, Arena arena) {
        this.group = group;
        this.port = port;
        // One packet may pass the limit, and another is built behind it before it is refused.
        batch = port.socket.newSendBatch(
                arena, MOST_PACKETS, DatagramPort.MAX_MESSAGE_BYTES + 2 * RocePacket.MAX_BYTES);
        building = new RocePacket(batch.memory());
        sealing = new RocePacket(batch.memory());
        retry = group.newTimer(this::flush);
        offsets[0] = DatagramBatch.HEADROOM;
    }

    /** Where the next packet is built. */
    RocePacket next() {
        if (socketFull) {
            flush();
        }
        return building.moveTo(offsets[size]);
    }

    /** Takes the packet that was built, and returns false if the socket has no room for the ones before it. */
    @SuppressWarnings("ReferenceEquality") // Storing a reference costs a collector's barrier.
    boolean add(AddressVector to, Counters counters, boolean peerTakesAnyIpId) {
        if (socketFull) {
            return false;
        }
        if (routes[size] != to || owners[size] != counters) {
            routes[size] = to;
            owners[size] = counters;
        }
        maySegment[size] = peerTakesAnyIpId || !to.isIpv4();
        int end = offsets[size] + building.length();
        offsets[++size] = end;
        if (corks == 0
                || size == MOST_PACKETS
                || end - offsets[0] + building.length() > DatagramPort.MAX_MESSAGE_BYTES) {
            flush();
        }
        return true;
    }

    void cork() {
        corks++;
    }

    void uncork() {
        if (--corks == 0 && size > 0) {
            flush();
        }
    }

    private void flush() {
        while (sent < size) {
            formMessages();
            if (!sendMessages()) {
                socketFull = true;
                if (!retry.isArmed()) {
                    retry.armIn(SOCKET_FULL_NANOS);
                }
                return;
            }
        }
        socketFull = false;
        size = 0;
        sent = 0;
        captured = 0;
    }

    private void formMessages() {
        boolean gso = size - sent > 1 && port.socket.canSegment() && group.now() >= gsoPausedUntil;
        batch.clear();
        for (int first = sent; first < size; ) {
            int end = gso ? endOfRun(first) : first + 1;
            AddressVector to = requireNonNull(routes[first]);
            boolean seals = port.tap.isRecording() || !port.socket.staysInMemory(to.port);
            for (int packet = first; seals && packet < end; packet++) {
                sealing.wrap(offsets[packet], lengthOf(packet));
                icrc.seal(sealing, port.local(), to, packet - first);
                if (packet == captured) {
                    captured++;
                    port.tap.onSending(sealing, to, port.trafficClass(), packet - first);
                }
            }
            batch.add(to.port, offsets[first], offsets[end] - offsets[first], lengthOf(first));
            first = end;
        }
    }

    /** A run has packets of one size, and may end with a shorter one. */
    @SuppressWarnings("ReferenceEquality")
    private int endOfRun(int first) {
        int segmentSize = lengthOf(first);
        int end = first + 1;
        while (maySegment[first]
                && end < size
                && maySegment[end]
                && routes[end] == routes[first]
                && owners[end] == owners[first]
                && lengthOf(end - 1) == segmentSize
                && lengthOf(end) <= segmentSize
                && offsets[end + 1] - offsets[first] <= DatagramPort.MAX_MESSAGE_BYTES) {
            end++;
        }
        return end;
    }

    private int lengthOf(int packet) {
        return offsets[packet + 1] - offsets[packet];
    }

    /** Returns false if the socket is full. It stops early if the messages must be formed again. */
    private boolean sendMessages() {
        for (int message = 0; message < batch.size(); ) {
            try {
                int taken = port.socket.send(batch, message);
                if (taken == 0) {
                    return false;
                }
                for (int end = message + taken; message < end; message++) {
                    onSent(batch.segments(message));
                }
            } catch (IOException e) {
                int packets = batch.segments(message++);
                if (packets > 1) {
                    split(packets, e);
                    return true;
                }
                error = e;
                errorHost = requireNonNull(routes[sent]).host;
                requireNonNull(owners[sent++]).increment(Counter.SEND_ERRORS);
            }
        }
        return true;
    }

    private void onSent(int packets) {
        Counters counters = requireNonNull(owners[sent]);
        counters.add(Counter.FRAMES_SENT, packets);
        if (packets > 1) {
            counters.add(Counter.GSO_FRAMES_SENT, packets);
        }
        sent += packets;
    }

    /** Whatever the reason for the refusal, each packet gets the answer that it would have got alone. */
    private void split(int packets, IOException refusal) {
        for (int packet = sent; packet < sent + packets; packet++) {
            maySegment[packet] = false;
        }
        if (refusal instanceof SegmentationException) {
            gsoPausedUntil = group.now() + GSO_PAUSE_NANOS;
        }
    }

    /** What the system said of the last packet that it refused, if that was for this host. */
    @Nullable
    IOException lastErrorOf(InetAddress host) {
        return host.equals(errorHost) ? error : null;
    }

    /** Offers the socket what is left one last time. */
    void close() {
        flush();
        retry.cancel();
        socketFull = false;
        size = 0;
        sent = 0;
    }
}
