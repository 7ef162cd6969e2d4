package dev.verbena.soft.io.nio;

import dev.verbena.soft.loop.Multiplexer;
import dev.verbena.soft.loop.ThreadedGroup;
import dev.verbena.soft.loop.TimerHeap;
import dev.verbena.verbs.sync.CarrierPinning;
import java.io.Closeable;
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

/** A progress group's JDK selector. A subclass decides what a poll looks at besides it, and how often it is asked. */
public abstract class ChannelSelector implements Multiplexer {
    /** How long a socket may wait for the selector while a thread polls something else directly. */
    protected static final long SELECT_NANOS = 40_000;

    private final ThreadedGroup group;
    private final Selector selector;
    private final List<SelectionKey> selected = new ArrayList<>();
    private final Consumer<SelectionKey> collect = selected::add;
    private final Runnable wakeSelector;

    /** Opens a selector, and makes the group that it serves. */
    @SuppressWarnings("this-escape") // The group only keeps the reference until it is started.
    protected ChannelSelector(SelectorProvider provider, int index) throws IOException {
        selector = provider.openSelector();
        wakeSelector = selector::wakeup;
        group = new ThreadedGroup(index, this);
    }

    public final ThreadedGroup group() {
        return group;
    }

    /** Frees the ports of closed channels. It may release the lock while it waits for the selector. */
    public final void releaseClosedChannels() {
        group.releaseClosedChannels();
    }

    public final SelectionKey register(SelectableChannel channel, int ops, Selectable attachment) throws IOException {
        if (!selector.isOpen()) {
            throw new ClosedChannelException();
        }
        // As in setInterest, the JDK takes monitors that the thread in the selector takes too.
        SelectionKey key = CarrierPinning.call(() -> channel.register(selector, ops, attachment));
        group.selectionChanged();
        return key;
    }

    public final void setInterest(SelectionKey key, int ops) {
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
    }

    @Override
    public void releaseClosed() {
        if (selector.isOpen()) {
            select(0);
            // Whatever is ready now still is at the next selection.
            selected.clear();
        }
    }

    /** Pinned, because the caller may hold a group's lock and the JDK takes a contended monitor here. */
    @Override
    public final void wakeUp() {
        CarrierPinning.run(wakeSelector);
    }

    protected final boolean isOpen() {
        return selector.isOpen();
    }

    /** Closes the sockets that are still the group's. */
    @Override
    public void close() {
        for (SelectionKey key : List.copyOf(selector.keys())) {
            if (key.isValid()) {
                ((Selectable) key.attachment()).onGroupClosed();
            }
            closeQuietly(key.channel());
        }
        closeQuietly(selector);
    }

    public static void closeQuietly(Closeable closeable) {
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
