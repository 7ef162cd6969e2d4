package dev.verbena.soft.io.nio;

import dev.verbena.soft.loop.Multiplexer;
import dev.verbena.soft.loop.ThreadedGroup;
import dev.verbena.soft.loop.TimerHeap;
import dev.verbena.verbs.sync.CarrierPinning;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.spi.SelectorProvider;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A group's selector. A poll costs the same for any number of idle sockets. When one stream has all the traffic it is
 * read without asking the selector first, which saves a system call on each message.
 */
final class NioSelector implements Multiplexer {
    /** The reads in a row after which a stream counts as having all the traffic. */
    private static final int HOT_STREAK = 8;

    /** The reads in a row, with no thread blocking between them, after which a socket may leave the selector. */
    private static final int POLLED_STREAK = 256;

    /** How long the other sockets may wait while one is hot. */
    private static final long SELECT_NANOS = 40_000;

    private final ThreadedGroup group;
    private final Selector selector;
    private final List<SelectionKey> selected = new ArrayList<>();
    private final Consumer<SelectionKey> collect = selected::add;
    private final Runnable wakeSelector;
    private @Nullable Selectable lastRead;
    private volatile @Nullable Selectable woken;
    private int streak;
    private int polledReads;
    private int writers;
    private long lastSelect;
    private boolean active;

    /** Opens a selector, and makes the group that it serves. */
    NioSelector(SelectorProvider provider, int index) throws IOException {
        selector = provider.openSelector();
        wakeSelector = selector::wakeup;
        group = new ThreadedGroup(index, this);
    }

    ThreadedGroup group() {
        return group;
    }

    /** Frees the ports of closed channels. It may release the lock while it waits for the selector. */
    void releaseClosedChannels() {
        group.releaseClosedChannels();
    }

    SelectionKey register(SelectableChannel channel, int ops, Selectable attachment) throws IOException {
        if (!selector.isOpen()) {
            throw new ClosedChannelException();
        }
        // As in setInterest, the JDK takes monitors that the thread in the selector takes too.
        SelectionKey key = CarrierPinning.call(() -> channel.register(selector, ops, attachment));
        group.selectionChanged();
        return key;
    }

    void setInterest(SelectionKey key, int ops) {
        if (key.isValid()) {
            // The JDK takes a monitor here that the thread in the selector takes too.
            if (Thread.currentThread().isVirtual() && group.isSelecting()) {
                CarrierPinning.run(() -> key.interestOps(ops));
            } else {
                key.interestOps(ops);
            }
            group.selectionChanged();
        }
    }

    void countWriters(int change) {
        writers += change;
    }

    @SuppressWarnings("ReferenceEquality")
    void noteRead(Selectable stream) {
        active = true;
        if (stream != lastRead) {
            endPolling();
            lastRead = stream;
            streak = 0;
        } else if (streak < HOT_STREAK) {
            streak++;
        } else if (polledReads < POLLED_STREAK && ++polledReads == POLLED_STREAK) {
            stream.setPolled(true);
        }
    }

    /** Has the selector watch every socket again, as it must before it blocks. */
    @Override
    public void endPolling() {
        if (lastRead != null && polledReads == POLLED_STREAK) {
            lastRead.setPolled(false);
        }
        polledReads = 0;
    }

    void forget(Selectable stream) {
        if (stream.equals(lastRead)) {
            lastRead = null;
        }
        group.selectionChanged();
    }

    /**
     * Has a socket served although it may not be ready. Only one socket of a group is ever woken this way. Needs no
     * lock.
     */
    void wake(Selectable socket) {
        woken = socket;
        wakeUp();
    }

    /** Whether any data has been read since the last call. */
    @Override
    public boolean takeActivity() {
        boolean was = active;
        active = false;
        return was;
    }

    @Override
    public void serveNow(long now) {
        if (lastRead != null && streak == HOT_STREAK) {
            lastRead.serve(SelectionKey.OP_READ);
            if (writers == 0 && now - lastSelect < SELECT_NANOS) {
                return;
            }
        }
        lastSelect = now;
        select(0);
        serveSelected();
    }

    /** Collects the ready sockets. Only the group's thread, without the lock, gives a timeout above 0. */
    @Override
    public void select(long timeout) {
        try {
            if (timeout <= 0) {
                selector.selectNow(collect);
            } else {
                selector.select(collect, timeout == TimerHeap.NEVER ? 0 : Math.ceilDiv(timeout, 1_000_000));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void serveSelected() {
        try {
            for (int index = 0; index < selected.size(); index++) {
                SelectionKey key = selected.get(index);
                if (key.isValid()) {
                    ((Selectable) key.attachment()).serve(key.readyOps());
                }
            }
        } finally {
            selected.clear();
        }
        Selectable socket = woken;
        if (socket != null) {
            woken = null;
            socket.serve(SelectionKey.OP_READ);
        }
    }

    @Override
    public void releaseClosed() {
        if (selector.isOpen()) {
            select(0);
            // Whatever is ready now still is at the next selection.
            selected.clear();
            if (woken != null) {
                wakeUp();
            }
        }
    }

    /** Pinned, because the caller may hold a group's lock and the JDK takes a contended monitor here. */
    @Override
    public void wakeUp() {
        CarrierPinning.run(wakeSelector);
    }

    /** Closes the sockets that are still the group's. */
    @Override
    public void close() {
        List.copyOf(selector.keys()).forEach(key -> closeQuietly(key.channel()));
        closeQuietly(selector);
    }

    static void closeQuietly(java.io.Closeable closeable) {
        try {
            // Closing a channel cancels its key, under one of the selector's monitors.
            CarrierPinning.call(() -> {
                closeable.close();
                return true;
            });
        } catch (IOException e) {
            // The descriptor is gone either way, and nothing is left to do about it.
        }
    }
}
