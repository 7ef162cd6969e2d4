package dev.verbena.sdp.protocol;

import dev.verbena.sdp.wire.SdpCredits;
import dev.verbena.sdp.wire.SdpViolation;

/** The private buffers that hold received payload which has not been consumed, oldest first. */
final class UnreadBuffers {
    private final MessageTransport messages;
    private final int[] starts = new int[SocketResources.RECEIVES];
    private final int[] ends = new int[SocketResources.RECEIVES];
    private int first;
    private int count;
    private int bytes;

    UnreadBuffers(MessageTransport messages) {
        this.messages = messages;
    }

    /** Holds a private buffer until the bytes from offset {@code start} to {@code end} have been consumed. */
    void add(int start, int end) throws SdpViolation {
        if (count == SocketResources.RECEIVES - SdpCredits.RESERVE) {
            throw new SdpViolation("It sent data with the credits that are kept for other messages.");
        }
        int last = (first + count++) % SocketResources.RECEIVES;
        starts[last] = start;
        ends[last] = end;
        bytes += end - start;
    }

    int count() {
        return count;
    }

    int bytes() {
        return bytes;
    }

    void moveTo(UserBuffer userBuffer) {
        while (count > 0 && userBuffer.remaining() > 0) {
            int length = Math.min(userBuffer.remaining(), ends[first] - starts[first]);
            userBuffer.fillFrom(messages.bytes(), starts[first], length);
            remove(length);
        }
    }

    void moveTo(SocketBuffer ring) {
        while (count > 0 && ring.room() > 0) {
            int length = Math.min(ring.roomAtTail(), ends[first] - starts[first]);
            ring.bytes().put(ring.tail(), messages.bytes(), starts[first], length);
            ring.added(length);
            remove(length);
        }
    }

    void clear() {
        while (count > 0) {
            remove(ends[first] - starts[first]);
        }
    }

    private void remove(int length) {
        int buffer = starts[first] / SocketResources.BUFFER_BYTES;
        bytes -= length;
        starts[first] += length;
        if (starts[first] == ends[first]) {
            messages.repost(buffer);
            first = (first + 1) % SocketResources.RECEIVES;
            count--;
        }
    }
}
