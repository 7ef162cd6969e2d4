package dev.verbena.testkit.network;

import dev.verbena.soft.loop.TimerHeap;
import dev.verbena.soft.net.Acceptor;
import dev.verbena.soft.net.ByteStream;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** A listening TCP port in memory. Its state is guarded by the network's lock. */
final class MemoryAcceptor implements Acceptor, EventSource {
    private final Node node;
    private final MemoryGroup group;
    private final InetSocketAddress address;
    private final Runnable onAcceptable;
    private final ArrayDeque<MemoryStream> backlog = new ArrayDeque<>();
    private boolean paused;

    MemoryAcceptor(Node node, MemoryGroup group, InetSocketAddress wanted, Runnable onAcceptable) throws BindException {
        this.node = node;
        this.group = group;
        this.onAcceptable = onAcceptable;
        try (var _ = node.network().hold()) {
            address = wanted.getPort() == 0 ? node.freePort() : wanted;
            if (!node.network().addAcceptor(address, this)) {
                throw new BindException("Address already in use");
            }
        }
    }

    void offer(MemoryStream stream) {
        backlog.add(stream);
        signal();
    }

    void signal() {
        group.signal(this);
    }

    @Override
    public long dueAt() {
        try (var _ = node.network().hold()) {
            return paused || backlog.isEmpty() || !node.isUp() ? TimerHeap.NEVER : 0;
        }
    }

    @Override
    public void serve() {
        onAcceptable.run();
    }

    @Override
    public InetSocketAddress address() {
        return address;
    }

    @Override
    public @Nullable ByteStream accept() {
        try (var _ = node.network().hold()) {
            MemoryStream stream = backlog.poll();
            if (stream != null) {
                stream.join(group);
            }
            return stream;
        }
    }

    @Override
    public void pause(boolean paused) {
        try (var _ = node.network().hold()) {
            this.paused = paused;
            signal();
        }
    }

    @Override
    public void close() {
        try (var _ = node.network().hold()) {
            node.network().removeAcceptor(this);
            backlog.forEach(MemoryStream::reset);
            backlog.clear();
        }
    }
}
