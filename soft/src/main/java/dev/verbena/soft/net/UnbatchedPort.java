package dev.verbena.soft.net;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A port that moves a batch with one call for each datagram. */
public abstract class UnbatchedPort implements DatagramPort {
    private static final int RECEIVE_MESSAGES = 16;

    protected UnbatchedPort() {}

    /** Sends what remains in the buffer, and returns false if there is no room just now. */
    protected abstract boolean send(ByteBuffer datagram, InetSocketAddress to) throws IOException;

    /** Takes the next datagram, cut to what the buffer holds, and returns its sender, or null if none waits. */
    protected abstract @Nullable InetSocketAddress receive(ByteBuffer into) throws IOException;

    @Override
    public boolean canSegment() {
        return false;
    }

    @Override
    public DatagramBatch newSendBatch(Arena arena, int messages, int bytes) {
        return new DatagramBatch(arena, messages, bytes);
    }

    @Override
    public DatagramBatch newReceiveBatch(Arena arena, int datagramBytes) {
        return new DatagramBatch(arena, RECEIVE_MESSAGES, RECEIVE_MESSAGES * datagramBytes);
    }

    @Override
    public int send(DatagramBatch batch, int first) throws IOException {
        return send(batch.window(batch.offset(first), batch.length(first)), batch.peer(first)) ? 1 : 0;
    }

    @Override
    public void receive(DatagramBatch into, int most) throws IOException {
        into.clear();
        while (into.size() < most) {
            int offset = into.slotOffset(into.size());
            ByteBuffer slot = into.window(offset, into.slotBytes());
            InetSocketAddress sender = receive(slot);
            if (sender == null) {
                return;
            }
            into.add(sender, offset, slot.position() - offset, slot.position() - offset);
        }
    }
}
