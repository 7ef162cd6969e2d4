package dev.verbena.soft.io;

import dev.verbena.soft.engine.Acceptor;
import dev.verbena.soft.engine.ByteStream;
import dev.verbena.soft.engine.ProgressGroup;
import dev.verbena.soft.engine.Timers;
import dev.verbena.verbs.RdmaException;
import dev.verbena.verbs.support.Threads;
import dev.verbena.verbs.support.Timeouts;
import dev.verbena.verbs.support.UnexpectedErrors;
import dev.verbena.verbs.support.Uninterruptibly;
import dev.verbena.verbs.sync.LockCondition;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * A progress group on real sockets and the real clock.
 *
 * <p>A thread that polls does the socket work, since a hand-off between threads costs more than a round trip. The
 * group's own thread stands by while anyone polls, and otherwise blocks in the selector.
 */
public final class SocketGroup extends ProgressGroup {

    /** A poller that has been away for this long is taken to have left. */
    private static final long POLLER_GONE_NANOS = 200_000;

    /** How often the group's thread looks whether the poller has left: sooner if others wait for completions. */
    private static final long STAND_BY_NANOS = 2_000_000;

    private static final long EAGER_STAND_BY_NANOS = 300_000;

    /** How long the group's thread keeps polling after its last work, in case more follows. */
    private static final long LINGER_NANOS = 50_000;

    /** How often a poller that has completions to take also looks at the sockets. */
    private static final long BUSY_STEP_NANOS = 20_000;

    /** As the time of the last poll: long ago, since the clock starts later. */
    private static final long HANDED_OVER = 0;

    private final long epoch = System.nanoTime() - POLLER_GONE_NANOS;
    private final Sockets sockets;
    private final Thread thread;
    private final LockCondition leftSelector = newCondition();
    private final AtomicBoolean spinning = new AtomicBoolean();
    private final AtomicLong lastPoll = new AtomicLong();
    private final long keepAlive;
    private final AtomicInteger completionSleepers = new AtomicInteger();
    private volatile boolean closed;
    private volatile boolean selecting;
    private int selectorWanted;
    private long selectingUntil;
    private long lastStep;
    private boolean wokeWaiter;

    private SocketGroup(int index, long keepAlive) throws IOException {
        super(index);
        this.keepAlive = keepAlive;
        sockets = new Sockets(this);
        thread = Threads.daemon("verbena-progress-" + index, this::runThread);
    }

    /** Starts a group whose streams ask, after so many idle nanoseconds, whether their peers are still there. */
    public static SocketGroup start(int index, long keepAlive) throws IOException {
        SocketGroup group = new SocketGroup(index, keepAlive);
        try {
            Threads.start(group.thread);
        } catch (RdmaException e) {
            group.sockets.close();
            throw e;
        }
        return group;
    }

    @Override
    public long now() {
        return System.nanoTime() - epoch;
    }

    @Override
    public void notePoll(long now) {
        lastPoll.setOpaque(now);
    }

    @Override
    public void step(long now, boolean idle) {
        // While the group's thread is in the selector, the next event is its to handle. It then sees the poller.
        if (!selecting && !closed && (idle || now - lastStep >= BUSY_STEP_NANOS)) {
            lastStep = now;
            sockets.serveNow(now);
            timers.runDue(now);
        }
    }

    @Override
    public boolean beginSpin() {
        return spinning.compareAndSet(false, true);
    }

    @Override
    public void endSpin() {
        spinning.set(false);
    }

    @Override
    public void beginSleep() {
        completionSleepers.incrementAndGet();
        handOver();
    }

    @Override
    public void endSleep() {
        completionSleepers.decrementAndGet();
    }

    @Override
    public void await(LockCondition condition, long deadline) throws InterruptedException {
        handOver();
        condition.await(deadline - now());
    }

    /** Has the group's thread take over at once, unless another thread is spinning and so does the work. */
    private void handOver() {
        if (!spinning.get()) {
            lastPoll.set(HANDED_OVER);
            if (!selecting) {
                LockSupport.unpark(thread);
            }
        }
    }

    @Override
    protected void onWaiterWoken() {
        wokeWaiter = true;
    }

    @Override
    protected void deadlineMoved(long deadline) {
        if (deadline < selectingUntil) {
            selectionChanged();
        }
    }

    boolean isSelecting() {
        return selecting;
    }

    /** A selector that is blocked sees no change to its keys until it is woken. */
    void selectionChanged() {
        if (selecting) {
            sockets.wakeUp();
        }
    }

    /** Has the selector let go of closed channels, which keep their descriptors and ports until it does. */
    void releaseClosedChannels() {
        selectorWanted++;
        Uninterruptibly.await(() -> selecting, () -> {
            sockets.wakeUp();
            leftSelector.await(Timeouts.FOREVER);
        });
        selectorWanted--;
        sockets.dropCancelledKeys();
        LockSupport.unpark(thread);
    }

    Sockets sockets() {
        return sockets;
    }

    long keepAlive() {
        return keepAlive;
    }

    @Override
    public ByteStream connect(InetAddress source, InetSocketAddress peer, ByteStream.Handler handler)
            throws IOException {
        return SocketStream.connect(this, source, peer, handler);
    }

    @Override
    public Acceptor listen(InetSocketAddress address, int backlog, Runnable onCaller) throws IOException {
        return SocketAcceptor.open(this, address, backlog, onCaller);
    }

    private void runThread() {
        while (!closed) {
            try {
                // Nothing of ours interrupts this thread, and a stray interrupt would make every wait return at once.
                Thread.interrupted();
                if (isAttended() || !selectAndServe()) {
                    LockSupport.parkNanos(completionSleepers.get() > 0 ? EAGER_STAND_BY_NANOS : STAND_BY_NANOS);
                } else {
                    linger();
                }
            } catch (RuntimeException | Error e) {
                UnexpectedErrors.log("The progress thread met an error, and carries on", e);
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(100));
            }
        }
    }

    /** A poller that is in the middle of a long write has not left, unless it has handed over. */
    private boolean isAttended() {
        return isPolled(now()) || (lastPoll.get() != HANDED_OVER && isInUse());
    }

    private boolean isPolled(long now) {
        return now - lastPoll.getOpaque() < POLLER_GONE_NANOS;
    }

    private boolean selectAndServe() {
        lock();
        try {
            if (selectorWanted > 0 || closed) {
                return false;
            }
            sockets.endPolling();
            selectingUntil = timers.nextDeadline();
            selecting = true;
        } finally {
            unlock();
        }
        try {
            sockets.select(selectingUntil == Timers.NEVER ? Timers.NEVER : selectingUntil - now());
        } finally {
            lock();
            try {
                selecting = false;
                wokeWaiter = false;
                signalAll(leftSelector);
                sockets.serveSelected();
                timers.runDue(now());
            } finally {
                unlock();
            }
        }
        return true;
    }

    /** Polls for a moment after data has come, unless a thread has been woken that needs the core more. */
    private void linger() {
        long until = Long.MIN_VALUE;
        for (long now = now(); !closed && !isPolled(now) && tryLockToPoll(); now = now()) {
            try {
                if (sockets.takeActivity()) {
                    until = now + LINGER_NANOS;
                }
                if (wokeWaiter || now >= until) {
                    return;
                }
                step(now, true);
            } finally {
                unlock();
            }
        }
    }

    @Override
    public void close() {
        run(() -> {
            closed = true;
            releaseClosedChannels();
            sockets.close();
        });
        Uninterruptibly.await(thread::isAlive, thread::join);
    }
}
