package dev.verbena.testkit.network;

import static java.util.Objects.requireNonNull;

import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.soft.loop.TimerHeap;
import dev.verbena.soft.net.ByteStream;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.NoRouteToHostException;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** One end of a TCP connection in memory. Its state is guarded by the network's lock. */
final class MemoryStream implements ByteStream, EventSource {
    private final Node node;
    private final MemoryNetwork network;
    private final InetSocketAddress local;
    private final InetSocketAddress remote;
    private final StreamPipe in;
    private final StreamPipe out;
    private @Nullable MemoryStream peer;
    private @Nullable MemoryGroup group;
    private @Nullable Handler handler;
    private boolean wantsWrite;
    private boolean wantsRead = true;
    private boolean resetPending;
    private boolean closed;

    private MemoryStream(Node node, InetSocketAddress local, InetSocketAddress remote, StreamPipe in, StreamPipe out) {
        this.node = node;
        this.local = local;
        this.remote = remote;
        this.in = in;
        this.out = out;
        network = node.network();
        network.addStream(this);
    }

    static MemoryStream connect(Node from, InetSocketAddress to) throws IOException {
        try (var _ = from.network().hold()) {
            Node listener = from.network().nodeAt(to.getAddress());
            if (listener == null) {
                throw new NoRouteToHostException("The fabric has no such host");
            }
            MemoryAcceptor acceptor = from.network().acceptorAt(to);
            if (acceptor == null) {
                throw new ConnectException("Connection refused");
            }
            StreamPipe out = new StreamPipe(from, listener);
            StreamPipe back = new StreamPipe(listener, from);
            MemoryStream active = new MemoryStream(from, from.freePort(), to, back, out);
            active.peer = new MemoryStream(listener, to, active.local, out, back);
            active.peer.peer = active;
            acceptor.offer(active.peer);
            return active;
        }
    }

    void signal() {
        if (group != null) {
            group.signal(this);
        }
    }

    private MemoryStream peer() {
        return requireNonNull(peer);
    }

    boolean isOn(Node other) {
        return other.equals(node);
    }

    boolean isIn(MemoryGroup other) {
        return other.equals(group);
    }

    private boolean isConnected() {
        return node.isUp() && peer().node.isUp();
    }

    /** A reset arrives only while both ports are up, or if the peer was killed, since its kernel would still send it. */
    private boolean isReset() {
        return resetPending && (isConnected() || peer().node.isDead());
    }

    private boolean isWritable() {
        return wantsWrite && (isReset() || (out.hasRoom() && isConnected()));
    }

    private long readableAt() {
        return !wantsRead ? TimerHeap.NEVER : isReset() ? 0 : in.dueAt();
    }

    /** After a stream has moved to another group, the old group may still poll it, but must not run its handler. */
    private boolean isInCurrentGroup() {
        return !closed && handler != null && group != null && group.isHeldByCurrentThread();
    }

    @Override
    public long dueAt() {
        try (var _ = network.hold()) {
            return !isInCurrentGroup() ? TimerHeap.NEVER : isWritable() ? 0 : readableAt();
        }
    }

    @Override
    public void serve() {
        Handler reader = handlerIf(() -> readableAt() <= network.now());
        if (reader != null) {
            reader.onReadable();
        }
        Handler writer = handlerIf(this::isWritable);
        if (writer != null) {
            writer.onWritable();
        }
    }

    private @Nullable Handler handlerIf(BooleanSupplier ready) {
        try (var _ = network.hold()) {
            return isInCurrentGroup() && ready.getAsBoolean() ? handler : null;
        }
    }

    private void change(Runnable change) {
        try (var _ = network.hold()) {
            change.run();
            signal();
            peer().signal();
        }
    }

    private void checkNotReset() throws SocketException {
        if (isReset() || closed) {
            throw new SocketException("Connection reset");
        }
    }

    @Override
    public boolean finishConnect() throws IOException {
        try (var _ = network.hold()) {
            checkNotReset();
            return isConnected();
        }
    }

    @Override
    public InetSocketAddress localAddress() {
        return local;
    }

    @Override
    public InetSocketAddress remoteAddress() {
        return remote;
    }

    @Override
    public int segmentBytes() {
        return StreamPipe.SEGMENT_BYTES;
    }

    @Override
    public int read(ByteBuffer into) throws IOException {
        return (int) read(new ByteBuffer[] {into});
    }

    @Override
    public long read(ByteBuffer[] into) throws IOException {
        try (var _ = network.hold()) {
            boolean wasFull = !in.hasRoom();
            long count = in.read(into);
            if (count <= 0) {
                checkNotReset();
            } else if (wasFull) {
                peer().signal();
            }
            return count;
        }
    }

    @Override
    public long write(ByteBuffer[] from, int count) throws IOException {
        try (var _ = network.hold()) {
            checkNotReset();
            long written = out.write(from, count);
            // As TCP does, a closed end answers data with a reset.
            resetPending |= peer().closed;
            (resetPending ? this : peer()).signal();
            return written;
        }
    }

    @Override
    public void wantWrite(boolean wanted) {
        try (var _ = network.hold()) {
            wantsWrite = wanted;
            if (wanted) {
                signal();
            }
        }
    }

    @Override
    public void ignoreInput() {
        change(() -> wantsRead = false);
    }

    @Override
    public void setHandler(Handler handler) {
        change(() -> this.handler = handler);
    }

    @Override
    public void leave() {
        change(() -> group = null);
    }

    @Override
    public void join(ProgressGroup joined) {
        change(() -> group = (MemoryGroup) joined);
    }

    @Override
    public void shutdownOutput() {
        change(out::finish);
    }

    @Override
    public void close() {
        change(() -> {
            // A writer that waits for room would otherwise wait for ever.
            peer().resetPending |= !closed && !in.hasRoom();
            closed = true;
            out.finish();
            network.removeStream(this);
        });
    }

    @Override
    public void reset() {
        change(() -> {
            peer().resetPending = true;
            close();
        });
    }
}
