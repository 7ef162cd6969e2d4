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
final class MemoryStream implements ByteStream, Source {
    final Node node;
    private final MemoryNetwork network;
    private final InetSocketAddress local;
    private final InetSocketAddress remote;
    private final Pipe in;
    private final Pipe out;
    private @Nullable MemoryStream peer;
    private @Nullable MemoryGroup group;
    private @Nullable Handler handler;
    private boolean wantsWrite;
    private boolean wantsRead = true;
    private boolean broken;
    private boolean closed;

    private MemoryStream(Node node, InetSocketAddress local, InetSocketAddress remote, Pipe in, Pipe out) {
        this.node = node;
        this.local = local;
        this.remote = remote;
        this.in = in;
        this.out = out;
        network = node.network;
        network.streams.add(this);
    }

    static MemoryStream call(Node from, InetSocketAddress to) throws IOException {
        synchronized (from.network) {
            Node callee = from.network.nodeAt(to.getAddress());
            if (callee == null) {
                throw new NoRouteToHostException("The fabric has no such host");
            }
            MemoryAcceptor acceptor = from.network.acceptors.get(to);
            if (acceptor == null) {
                throw new ConnectException("Connection refused");
            }
            Pipe out = new Pipe(from, callee);
            Pipe back = new Pipe(callee, from);
            MemoryStream caller = new MemoryStream(from, from.freePort(), to, back, out);
            caller.peer = new MemoryStream(callee, to, caller.local, out, back);
            caller.peer.peer = caller;
            acceptor.offer(caller.peer);
            return caller;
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

    boolean isIn(MemoryGroup other) {
        return other.equals(group);
    }

    private boolean isConnected() {
        return node.isUp() && peer().node.isUp();
    }

    /** A reset crosses no port that is down, but a dead process's kernel still sends it. */
    private boolean isReset() {
        return broken && (isConnected() || peer().node.isDead());
    }

    private boolean isWritable() {
        return wantsWrite && (isReset() || (out.hasRoom() && isConnected()));
    }

    private long readableAt() {
        return !wantsRead ? TimerHeap.NEVER : isReset() ? 0 : in.dueAt();
    }

    /** A stream that has moved to another group is still known to its old one, whose lock is then the wrong one. */
    private boolean isServed() {
        return !closed && handler != null && group != null && group.isHeldByCurrentThread();
    }

    @Override
    public long dueAt() {
        synchronized (network) {
            return !isServed() ? TimerHeap.NEVER : isWritable() ? 0 : readableAt();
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
        synchronized (network) {
            return isServed() && ready.getAsBoolean() ? handler : null;
        }
    }

    private void change(Runnable change) {
        synchronized (network) {
            change.run();
            signal();
            peer().signal();
        }
    }

    private void checkUnbroken() throws SocketException {
        if (isReset() || closed) {
            throw new SocketException("Connection reset");
        }
    }

    @Override
    public boolean finishConnect() throws IOException {
        synchronized (network) {
            checkUnbroken();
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
        return Pipe.SEGMENT_BYTES;
    }

    @Override
    public int read(ByteBuffer into) throws IOException {
        return (int) read(new ByteBuffer[] {into});
    }

    @Override
    public long read(ByteBuffer[] into) throws IOException {
        synchronized (network) {
            boolean wasFull = !in.hasRoom();
            long count = in.read(into);
            if (count <= 0) {
                checkUnbroken();
            } else if (wasFull) {
                peer().signal();
            }
            return count;
        }
    }

    @Override
    public long write(ByteBuffer[] from, int count) throws IOException {
        synchronized (network) {
            checkUnbroken();
            long written = out.write(from, count);
            // As TCP does, a closed end answers data with a reset.
            broken |= peer().closed;
            (broken ? this : peer()).signal();
            return written;
        }
    }

    @Override
    public void wantWrite(boolean wanted) {
        synchronized (network) {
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
            peer().broken |= !closed && !in.hasRoom();
            closed = true;
            out.finish();
            network.streams.remove(this);
        });
    }

    @Override
    public void reset() {
        change(() -> {
            peer().broken = true;
            close();
        });
    }
}
