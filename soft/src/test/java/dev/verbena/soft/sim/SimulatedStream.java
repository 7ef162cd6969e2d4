package dev.verbena.soft.sim;

import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.soft.net.ByteStream;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.util.Arrays;
import java.util.List;

/** One end of a simulated TCP connection. One with no handler is a test's to read and write. */
public final class SimulatedStream implements ByteStream {
    final SimulatedPipe in;
    private final SimulatedPipe out;
    private final InetSocketAddress local;
    private final InetSocketAddress remote;
    private ProgressGroup group;
    private Handler handler;
    private boolean wantWrite;
    private boolean ignoresInput;
    private boolean connected;
    private boolean refused;
    private boolean open = true;

    SimulatedStream(InetSocketAddress local, InetSocketAddress remote, SimulatedPipe in, SimulatedPipe out) {
        this.local = local;
        this.remote = remote;
        this.in = in;
        this.out = out;
        in.opposite = out;
    }

    public boolean isOpen() {
        return open;
    }

    boolean isIn(ProgressGroup other) {
        return other.equals(group);
    }

    void refuse() {
        refused = true;
    }

    void addSteps(List<Runnable> possible) {
        in.buffer.addSteps(possible);
        if (in.canDeliver()) {
            possible.add(in::deliver);
        }
        if (handler != null && !ignoresInput && (connected || !wantWrite) && in.isReadable()) {
            possible.add(() -> group.run(handler::onReadable));
        }
        if (handler != null && wantWrite && out.isWritable()) {
            possible.add(() -> group.run(handler::onWritable));
        }
    }

    @Override
    public boolean finishConnect() throws ConnectException {
        if (refused) {
            throw new ConnectException("Connection refused");
        }
        connected = true;
        return true;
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
        return out.buffer.segmentBytes();
    }

    @Override
    public int read(ByteBuffer into) throws IOException {
        return (int) read(new ByteBuffer[] {into});
    }

    @Override
    public long read(ByteBuffer[] into) throws IOException {
        checkOpen();
        connected = true;
        return in.read(into);
    }

    @Override
    public long write(ByteBuffer[] from, int count) throws IOException {
        checkOpen();
        return out.write(Arrays.copyOf(from, count));
    }

    private void checkOpen() throws ClosedChannelException {
        if (!open) {
            throw new ClosedChannelException();
        }
    }

    @Override
    public void wantWrite(boolean wanted) {
        wantWrite = wanted;
    }

    @Override
    public void ignoreInput() {
        ignoresInput = true;
    }

    @Override
    public void setHandler(Handler handler) {
        this.handler = handler;
    }

    @Override
    public void leave() {
        handler = null;
    }

    @Override
    public void join(ProgressGroup group) {
        this.group = group;
    }

    @Override
    public void shutdownOutput() {
        out.shut();
    }

    @Override
    public void close() {
        leave();
        open = false;
        out.shut();
        in.abandon();
    }

    @Override
    public void reset() {
        close();
        in.reset();
    }

    /** Has all that was written arrive at once, before the other end can look. */
    public void rush() {
        while (out.canDeliver()) {
            out.deliver();
        }
    }
}
