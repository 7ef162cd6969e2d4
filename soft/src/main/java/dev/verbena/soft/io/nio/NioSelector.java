package dev.verbena.soft.io.nio;

import java.io.IOException;
import java.nio.channels.SelectionKey;
import java.nio.channels.spi.SelectorProvider;
import org.jspecify.annotations.Nullable;

/**
 * A group's selector. A poll costs the same for any number of idle sockets. When one stream has all the traffic it is
 * read without asking the selector first, which saves a system call on each message.
 */
final class NioSelector extends ChannelSelector {
    /** The reads in a row after which a stream counts as having all the traffic. */
    private static final int HOT_STREAK = 8;

    /** The reads in a row, with no thread blocking between them, after which a socket may leave the selector. */
    private static final int POLLED_STREAK = 256;

    private @Nullable Selectable lastRead;
    private volatile @Nullable Selectable woken;
    private int streak;
    private int polledReads;
    private int writers;
    private long lastSelect;
    private boolean active;

    NioSelector(SelectorProvider provider, int index) throws IOException {
        super(provider, index);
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
        group().selectionChanged();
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

    @Override
    public void serveSelected() {
        super.serveSelected();
        Selectable socket = woken;
        if (socket != null) {
            woken = null;
            socket.serve(SelectionKey.OP_READ);
        }
    }

    @Override
    public void releaseClosed() {
        super.releaseClosed();
        if (woken != null && isOpen()) {
            wakeUp();
        }
    }
}
