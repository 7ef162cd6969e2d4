package dev.verbena.testkit.network;

import dev.verbena.soft.loop.TimerHeap;
import dev.verbena.soft.net.Acceptor;
import dev.verbena.soft.net.ByteStream;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** A listening TCP port in memory. Its state is guarded by the network's lock. */
final class MemoryAcceptor implements Acceptor, Source {
    private final Node node;
    private final MemoryGroup group;
    private final InetSocketAddress address;
    private final Runnable onCaller;
    private final ArrayDeque<MemoryStream> callers = new ArrayDeque<>();
    private boolean paused;

    MemoryAcceptor(Node node, MemoryGroup group, InetSocketAddress wanted, Runnable onCaller) throws BindException {
        this.node = node;
        this.group = group;
        this.onCaller = onCaller;
        synchronized (node.network) {
            address = wanted.getPort() == 0 ? node.freePort() : wanted;
            if (node.network.acceptors.putIfAbsent(address, this) != null) {
                throw new BindException("Address already in use");
            }
        }
    }

    void offer(MemoryStream caller) {
        callers.add(caller);
        signal();
    }

    void signal() {
        group.signal(this);
    }

    @Override
    public long dueAt() {
        synchronized (node.network) {
            return paused || callers.isEmpty() || !node.isUp() ? TimerHeap.NEVER : 0;
        }
    }

    @Override
    public void serve() {
        onCaller.run();
    }

    @Override
    public InetSocketAddress address() {
        return address;
    }

    @Override
    public @Nullable ByteStream accept() {
        synchronized (node.network) {
            MemoryStream caller = callers.poll();
            if (caller != null) {
                caller.join(group);
            }
            return caller;
        }
    }

    @Override
    public void pause(boolean paused) {
        synchronized (node.network) {
            this.paused = paused;
            signal();
        }
    }

    @Override
    public void close() {
        synchronized (node.network) {
            node.network.acceptors.remove(address, this);
            callers.forEach(MemoryStream::reset);
            callers.clear();
        }
    }
}
