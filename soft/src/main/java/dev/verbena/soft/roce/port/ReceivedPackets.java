package dev.verbena.soft.roce.port;

import dev.verbena.soft.net.DatagramBatch;
import dev.verbena.soft.net.DatagramPort;
import dev.verbena.soft.roce.wire.RocePacket;
import java.io.IOException;
import java.lang.foreign.Arena;

/** The packets of one read from a socket, and a cursor over them. */
final class ReceivedPackets {
    /** About as much is read at a time, so that it is still in the cache when it is placed, and its ACK is not late. */
    private static final int READ_BYTES = 128 * 1024;

    private final DatagramPort socket;
    private final DatagramBatch batch;
    private final RocePacket packet;
    private int longestMessage;
    private boolean drained = true;
    private int message;
    private int offset;
    private int segment;

    ReceivedPackets(DatagramPort socket, Arena arena) {
        this.socket = socket;
        batch = socket.newReceiveBatch(arena, RocePacket.MAX_BYTES);
        packet = new RocePacket(batch.memory());
    }

    /** Replaces the packets with those that wait in the socket, and returns false if none does. */
    boolean read() throws IOException {
        // After a quiet spell a packet mostly comes alone, and looking for a second would only delay the first.
        int most = drained ? 1 : Math.clamp(READ_BYTES / longestMessage, 1, batch.capacity());
        socket.receive(batch, most);
        drained = batch.size() < most;
        longestMessage = 1;
        for (int index = 0; index < batch.size(); index++) {
            longestMessage = Math.max(longestMessage, batch.length(index));
        }
        rewind();
        return batch.size() > 0;
    }

    void rewind() {
        message = 0;
        offset = 0;
        segment = 0;
    }

    /** Moves {@link #packet} on, and returns false if no packet is left. */
    boolean advance() {
        if (message == batch.size()) {
            return false;
        }
        int length = Math.min(batch.segmentSize(message), batch.length(message) - offset);
        packet.wrap(batch.offset(message) + offset, length);
        packet.setSource(batch.peer(message), segment++);
        offset += length;
        if (offset == batch.length(message)) {
            message++;
            offset = 0;
            segment = 0;
        }
        return true;
    }

    RocePacket packet() {
        return packet;
    }

    /** How many of the packets came in messages of more than one. */
    int coalesced() {
        int packets = 0;
        for (int index = 0; index < batch.size(); index++) {
            int segments = batch.segments(index);
            packets += segments > 1 ? segments : 0;
        }
        return packets;
    }
}
