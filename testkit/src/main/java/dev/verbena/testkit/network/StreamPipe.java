package dev.verbena.testkit.network;

import dev.verbena.soft.loop.TimerHeap;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.stream.Stream;

/** One direction of a stream. As with TCP, a dropped or reordered segment shows only as a delay. */
final class StreamPipe {
    static final int SEGMENT_BYTES = MemoryNetwork.MTU - 52;
    private static final int CAPACITY = 256 << 10;

    private record Segment(ByteBuffer bytes, long dueAt) {}

    private final Node from;
    private final Node to;
    private final ArrayDeque<Segment> segments = new ArrayDeque<>();
    private int held;
    private boolean started;
    private boolean finished;

    StreamPipe(Node from, Node to) {
        this.from = from;
        this.to = to;
    }

    boolean hasRoom() {
        return held < CAPACITY;
    }

    long write(ByteBuffer[] buffers, int count) {
        long wanted =
                Stream.of(buffers).limit(count).mapToLong(ByteBuffer::remaining).sum();
        long total = Math.min(wanted, CAPACITY - held);
        int index = 0;
        for (long left = total; left > 0; left -= SEGMENT_BYTES) {
            ByteBuffer segment = ByteBuffer.allocate((int) Math.min(left, SEGMENT_BYTES));
            while (segment.hasRemaining()) {
                index += move(buffers[index], segment) == 0 ? 1 : 0;
            }
            send(segment.array());
        }
        return total;
    }

    private void send(byte[] segment) {
        PacketAction action = from.owner().nextPacket();
        // The first segment is the MPA request or reply, which has no CRC. It is delayed, as if TCP had resent it.
        if (action == PacketAction.CORRUPT && started) {
            Node.corrupt(segment);
        } else if (action != PacketAction.DELIVER && action != PacketAction.DUPLICATE) {
            from.delayPackets(action == PacketAction.REORDER ? Node.REORDER_NANOS : Node.DELAY_NANOS);
        }
        started = true;
        segments.add(new Segment(ByteBuffer.wrap(segment), from.delayedUntil()));
        held += segment.length;
    }

    void finish() {
        finished = true;
    }

    /** The time at which a read will next return bytes or the end of the stream. */
    long dueAt() {
        if (!from.isUp() || !to.isUp()) {
            return TimerHeap.NEVER;
        }
        return !segments.isEmpty() ? segments.element().dueAt() : finished ? 0 : TimerHeap.NEVER;
    }

    long read(ByteBuffer[] buffers) {
        long now = from.network().now();
        if (segments.isEmpty()) {
            return dueAt() <= now ? -1 : 0;
        }
        int before = held;
        for (ByteBuffer into : buffers) {
            while (into.hasRemaining() && !segments.isEmpty() && dueAt() <= now) {
                ByteBuffer bytes = segments.element().bytes();
                held -= move(bytes, into);
                if (!bytes.hasRemaining()) {
                    segments.remove();
                }
            }
        }
        return (long) before - held;
    }

    private static int move(ByteBuffer from, ByteBuffer to) {
        int count = Math.min(from.remaining(), to.remaining());
        to.put(to.position(), from, from.position(), count).position(to.position() + count);
        from.position(from.position() + count);
        return count;
    }
}
