package dev.verbena.testkit.network;

import dev.verbena.soft.loop.TimerHeap;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.stream.Stream;

/** One direction of a stream. TCP repairs what becomes of a segment, so all but damage shows only as a delay. */
final class Pipe {
    static final int SEGMENT_BYTES = MemoryNetwork.MTU - 52;
    private static final int CAPACITY = 256 << 10;

    private record Segment(ByteBuffer bytes, long dueAt) {}

    private final Node from;
    private final Node to;
    private final ArrayDeque<Segment> segments = new ArrayDeque<>();
    private int held;
    private boolean started;
    private boolean finished;

    Pipe(Node from, Node to) {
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
        Node.Fate fate = from.owner.nextPacket();
        // Nothing checks the start-up frame but TCP itself.
        if (fate == Node.Fate.DAMAGED && started) {
            Node.damage(segment);
        } else if (fate != Node.Fate.ARRIVES && fate != Node.Fate.DOUBLED) {
            from.busyUntil =
                    from.network.now() + (fate == Node.Fate.OVERTAKEN ? Node.OVERTAKING_NANOS : Node.DELAY_NANOS);
        }
        started = true;
        segments.add(new Segment(ByteBuffer.wrap(segment), from.busyUntil));
        held += segment.length;
    }

    void finish() {
        finished = true;
    }

    /** When a read will next get bytes, or the end. */
    long dueAt() {
        if (!from.isUp() || !to.isUp()) {
            return TimerHeap.NEVER;
        }
        return !segments.isEmpty() ? segments.element().dueAt() : finished ? 0 : TimerHeap.NEVER;
    }

    long read(ByteBuffer[] buffers) {
        long now = from.network.now();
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
