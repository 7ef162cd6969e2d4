package dev.verbena.testkit.network;

import dev.verbena.soft.loop.ProgressGroup;
import dev.verbena.soft.loop.TimerHeap;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.support.Addresses;
import dev.verbena.verbs.support.Threads;
import dev.verbena.verbs.support.Uninterruptibly;
import dev.verbena.verbs.sync.LockCondition;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;

/** A progress group on the network in memory. A thread that polls does its work; otherwise its own thread does. */
final class MemoryGroup extends ProgressGroup {
    private final Node node;
    private final MemoryNetwork network;

    private final Thread thread;
    private final Queue<EventSource> signalled = new ConcurrentLinkedQueue<>();
    private final Set<EventSource> watched = new LinkedHashSet<>();
    private volatile long workCount;
    private volatile boolean closed;

    private MemoryGroup(Node node, int index) {
        super(index);
        this.node = node;
        network = node.network();
        // There is no system call to share, and what a test sees should not depend on the pace of its posts.
        heldPosts().disable();
        thread = Threads.daemon("verbena-fabric-" + Addresses.format(node.address()), this::runThread);
    }

    static MemoryGroup start(Node node, int index) throws RdmaException {
        MemoryGroup group = new MemoryGroup(node, index);
        Threads.start(group.thread);
        node.network().addGroup(group);
        return group;
    }

    /** Tells the group that the source may have work. Needs no lock. */
    void signal(EventSource source) {
        signalled.add(source);
        LockSupport.unpark(thread);
    }

    long workCount() {
        return workCount;
    }

    /** Serves each source that is due once, and returns the nanoseconds until there may be more. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // Changed only under the lock.
    long work() {
        for (EventSource source = signalled.poll(); source != null; source = signalled.poll()) {
            watched.add(source);
        }
        long next = TimerHeap.NEVER;
        for (EventSource source : List.copyOf(watched)) {
            long due = source.dueAt();
            if (due == TimerHeap.NEVER) {
                watched.remove(source);
            } else if (due <= network.now()) {
                source.serve();
                workCount++;
            }
            next = Math.min(next, due);
        }
        if (timers.nextDeadline() <= now()) {
            timers.runDue(now());
            workCount++;
        }
        return Math.min(next - network.now(), timers.nextDeadline() - now());
    }

    private void runThread() {
        while (!closed) {
            // A stray interrupt would make every wait return at once.
            Thread.interrupted();
            long idle;
            lock();
            try {
                idle = work();
            } catch (RuntimeException | Error e) {
                node.owner().onThreadError(e);
                idle = Node.DELAY_NANOS;
            } finally {
                unlock();
            }
            // Waiting for the lock may have consumed the unpark of a signal, so look at the queue again.
            if (idle > 0 && signalled.isEmpty() && !closed) {
                LockSupport.parkNanos(idle);
            }
        }
    }

    @Override
    public long now() {
        return network.now();
    }

    @Override
    public void step(long now, boolean idle) {
        if (idle && !closed && !signalled.isEmpty()) {
            work();
            // The group's thread handles whatever becomes due later.
            LockSupport.unpark(thread);
        }
    }

    @Override
    public boolean beginSpin() {
        return false;
    }

    @Override
    public void await(LockCondition condition, long deadline) throws InterruptedException {
        condition.await(deadline - now());
    }

    @Override
    protected boolean lingersOnClose() {
        return !network.isClosing();
    }

    @Override
    protected void onWaiterWoken() {}

    @Override
    protected void deadlineMoved(long deadline) {
        LockSupport.unpark(thread);
    }

    @Override
    public void close() {
        closed = true;
        LockSupport.unpark(thread);
        Uninterruptibly.await(thread::isAlive, thread::join);
        try (var _ = network.hold()) {
            network.streams().stream().filter(stream -> stream.isIn(this)).forEach(MemoryStream::close);
        }
        network.removeGroup(this);
    }
}
